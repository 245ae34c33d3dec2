"""A page's outline."""

from itertools import islice

from linklake.parse.text import text_or_alt
from linklake.parse.tree import Tree

LEVELS = {f"h{level}": level for level in range(1, 7)}
MAX_HEADINGS = 1_000


def read_headings(tree: Tree) -> list[dict[str, object]]:
    """Each one's level and text, in document order."""
    nodes = islice(tree.document.iter_elements(LEVELS), MAX_HEADINGS)
    return [{"level": LEVELS[node.tag], "text": text_or_alt(node)} for node in nodes]
