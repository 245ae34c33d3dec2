"""What an extractor is given."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from linklake.parse.html import html_of, is_html
from linklake.parse.media_types import content_type

if TYPE_CHECKING:
    from bs4 import BeautifulSoup


@dataclass(frozen=True)
class Page:
    """A page, or a file of a type that `--store` names."""

    url: str
    status: int
    headers: dict[str, str] = field(repr=False)
    """By lower-case name."""
    body: bytes = field(repr=False)
    """As served, with the transfer and content codings undone."""
    visible_text: str | None = field(default=None, repr=False)
    rendered: str | None = field(default=None, repr=False)
    """Under `--render`, the HTML after the page's scripts ran."""
    truncated: bool = False
    """Whether `body` is only the start of the file, as when it passed `--max-size`."""

    @property
    def media_type(self) -> str:
        return content_type(self.headers.get("content-type", "")).media_type

    @property
    def is_html(self) -> bool:
        return is_html(self.media_type, self.body)

    @cached_property
    def html(self) -> str:
        """The body decoded as a browser would, or the rendered HTML."""
        return html_of(self.url, self.headers, self.body, self.rendered)[1]

    @cached_property
    def soup(self) -> BeautifulSoup:
        from linklake.parse.fields import soup_of  # BeautifulSoup is slow to import

        return soup_of(self.html)

    @property
    def text(self) -> str:
        """What a reader sees of an HTML page, one block a line. Of another file, the decoded body."""
        return (self.visible_text or "") if self.is_html else self.html
