"""What the frontier passes to a fetcher, and what it gets back."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple


class CachedResponse(NamedTuple):
    """An earlier crawl's answer for a URL: its validators, and where in tables/ its row, body and links lie."""

    etag: str | None
    last_modified: str | None
    page_file: str
    page_row: int
    body_file: str
    body_row: int
    content_hash: str | None = None
    parse_key: str | None = None  # None if its rows cannot be copied
    links_file: str | None = None
    first_link: int = 0
    links: int = 0

    @property
    def conditions(self) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value}


class ReusableAnswer(NamedTuple):
    """An earlier crawl's answer that is fresh enough for --reuse, and where its row and any body lie."""

    status: int
    media_type: str
    needs_no_body: bool  # a request would store none either
    page_file: str
    page_row: int
    body_file: str | None
    body_row: int | None


class GoodPage(NamedTuple):
    """Enough of a page to tell whether a later answer is quite another one."""

    url: str
    title: str | None
    size: int
    children: int  # the URLs that were first found on it
    content_hash: str | None = None
    target: str | None = None  # if it was no page, but a redirect on the way to the start page


class CrawlRequest(NamedTuple):
    """A URL to fetch, with the best path that was known when it was asked for."""

    url: str
    host: str
    depth: int
    parent_url: str | None
    hops: int
    via: str
    listing: bool
    cached: CachedResponse | None = None
    provisional: bool = False  # it may yet fall outside a page budget
    reusable: ReusableAnswer | None = None
    known_content: str | None = None  # the hash of its last body, if `contents` has a row for that
    last_page: GoodPage | None = None  # what the last crawl had there

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "CrawlRequest":
        request = cls(**fields)
        return request._replace(
            cached=request.cached and CachedResponse(*request.cached),
            reusable=request.reusable and ReusableAnswer(*request.reusable),
            last_page=request.last_page and GoodPage(*request.last_page),
        )


class Answer(NamedTuple):
    """What came of a request: the name of the live part with its page, or why it was not made."""

    url: str
    host: str
    part: str | None = None
    reason: str | None = None
    detail: str | None = None
    hops: int | None = None  # this and the next are as in the request
    listing: bool | None = None


def saved_hop(work_folder: Path, url: str) -> Path:
    """The answers file of a redirect's target that was followed at once, to send a cookie back."""
    return work_folder / "saved-hops" / hashlib.sha256(url.encode()).hexdigest()
