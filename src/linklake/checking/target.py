"""What is checked: a site, or a build folder, whose crawl is bound to the folder and has all its pages."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from linklake.crawling.spec import CrawlSpec
from linklake.errors import UsageError
from linklake.fetch.build_folder import BuildFolder
from linklake.fetch.robots import rules as robots
from linklake.frontier.rules import Refusal, Rules
from linklake.frontier.scope import Scope
from linklake.inputs.lists import SCHEME, Listed, as_url, without_login
from linklake.inputs.seeds import SeedRow, seed_rows
from linklake.inputs.site_lists import SiteList, SiteLists
from linklake.settings import CheckSettings

# No host has this name (RFC 6761, 6.4). A word in it, such as build, would make a user's pattern match every URL.
NO_BASE_URL = "http://-.invalid/"
SITEMAPS = ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap-index.xml")


def is_folder(target: str) -> bool:
    return not SCHEME.match(target) and os.path.isdir(os.path.expanduser(target))  # noqa: PTH111, PTH112 - any text


def check_spec(target: str, settings: CheckSettings, logins: dict[str, str]) -> CrawlSpec:
    if is_folder(target):
        return _folder_spec(Path(target).expanduser(), settings)
    if not as_url(target) or (not SCHEME.match(target) and os.path.lexists(target)):
        raise UsageError(
            f"{without_login(target)!r} is neither a folder nor a URL. Give the folder that the site's build writes, "
            "or a URL such as https://example.com/."
        )
    if settings.base_url:
        raise UsageError(f"--base-url is for a folder, and {without_login(target)!r} is none. Check the path.")
    rows = list(seed_rows([Listed("The target", target)], logins, skip_bad=False))
    return CrawlSpec([row.url for row in rows if row.url], settings, SiteLists(settings), seed_rows=rows)


def _folder_spec(root: Path, settings: CheckSettings) -> "FolderSpec":
    if settings.renders:
        raise UsageError("A folder's scripts are not run. To render its pages, serve the folder and check its URL.")
    base_url = as_url(settings.base_url.strip()) if settings.base_url else NO_BASE_URL
    if not base_url or "?" in base_url:
        shown = without_login(settings.base_url or "")
        raise UsageError(f"--base-url {shown!r} is no folder's URL. Write it as https://example.com/docs/.")
    folder = BuildFolder(root, base_url := base_url.removesuffix("/index.html").removesuffix("/") + "/")
    if not (pages := list(map(folder.url_of, folder.pages()))):
        raise UsageError(f"{root} holds no HTML file. Build the site first, and give the folder that it writes.")
    # A folder has only so many URLs, and an answer from an earlier check would hide an edit.
    own = {"base_url": base_url, "traps": False, "reuse": None, "soft_404": False}
    settings = settings.model_copy(update=own if settings.check_external else own | {"delay": 0.0})
    rows = [SeedRow(base_url, base_url)]
    return FolderSpec([base_url], settings, SiteLists(settings), seed_rows=rows, folder=folder, pages=pages)


@dataclass(kw_only=True)
class FolderSpec(CrawlSpec):
    folder: BuildFolder
    pages: list[str] = field(repr=False)

    def rules(self) -> Rules:
        return FolderRules(self.settings, FolderScope(self.folder), self.lists.block, False, None)

    def sitemaps(self) -> Iterator[str]:
        """Those of the usual names that are there, and those that robots.txt names. Its rules are for other robots."""
        folder = self.folder
        if self.settings.sitemaps:
            yield from (url for name in SITEMAPS if folder.find(url := folder.base_url + name).file)
            with suppress(OSError):
                if file := folder.find(url := f"{folder.base_url}robots.txt").file:
                    named = robots.parse((folder.root / file).read_bytes(), url, self.settings.robots_agent).sitemaps
                    yield from filter(folder.covers, named)


class FolderScope(Scope):
    """It does not grow when the start page redirects."""

    def __init__(self, folder: BuildFolder) -> None:
        super().__init__("prefix", [], SiteList(), None)
        self.folder = BuildFolder(folder.root, folder.base_url)  # without its listings, since a scope is copied

    def add(self, seed: str) -> bool:
        return False

    def covers(self, url: str, host: str) -> bool:
        return self.folder.covers(url)


class FolderRules(Rules):
    def check(self, url: str, host: str, *path: Any, **named: Any) -> Refusal | None:
        """A crawl would read a sitemap or feed wherever it is."""
        via = path[2]
        if self.scope.covers(url, host) or (self.settings.check_external and via not in ("sitemap_file", "feed")):
            return super().check(url, host, *path, **named)
        return "scope", "outside the folder"
