"""CSS selectors that may end in ::text or ::attr(NAME), as in Scrapy."""

import re
from typing import NamedTuple

# A comma outside strings, brackets and parentheses starts another selector.
TOKEN = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][(),]""", re.S)
ENDING = re.compile(r"""::(?:text|attr\(\s*["']?(?P<attribute>[^\s"'()]+)["']?\s*\))\s*$""", re.I)


class Selector(NamedTuple):
    css: str
    attribute: str | None = None  # take its value
    text_nodes: bool = False  # take each text node of the element itself
    at_any_depth: bool = False  # and of all that it holds


def read_selectors(written: str) -> list[Selector]:
    """Those of a list that take the same thing become one, so that their matches are in document order."""
    grouped: dict[Selector, list[str]] = {}
    for selector in map(_read, _split(written)):
        grouped.setdefault(selector._replace(css=""), []).append(selector.css)
    return [taking._replace(css=",".join(css)) for taking, css in grouped.items()]


def _split(written: str) -> list[str]:
    depth, commas = 0, []
    for token in TOKEN.finditer(written):
        depth += (token[0] in "([") - (token[0] in ")]")
        commas += [token.start()] if token[0] == "," and not depth else []
    return [written[start + 1 : end] for start, end in zip([-1, *commas], [*commas, None], strict=True)]


def _read(written: str) -> Selector:
    if not (ending := ENDING.search(written)):
        return Selector(written)
    css = written[: ending.start()]
    css += "*" if css.rstrip().endswith((">", "+", "~")) else ""
    is_open = not css.strip() or css[-1].isspace()  # as in `p ::text`, which takes from p and from all that it holds
    css = css.strip() or ":root"
    if attribute := ending["attribute"]:
        return Selector(f"{css}, {css} *" if is_open else css, attribute.lower())
    return Selector(css, text_nodes=True, at_any_depth=is_open)
