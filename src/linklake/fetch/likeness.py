"""Whether two answers are one and the same page. It is judged by their form, so in any language and for any vendor."""

import html
import re
from functools import cached_property
from urllib.parse import unquote, urlsplit

from linklake.fetch.http.client import Reply
from linklake.frontier.request import GoodPage
from linklake.parse.encoding import decode
from linklake.parse.html import is_html
from linklake.parse.words import BY_CHARACTER, BY_LENGTH
from linklake.urls.normalize import normalize

PERMANENT, GONE = (301, 308), (404, 410)
TITLE = re.compile(rb"<title[^<>]*>([^<]{0,2000})", re.I)
MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1[^<>]*>|\Z)|<[^<>]*>", re.I | re.S)
WORD = re.compile(rf"[{BY_CHARACTER}{BY_LENGTH}]|\d+(?::\d+)+|[^\W{BY_CHARACTER}{BY_LENGTH}]+")
HREF = re.compile(r"""<a\s[^<>]{0,500}?href\s*=\s*["']?([^\s"'<>?#]+)""", re.I)
ID = re.compile(r"\b(?=[a-z]{0,40}\d)\w{8,}")
TOKEN = re.compile(r"[\da-f-]{32,}|\b(?=[a-z]{0,40}\d)[a-z\d]{16,}", re.I)  # in a URL that is made for one visit
DIGIT = re.compile(r"\d")
MOST_READ = 1_000_000  # characters of a page
FEW_LINKS = 10  # a login or maintenance page has fewer, unless it is in the site's template
SHARED = 0.75  # of the words and of the links, by Dice's coefficient
SIZE_RATIO, SIZE_SLACK = 1.5, 200  # within which two sizes are about the same; the slack is in bytes


class Likeness:
    """An answer, with what tells it from others."""

    def __init__(self, url: str, reply: Reply) -> None:
        self.url, self.reply, self.is_page = url, reply, 200 <= (reply.status or 0) < 300
        # Of any other file, a control request may not download the body.
        self.is_html = self.is_page and reply.body is not None and is_html(reply.media_type, reply.body)
        self.size = len(reply.body or b"") if self.is_html else 0
        self.target = reply.location and normalize(reply.location, url)
        place = self.target
        if self.target == url:
            place = "itself"
        elif self.target and (reply.status not in PERMANENT or _returns_to(self.target, url)):
            self.target, place = self.target.partition("?")[0], _place(self.target)
        markup = (reply.rendered.encode(errors="replace") if reply.rendered else reply.body) if self.is_html else None
        self._markup = markup or b""
        self.has_links = b"href" in self._markup
        self.title = ""
        if markup and (title := TITLE.search(markup)):
            self.title = (
                title[1].decode(errors="ignore") if title[1].isascii() or reply.rendered else self._decoded_title()
            )
        self.form = reply.status, place, self.title  # quick to compare with the next, and without the body

    def is_like(self, other: "Likeness") -> bool:
        titles = self._telling_words(self.title), other._telling_words(other.title)
        if self.form[:2] != other.form[:2] or titles[0] != titles[1] or not is_near(self.size, other.size):
            return False
        own = {href for href in self._hrefs ^ other._hrefs if normalize(href, self.url) in (self.url, other.url)}
        return _is_shared(self._words, other._words) and _is_shared(self._hrefs - own, other._hrefs - own)

    def fits(self, page: GoodPage) -> bool:
        """Whether it may be that page still, with the changes of any day."""
        if page.target:
            return _place(self.target or "") == _place(page.target)
        is_near_it = self.has_title_of(page) and is_near(self.size, page.size)
        return (is_near_it and 2 * self._markup.count(b"href") >= page.children) or self.is_body_of(page)

    def has_replaced(self, page: GoodPage, other: "Likeness") -> bool:
        """Whether this answer for that page is no longer the page, but the same as another URL's."""
        if self.is_page and other.is_page and page.content_hash and self._hash == other._hash:
            return not self.is_body_of(page)
        return not self.fits(page) and self.is_like(other)

    def backs_up(self, other: "Likeness") -> bool:
        """Whether this answer for a good page is a refusal too, in another form. A relaunched site has many links."""
        status = self.reply.status or 500
        is_sent_there = status not in PERMANENT and self.target == other.url.partition("?")[0]
        is_refused = is_sent_there or (status >= 400 and status not in GONE)
        return status >= 500 or (is_refused and len(other._hrefs) < FEW_LINKS)

    def is_body_of(self, page: GoodPage) -> bool:
        return self.is_page and self.size == page.size and self._hash == page.content_hash

    def has_title_of(self, page: GoodPage) -> bool:
        return self.is_page and _words_of(self.title) == _words_of(page.title or "")

    def as_good_page(self) -> GoodPage:
        return GoodPage(self.url, self.title, self.size, 0)

    def __str__(self) -> str:
        if self.is_page:
            return f'the page "{" ".join(html.unescape(self.title).split())[:80]}"' if self.title else "one page"
        if not self.reply.status:
            return f"no answer ({self.reply.error})"
        return f"a redirect to {self.target}" if self.target else f"status {self.reply.status}"

    @cached_property
    def _hash(self) -> str | None:
        return self.reply.content_hash() if self.is_html else None

    @cached_property
    def _words(self) -> set[str]:
        return self._telling_words(MARKUP.sub(" ", self._html()[:MOST_READ])) if self.is_html else set()

    @cached_property
    def _hrefs(self) -> set[str]:
        """Without their queries and ids."""
        return {ID.sub("", href) for href in HREF.findall(self._html()[:MOST_READ])} if self.is_html else set()

    def _html(self) -> str:
        return self.reply.rendered or decode(self.url, self.reply.headers, self.reply.body or b"")[1]

    def _decoded_title(self) -> str:
        title = TITLE.search(self._html().encode(errors="replace"))
        return title[1].decode(errors="ignore") if title else ""

    def _telling_words(self, text: str) -> set[str]:
        """Without what one page for all URLs may vary in: the URL, and times and ids."""
        words = {word for word in _words_of(text) if len(word) < 4 or not DIGIT.search(word)}
        return words.difference(_words_of(unquote(self.url)))


def is_near(size: int, other: int) -> bool:
    return max(size, other) <= SIZE_RATIO * min(size, other) + SIZE_SLACK


def _place(target: str) -> str:
    return TOKEN.sub("", target.partition("?")[0])


def _returns_to(target: str, url: str) -> bool:
    """A login page is told where to return to."""
    return unquote(urlsplit(url).path) in unquote(target.partition("?")[2])


def _is_shared(some: set[str], others: set[str]) -> bool:
    return 2 * len(some & others) >= SHARED * (len(some) + len(others))


def _words_of(text: str) -> list[str]:
    return WORD.findall(html.unescape(text).lower())
