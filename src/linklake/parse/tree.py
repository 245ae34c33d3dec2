"""A parsed page, with its elements by tag. One walk over the tree is cheaper than a search for each tag."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

# By tag id, each heading's level.
HEADING_IDS = {LexborHTMLParser(f"<h{level}>").css(f"h{level}")[0].tag_id: level for level in range(1, 7)}


class Tree:
    def __init__(self, html: str) -> None:
        parsed = LexborHTMLParser(
            html, options=LexborDocumentOptions.WO_EVENTS
        )  # events make a long <select> quadratic
        self.css, self.body = parsed.css, parsed.body
        self.headings: list[LexborNode] = []  # of all levels, in document order
        groups = defaultdict(list, dict.fromkeys(HEADING_IDS, self.headings))
        for node in parsed.tags("*"):
            groups[node.tag_id].append(node)
        groups.update({tag_id: [] for tag_id in HEADING_IDS})
        for node in self.headings:
            groups[node.tag_id].append(node)
        self._by_tag = {nodes[0].tag: nodes for nodes in groups.values() if nodes}

    def __contains__(self, tag: str) -> bool:
        return tag in self._by_tag

    def tags(self, *names: str) -> Iterator[LexborNode]:
        """Name by name, and in document order within each."""
        return itertools.chain(*(self._by_tag[name] for name in names if name in self._by_tag))
