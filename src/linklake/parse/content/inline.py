"""One block's text as Markdown: its links, images, code and emphasis, and escapes for all other marks."""

import itertools
import re
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from urllib.parse import quote

from linklake.parse.content.elements import CODE, IMAGE, LINE_BREAK, Element, Run
from linklake.parse.content.images import source_of
from linklake.parse.content.spacing import BLANKS, tidy_lines, with_struck, wrapped
from linklake.parse.tree import BREAK
from linklake.urls.normalize import resolve

SPECIAL = re.compile(r"[\\`*\[\]~]|<(?=\S|$)|&(?=#?\w+;)|_(?<![^\W_]_)|_(?![^\W_])")
# At the start of a line, these would begin a heading, a quotation, a list, a rule or a table.
LINE_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-+](?: |$)|[-=|:][-=|: ]*$))", re.M)
NUMBER = re.compile(rf"{BREAK}(\d+)")
MARK = attrgetter("element.mark")
URL_CHARACTERS = "%/:?#@!$&'*+,;=[]~"


class Targets:
    """The links of a page's Markdown. Each is written as a number, so that one text serves any URL of the page."""

    def __init__(self, base: str) -> None:
        self.base = base
        self._numbers: dict[str, str | None] = {}
        self._hrefs: list[str] = []

    def number(self, href: str | None) -> str | None:
        """None for a link that runs a script or holds data."""
        if href is None:
            return None
        if href not in self._numbers:
            self._numbers[href] = _target(href, self.base) and f"{BREAK}{len(self._hrefs)}"
            self._hrefs.append(href)
        return self._numbers[href]

    def fill(self, markdown: str, base: str) -> str:
        return NUMBER.sub(lambda found: _target(self._hrefs[int(found[1])], base) or "", markdown)


def inline(runs: list[Run], targets: Targets) -> str:
    """With a plain line break for each <br>."""
    text = with_struck(runs, lambda group: _linked(group, targets))
    return LINE_START.sub(lambda start: f"{start[0]}\\", tidy_lines(text))


def code_span(code: str) -> str:
    ticks, pad = fence(code, 1), " " * ("`" in code)
    return wrapped(code.replace(LINE_BREAK, " "), ticks + pad, pad + ticks)


def fence(code: str, shortest: int) -> str:
    """More backticks than the code has in a row."""
    return "`" * max(shortest, max(map(len, re.findall("`+", code))) + 1 if "`" in code else 1)


def _linked(runs: Iterable[Run], targets: Targets) -> str:
    text = ""
    for target, group in itertools.groupby(runs, lambda run: targets.number(run.element.href)):
        styled = _styled(group, targets)
        if target and text.endswith("!"):  # or the link would be an image
            text = text[:-1] + "\\!"
        text += wrapped(styled, "[", f"]({target})") if target else styled
    return text


def _styled(runs: Iterable[Run], targets: Targets) -> str:
    pieces = [("", " ")]
    for mark, group in itertools.groupby(runs, MARK):
        pieces.append((mark, "".join([_image(run.element, targets) if mark == IMAGE else run.text for run in group])))
    pieces.append(("", " "))
    result = ""
    for index, (mark, text) in enumerate(pieces[1:-1]):
        if mark in (CODE, IMAGE):
            result += code_span(text) if mark == CODE else text
            continue
        before, after = pieces[index], pieces[index + 2]
        if mark and not (_can_mark(text[0], before[1][-1], before[0]) and _can_mark(text[-1], after[1][0], after[0])):
            mark = ""
        result += wrapped(SPECIAL.sub(_escaped, text), mark, mark)
    return result


def _image(image: Element, targets: Targets) -> str:
    alt, source = " ".join(image.get("alt").replace(BREAK, "").split()), source_of(image)
    return f" ![{SPECIAL.sub(_escaped, alt)}]({(source and targets.number(source)) or ''}) "


def _escaped(special: re.Match[str]) -> str:
    return f"\\{special[0]}"


def _can_mark(inside: str, outside: str, other_mark: str) -> bool:
    """Whether asterisks between these characters would be read as emphasis (CommonMark, 6.2)."""
    if inside in BLANKS or outside in BLANKS:
        return True
    return "*" not in other_mark and (inside.isalnum() or not outside.isalnum())


@lru_cache(maxsize=1_000)
def _target(href: str, base: str) -> str | None:
    href = href.strip()
    if href.lower().startswith(("mailto:", "tel:", "ftp://")):
        return quote(href, URL_CHARACTERS)
    url, fragment = resolve(href, base), href.partition("#")[2]
    return url and quote(f"{url}#{fragment}" if fragment else url, URL_CHARACTERS)
