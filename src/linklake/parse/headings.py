"""A page's outline."""

from selectolax.lexbor import LexborNode

from linklake.parse.document import tidy
from linklake.parse.text import BREAK
from linklake.parse.tree import HEADING_IDS, Tree

MAX_HEADINGS = 1_000


def read_headings(tree: Tree) -> list[tuple[int, str | None]]:
    """Each one's level and text, in document order, from a tree whose blocks are marked."""
    return [(HEADING_IDS[node.tag_id], _text(node)) for node in tree.headings[:MAX_HEADINGS]]


def _text(heading: LexborNode) -> str | None:
    """A heading that is only a logo has the image's alt."""
    if text := tidy((heading.text_lexbor() or "").replace(BREAK, " ")):
        return text
    image = heading.css_first("[alt]")
    return tidy(image.attrs.get("alt")) if image else None
