"""What an element looks like on the page, where its role, class or style says more than its tag."""

import re
from functools import lru_cache

import turbohtml

from linklake.parse.tree import attribute

ROLES = {"table": "table", "row": "tr", "cell": "td", "columnheader": "th", "rowheader": "th"}
NUMBERING = re.compile(r"line[-_]*n(?:o|r|um)|gutter|(?<![a-z])(?:lnt?|nums|blob-num|numbering)(?![a-z])", re.I)
SCRIPT = re.compile(r"vertical-align\s*:\s*(su[pb])|(?<!\S)(su[pb])(?:er)?script(?!\S)")
PREFORMATTED = re.compile(r"white-space\s*:\s*pre(?![\w-])")
BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item|table)")
BOX_TAGS = frozenset(("label", "noscript", "object", "kbd", "time"))
BOX_CLASS = re.compile(r"(?<!\S)(?:d-|display-+)?block(?!\S)|classifier|(?:side|margin)-?note|tooltip|badge|msupsub")
STRUCK_TAGS = ("del", "s", "strike")
STRUCK_STYLE = re.compile(r"text-decoration[^;]*line-through", re.I)
STRUCK_CLASS = re.compile(r"(?<!\S)(?:(?:text-decoration-)?line-through|strike|(?:[\w-]+[-_])?strike-?through)(?!\S)")
OLD_PRICE = re.compile(r"(?<![a-z])(?:(?:old|was|compare(?:-at)?)[-_]*price|price[-_]+(?:old|was|compare))(?!\S)", re.I)
ONE_NUMBER = re.compile(r"\D*+\d[\d.,]*+\D*")
CLASSES = {"box": BOX_CLASS, "struck": STRUCK_CLASS, "old_price": OLD_PRICE, "numbering": NUMBERING}


def shown_as(node: turbohtml.Element, tag: str, classes: str, style: str) -> str:
    """The tag that is meant for what the element shows."""
    if tag in ("div", "span"):
        if role := ROLES.get(attribute(node, "role")):
            return role
        if tag == "div":
            is_code = classes == "fragment" and node.select_one(".line")  # Doxygen's
            return "pre" if is_code or ("mono" in style and PREFORMATTED.search(style)) else tag
        found = ("vertical" in style or "script" in classes) and SCRIPT.search(f"{style} {classes}")
        return found[1] or found[2] if found else tag
    if tag == "code":
        has_lines = node.find("br") or (PREFORMATTED.search(style) and "\n" in node.text)
        return "pre" if has_lines and not node.find("p") else tag  # paragraphs mean a missing end tag
    if tag == "table":
        return "pre" if _lists_code(node) else tag
    if tag == "button" and _is_text(node.previous_sibling, "previous") and _is_text(node.next_sibling, "next"):
        return "span"
    return tag


def is_box(tag: str, classes: str, style: str) -> bool:
    """Whether it stands apart from the text beside it, though HTML makes no block of it."""
    return tag in BOX_TAGS or "-" in tag or bool(style and BLOCK_STYLE.search(style)) or "box" in _names(classes)


def is_struck(node: turbohtml.Element, tag: str, classes: str, style: str) -> bool:
    """Shops also give an old price's name to the element around both prices."""
    if tag in STRUCK_TAGS or (style and STRUCK_STYLE.search(style)) or "struck" in (names := _names(classes)):
        return True
    return "old_price" in names and bool(ONE_NUMBER.fullmatch(node.text))


def is_numbering(classes: str) -> bool:
    return "numbering" in _names(classes)


def _lists_code(table: turbohtml.Element) -> bool:
    """Line numbers beside code that no <pre> holds."""
    first = table.find("td")
    if first is None or not is_numbering(attribute(first, "class")) or table.select_one("pre, th"):
        return False
    return table.select_one("td + td[class*=code]:last-child") is not None


def _is_text(mark: turbohtml.Node | None, side: str) -> bool:
    """Whether words lie beyond the mark at a block's edge."""
    beyond = getattr(mark, f"{side}_sibling", None)
    return isinstance(beyond, turbohtml.Text) and any(map(str.isalpha, beyond.data))


@lru_cache(maxsize=2_000)
def _names(classes: str) -> frozenset[str]:
    return frozenset(name for name, pattern in CLASSES.items() if pattern.search(classes))
