"""A page's outline."""

from itertools import islice

from selectolax.lexbor import LexborNode

from linklake.parse.document import tidy
from linklake.parse.text import BREAK
from linklake.parse.tree import Tree

LEVELS = {f"h{level}": level for level in range(1, 7)}
MAX_HEADINGS = 1_000


def read_headings(tree: Tree) -> list[dict[str, object]]:
    """Each one's level and text, in document order, from a tree whose blocks are marked."""
    nodes = islice(tree.in_order(LEVELS), MAX_HEADINGS)
    return [{"level": LEVELS[node.tag or ""], "text": _text(node)} for node in nodes]


def _text(heading: LexborNode) -> str | None:
    """A heading that is only a logo has the image's alt."""
    if text := tidy((heading.text_lexbor() or "").replace(BREAK, " ")):
        return text
    image = heading.css_first("[alt]")
    return tidy(image.attrs.get("alt")) if image else None
