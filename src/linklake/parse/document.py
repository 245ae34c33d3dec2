"""What is read from one body."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from linklake.parse.tree import Tree

MAX_LINKS = 50_000
MAX_TEXT = 2_000  # characters of a title, a description or a link's text
TOO_MANY_LINKS = f"too many links: cut at the limit of {MAX_LINKS} links"


class Link(NamedTuple):
    target_url: str
    kind: str
    fragment: str | None = None
    text: str | None = None
    rel: str | None = None
    nofollow: bool = False
    region: str | None = None
    lastmod: datetime | None = None
    tag: str | None = None
    hreflang: str | None = None
    alt: str | None = None


@dataclass(slots=True)
class Document:
    kind: str | None = None
    links: list[Link] = field(default_factory=list)
    text: str | None = None
    error: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)  # its share of the row in `pages`
    nofollow: bool = False  # for all its links
    tree: Tree | None = None  # for --content, which would otherwise parse the page again


def tidy(text: str | None) -> str | None:
    """One line of bounded length, or None for nothing."""
    return (" ".join(text.split())[:MAX_TEXT] or None) if text else None
