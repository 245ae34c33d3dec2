"""--allow-list and --block-list."""

from collections.abc import Iterable
from itertools import starmap
from pathlib import Path

from linklake.inputs.lists import SCHEME, read_list, require_url
from linklake.inputs.seeds import SeedRow
from linklake.settings import Settings
from linklake.urls.normalize import host_of, normalize, origin_of


class SiteList:
    """An entry covers its host and the subdomains; on every port, unless it names one."""

    def __init__(self, urls: Iterable[str] = (), bare: Iterable[str] = ()) -> None:
        self.urls, self.bare = list(urls), set(bare)  # those that were written without a scheme
        self.names = {host_of(url) + _port(url) for url in self.urls}

    @classmethod
    def read(cls, path: Path | None) -> "SiteList":
        entries = [(where, text.lstrip("*.")) for where, text, _ in (read_list(path) if path else ())]
        urls = [normalize(url) or url for url in starmap(require_url, entries)]
        return cls(urls, (url for url, (_, text) in zip(urls, entries, strict=True) if not SCHEME.match(text)))

    def row_of(self, url: str) -> SeedRow:
        return SeedRow(url.removeprefix("https://") if url in self.bare else url, url)

    def __reduce__(self) -> tuple[object, ...]:
        return SiteList, (), {"names": self.names}  # all that a fetcher needs

    def entry_for(self, url: str) -> str | None:
        name, port = (host_of(url), _port(url)) if self.names else ("", "")
        while name:
            if name in self.names or name + port in self.names:
                return name
            name = name.partition(".")[2]
        return None


class SiteLists:
    def __init__(self, settings: Settings) -> None:
        self.allow, self.block = SiteList.read(settings.allow_list), SiteList.read(settings.block_list)

    def allowed(self, site: str) -> bool | None:
        """None for a site in neither list. Blocked wins."""
        return False if self.block.entry_for(f"{site}/") else True if self.allow.entry_for(f"{site}/") else None


def _port(url: str) -> str:
    _, colon, port = origin_of(url).rpartition(":")
    return colon + port if port.isdigit() else ""
