"""What the frontier hands to a fetcher."""

from typing import Any, NamedTuple


class Earlier(NamedTuple):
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


class Ticket(NamedTuple):
    """A URL to fetch, with its path."""

    url: str
    host: str
    depth: int
    parent_url: str | None
    place: int
    hops: int
    via: str
    listing: bool
    earlier: Earlier | None = None

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Ticket":
        return cls._make([*fields[:-1], fields[-1] and Earlier(*fields[-1])])
