"""A site's build folder as the source of answers. URLs lead to files as on static hosts such as GitHub Pages."""

import mimetypes
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from linklake.fetch.http.client import HttpRequest, Reply
from linklake.urls.normalize import origin_of, target_of, without_www

INDEX = "index.html"
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
UNESCAPED = "/!$&'()*+,;=:@[]"  # as the URL Standard leaves them in a path
# Python's own table, since the system's differs between machines.
MEDIA_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".xhtml": "application/xhtml+xml",
    ".webp": "image/webp",
    "": "",  # which is told by its content
}


class Found(NamedTuple):
    """One of these is given."""

    file: Path | None = None  # relative to the folder
    location: str | None = None
    problem: str | None = None


class BuildFolder:
    """`base_url` ends with a slash. Its forms with the other scheme, and with or without www, redirect to it."""

    def __init__(self, root: Path, base_url: str) -> None:
        self.root, self.base_url = root.resolve(), base_url
        place = without_www(base_url.partition("://")[2])
        self._forms = tuple(f"{scheme}://{www}{place}" for scheme in ("https", "http") for www in ("", "www."))
        self._listings: dict[Path, dict[str, Path]] = {}

    def covers(self, url: str) -> bool:
        return f"{url.partition('?')[0]}/".startswith(self._forms)

    def url_of(self, file: Path) -> str:
        path = file.as_posix().removesuffix(INDEX) if file.name == INDEX else file.as_posix()
        return self.base_url + escaped(path)

    def pages(self, folder: Path = Path()) -> Iterator[Path]:
        """Every HTML file. What a symlink to a folder holds is found in its own place."""
        for name, real in sorted(self._listing(self.root / folder).items()):
            if real == self.root / folder / name and real.is_dir():
                yield from self.pages(folder / name)
            elif name.lower().endswith(PAGE_SUFFIXES) and self._is_file(real):
                yield folder / name

    def answer(self, request: HttpRequest) -> Reply:
        found, reply = self.find(request.url), Reply(fetched_at=time.time(), status=404)
        if found.location:
            reply.status, reply.headers = 301, {"location": found.location}
        elif found.file:
            path = self.root / found.file
            media_type, size = MEDIA_TYPES.get(path.suffix.lower(), "application/octet-stream"), path.stat().st_size
            reply.status, reply.headers = 200, {"content-type": media_type, "content-length": str(size)}
            if request.wanted(media_type):
                with path.open("rb") as file:
                    reply.body = file.read(min(size, request.max_size))
                if size > request.max_size:
                    reply.truncated, reply.error = True, f"too large: cut at the size limit of {request.max_size} bytes"
        return reply

    def find(self, url: str) -> Found:
        """Each name is looked up in its folder's listing. So letter case counts on any system, and none leads out."""
        if (own := origin_of(self.base_url) + target_of(url)) != url:
            return Found(location=own) if (found := self.find(own)).file else found
        path, mark, query = url.partition("?")
        if not path.startswith(self.base_url):
            return Found(location=self.base_url + mark + query)
        *parents, last = (unquote(name, errors="surrogateescape") for name in path[len(self.base_url) :].split("/"))
        folder, trails = self.root, {self.root: Path()}  # the first path to each folder on the way
        for name in filter(None, parents):
            if not self._is_folder(real := self._listing(folder).get(name)) or not real:
                return self._missing(folder, name)
            trails.setdefault(real, trails[folder] / name)
            folder = real
        listing, trail = self._listing(folder), trails[folder]
        if list(trail.parts) != parents:  # a doubled slash or a loop of symlinks, which would give URLs without end
            return Found(location=self.url_of(trail / INDEX) + escaped(last) + mark + query)
        for name in (last, f"{last}.html") if last else (INDEX,):
            if self._is_file(listing.get(name)):
                return Found(trail / name)
        if self._is_folder(listing.get(last)):
            return Found(location=f"{path}/{mark}{query}")
        return self._missing(folder, last or INDEX)

    def _missing(self, folder: Path, name: str) -> Found:
        listing = self._listing(folder)
        if name in listing and not listing[name].is_relative_to(self.root):
            return Found(problem=f"{name} is a symlink that leads out of the folder")
        names = (name, f"{name}.html")
        for other in sorted(listing.keys() - names):
            if other.casefold() in map(str.casefold, names):
                return Found(problem=f"the letter case differs from {other}")
        return Found(problem=f"the folder has no {INDEX}" if name == INDEX else "no such file")

    def _is_file(self, real: Path | None) -> bool:
        return bool(real and real.is_relative_to(self.root) and real.is_file())

    def _is_folder(self, real: Path | None) -> bool:
        return bool(real and real.is_relative_to(self.root) and real.is_dir())

    def _listing(self, folder: Path) -> dict[str, Path]:
        """By name, where each entry really is."""
        if folder not in self._listings:
            with os.scandir(folder) as entries:
                self._listings[folder] = {
                    entry.name: Path(os.path.realpath(entry) if entry.is_symlink() else entry) for entry in entries
                }
        return self._listings[folder]


def escaped(path: str) -> str:
    return quote(path, UNESCAPED, errors="surrogateescape")
