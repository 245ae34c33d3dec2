"""Which URLs a crawl is about."""

from collections.abc import Iterable

from linklake.inputs.site_lists import SiteList
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, without_www


class Scope:
    def __init__(self, kind: str, seeds: Iterable[str], allowed: SiteList, suffix: str | None) -> None:
        self.kind, self.allowed, self.suffix = kind, allowed, suffix
        self.hosts: set[str] = set()  # without www, as are the keys of `prefixes`
        self.domains: set[str] = set()
        self.prefixes: dict[str, tuple[str, ...]] = {}
        for seed in seeds:
            self.add(seed)

    def add(self, seed: str) -> bool:
        """Widen the scope to a seed, and say whether that changed it."""
        host, before = without_www(host_of(seed)), (len(self.hosts), len(self.domains))
        self.hosts.add(host)
        if self.kind == "domain":
            self.domains.add(domain_of(host_of(seed)))
        if self.kind == "prefix" and _folder(seed) not in self.prefixes.get(host, ()):
            self.prefixes[host] = (*self.prefixes.get(host, ()), _folder(seed))
            return True
        return before != (len(self.hosts), len(self.domains))

    def covers(self, url: str, host: str) -> bool:
        under_suffix = self.suffix is not None and host.endswith(f".{self.suffix}")
        return under_suffix or self._near_a_seed(url, host) or self.allowed.entry_for(url) is not None

    def has_host(self, host: str) -> bool:
        return without_www(host) in self.hosts

    def _near_a_seed(self, url: str, host: str) -> bool:
        if self.kind == "prefix":
            return f"{_place(url)}/".startswith(self.prefixes.get(without_www(host), ()))
        return self.has_host(host) or self.kind == "any" or (self.kind == "domain" and domain_of(host) in self.domains)


def _place(url: str) -> str:
    return without_www(url.partition("://")[2].partition("?")[0].partition("#")[0])


def _folder(seed: str) -> str:
    """/docs, /docs/ and /docs/index.html all mean the folder /docs/, by http or https."""
    front, _, last = _place(seed).rpartition("/")
    is_file = "." in last and last.rpartition(".")[2].isalpha()
    return f"{front}/" if is_file or not last else f"{front}/{last}/"
