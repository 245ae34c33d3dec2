"""One block's text as Markdown: its links, code and emphasis, and escapes for all else that Markdown would read."""

import itertools
import re
from collections.abc import Iterable
from urllib.parse import quote

from linklake.parse.content.blocks import LINE_BREAK, Run, tidy_lines
from linklake.urls.normalize import resolve

SPECIAL = re.compile(r"[\\`*\[\]]|<(?=\S|$)|&(?=#?\w+;)|~(?=~)|(?<![^\W_])_|_(?![^\W_])")
# At the start of a line, these would begin a heading, a quotation, a list, a rule or a table.
LINE_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-+](?: |$)|[-=|:][-=|: ]*$))", re.M)
BLANKS = f"{LINE_BREAK} \t\n\r\f\xa0"
URL_CHARACTERS = "%/:?#@!$&'*+,;=[]~"


def inline(runs: list[Run], base: str) -> str:
    """With a plain line break for each <br>."""
    text = ""
    for href, group in itertools.groupby(runs, lambda run: run.element.href):
        styled, target = _styled(group), href is not None and _target(href, base)
        if target and text.endswith("!"):  # or the link would be an image
            text = text[:-1] + "\\!"
        text += _wrapped(styled, "[", f"]({target})") if target else styled
    return LINE_START.sub(r"\g<0>\\", tidy_lines(text))


def fence(code: str, shortest: int) -> str:
    """More backticks than the code has in a row."""
    return "`" * max(shortest, max(map(len, re.findall("`+", code)), default=0) + 1)


def _styled(runs: Iterable[Run]) -> str:
    pieces = [(mark, "".join(run.text for run in group)) for mark, group in itertools.groupby(runs, _mark)]
    result = []
    for index, (mark, text) in enumerate(pieces):
        if mark == "`":
            ticks, pad = fence(text, 1), " " * ("`" in text)
            result.append(_wrapped(text.replace(LINE_BREAK, " "), ticks + pad, pad + ticks))
            continue
        before = pieces[index - 1] if index else ("", " ")
        after = pieces[index + 1] if index + 1 < len(pieces) else ("", " ")
        if not (_can_mark(text[0], before[1][-1], before[0]) and _can_mark(text[-1], after[1][0], after[0])):
            mark = ""
        result.append(_wrapped(SPECIAL.sub(r"\\\g<0>", text), mark, mark))
    return "".join(result)


def _mark(run: Run) -> str:
    return "`" if run.element.code else "**" if run.element.strong else "*" if run.element.emphasis else ""


def _can_mark(inside: str, outside: str, other_mark: str) -> bool:
    """Whether asterisks between these characters would be read as emphasis (CommonMark, 6.2)."""
    if inside in BLANKS or outside in BLANKS:
        return True
    return "*" not in other_mark and (inside.isalnum() or not outside.isalnum())


def _wrapped(text: str, opening: str, closing: str) -> str:
    """White space stays outside the marks."""
    core = text.strip(BLANKS).strip()
    return text.replace(core, f"{opening}{core}{closing}", 1) if core else text


def _target(href: str, base: str) -> str | None:
    """None for a link that runs a script or holds data."""
    href = href.strip()
    if href.lower().startswith(("mailto:", "tel:", "ftp://")):
        return quote(href, URL_CHARACTERS)
    url, fragment = resolve(href, base), href.partition("#")[2]
    return url and quote(f"{url}#{fragment}" if fragment else url, URL_CHARACTERS)
