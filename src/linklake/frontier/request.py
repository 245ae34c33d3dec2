"""What the frontier passes to a fetcher."""

from typing import Any, NamedTuple


class CachedResponse(NamedTuple):
    """An earlier crawl's answer for a URL: its validators, and where in tables/ its row and its body lie."""

    etag: str | None
    last_modified: str | None
    page_file: str
    page_row: int
    body_file: str
    body_row: int

    @property
    def conditions(self) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value}


class CrawlRequest(NamedTuple):
    """A URL to fetch, with its path."""

    url: str
    host: str
    depth: int
    parent_url: str | None
    place: int
    hops: int
    via: str
    listing: bool
    cached: CachedResponse | None = None

    @classmethod
    def from_json(cls, fields: list[Any]) -> "CrawlRequest":
        return cls._make([*fields[:-1], fields[-1] and CachedResponse(*fields[-1])])
