"""A page's outline."""

from itertools import islice

from turbohtml import Element

from linklake.parse.document import tidy
from linklake.parse.text import text_or_alt
from linklake.parse.tree import Tree

LEVELS = {f"h{level}": level for level in range(1, 7)}
MAX_HEADINGS = 1_000


def read_headings(tree: Tree) -> list[dict[str, object]]:
    """Each one's level and text, in document order."""
    nodes = islice(tree.document.iter_elements(LEVELS), MAX_HEADINGS)
    return [{"level": LEVELS[node.tag], "text": text_or_alt(node) or _label(node)} for node in nodes]


def _label(heading: Element) -> str | None:
    """Of one that is only a drawing, such as a logo."""
    labelled = heading if heading.attr("aria-label") else heading.select_one("[aria-label]")
    return tidy(labelled.attr("aria-label")) if labelled else None
