"""Cuts HTML where it gets too deep. The parser is quadratic in nesting and in attributes, and cannot be stopped."""

import itertools
import re

MAX_DEPTH = 2_000
MAX_ATTRIBUTES = 1_000
STRIDE = 2_000  # characters
HARMLESS_SIZE = 60_000  # characters; the worst page of this size parses in a fraction of a second

# These follow the HTML Standard's tokenizer (13.2.5), so that nothing in a value, a comment or a script reads as a tag.
SPACE = r"\t\n\f\r "
NAME = rf"[a-z][^{SPACE}/>]*+"
ATTRIBUTE = (
    rf"[{SPACE}/]*+[^{SPACE}/>][^{SPACE}/>=]*+"
    rf"""(?:[{SPACE}]*+=[{SPACE}]*+(?:"[^"]*+"?|'[^']*+'?|[^{SPACE}>]*+))?+"""
)
ATTRIBUTES = rf"(?:{ATTRIBUTE}){{0,{MAX_ATTRIBUTES}}}+[{SPACE}/]*+(?:>|\Z)"
RAW_TEXT = "|".join(
    rf"{name}(?=[{SPACE}/>]){ATTRIBUTES}(?:(?<=/>)|(?:[^<]++|<(?!/{name}[{SPACE}/>]))*+)"  # in SVG, they can self-close
    for name in ("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")
)
NO_TAGS = rf"!--(?:-?>|.*?(?:--!?>|\Z))|[!?][^>]*+|{RAW_TEXT}"
# A tag's name, with the slash of an end tag. Comments and raw text give an empty one.
TAG = re.compile(rf"<(?:{NO_TAGS}|(/?{NAME}){ATTRIBUTES})", re.I | re.S | re.A)
BEFORE_CROWDED_TAG = re.compile(rf"(?:[^<]++|<(?:{NO_TAGS}|/?{NAME}{ATTRIBUTES}|(?!/?[a-z])))*+", re.I | re.S | re.A)
CROWDED_TAG = re.compile(rf"</?{NAME}(?!{ATTRIBUTES})", re.I | re.A)
# Void elements, and those that the next of their kind closes.
FLAT = frozenset({
    "a", "area", "base", "basefont", "body", "br", "col", "colgroup", "dd", "dt", "embed", "frame", "head", "hr",
    "html", "img", "input", "li", "link", "meta", "option", "p", "param", "source", "tbody", "td", "tfoot", "th",
    "thead", "tr", "track", "wbr", "circle", "ellipse", "line", "path", "polygon", "polyline", "rect", "stop", "use",
})  # fmt: skip
# An end tag of these closes whatever is open inside. That of an inline element does not.
BLOCKS = frozenset({
    "article", "aside", "blockquote", "center", "div", "dl", "footer", "form", "header", "main", "nav", "ol", "pre",
    "section", "svg", "table", "ul",
})  # fmt: skip
CELL_ENDS = frozenset(("/td", "/th", "/tr", "/li", "/p"))
FORMATTING = frozenset(
    ("b", "big", "em", "font", "i", "small", "span", "strong", "tt", "u")
)  # old pages leave these open


def within_limits(html: str) -> tuple[str, str | None]:
    """The HTML up to the first limit that it passes, and the error that names that limit."""
    if len(html) <= HARMLESS_SIZE:
        return html, None
    # The exact checks cost more than parsing, so two counts decide whether to make them. A page that fools the
    # counts meets the limit on time instead.
    error, pieces = None, [html[start : start + STRIDE] for start in range(0, len(html), STRIDE)]
    if _may_be_crowded(html, pieces) and (end := _first_crowded(html)) is not None:
        html = html[:end]
        error = f"too many attributes: cut at the limit of {MAX_ATTRIBUTES} on a tag"
    if _may_be_deep(pieces) and (number := _first_too_deep(TAG.findall(html))) is not None:
        tag = next(itertools.islice(TAG.finditer(html), number, None))
        html, error = html[: tag.start()], f"too deep: cut at the nesting limit of {MAX_DEPTH} tags"
    return html, error


def _may_be_crowded(html: str, pieces: list[str]) -> bool:
    """Whether a long stretch without "<" follows what begins like a tag, and has too many attributes for one."""
    is_plain = ["<" not in piece for piece in pieces]
    for number, (before, plain) in enumerate(itertools.pairwise(is_plain), 1):
        if plain and not before and CROWDED_TAG.match(html, html.rindex("<", 0, number * STRIDE)):
            return True
    return False


def _first_crowded(html: str) -> int | None:
    before = BEFORE_CROWDED_TAG.match(html)
    return before.end() if before and before.end() < len(html) else None


def _may_be_deep(pieces: list[str]) -> bool:
    """Whether start tags ever get far ahead of end tags."""
    ahead = 0
    for piece in pieces:
        ahead = max(0, ahead + piece.count("<") - 2 * piece.count("</"))
        if ahead > MAX_DEPTH - STRIDE // 4:
            return True
    return False


def _first_too_deep(tags: list[str]) -> int | None:
    """Follow the stack of open elements, roughly as the HTML Standard does."""
    stack: list[str] = []
    for number, name in enumerate(map(str.lower, tags)):
        if not name or name in FLAT:
            continue
        if name[0] != "/":
            stack.append(name)
            if len(stack) > MAX_DEPTH:
                return number
        elif stack and stack[-1] == name[1:]:
            stack.pop()
        elif name in CELL_ENDS:
            while stack and stack[-1] in FORMATTING:
                stack.pop()
        elif name[1:] in BLOCKS and name[1:] in stack:
            while stack.pop() != name[1:]:
                pass
    return None
