"""A parsed page, with its elements by tag. One walk over the tree is cheaper than a search for each tag."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode


class Tree:
    def __init__(self, html: str) -> None:
        parsed = LexborHTMLParser(
            html, options=LexborDocumentOptions.WO_EVENTS
        )  # events make a long <select> quadratic
        self.css, self.body = parsed.css, parsed.body
        groups = defaultdict(list)
        for node in parsed.tags("*"):
            groups[node.tag_id].append(node)
        self._by_tag = {nodes[0].tag: nodes for nodes in groups.values()}

    def __contains__(self, tag: str) -> bool:
        return tag in self._by_tag

    def tags(self, *names: str) -> Iterator[LexborNode]:
        """Name by name, and in document order within each."""
        return itertools.chain(*(self._by_tag[name] for name in names if name in self._by_tag))
