"""A parsed page, with its elements by tag. One walk over the tree is cheaper than a search for each tag."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError


def parse_html(html: str) -> LexborHTMLParser:
    try:
        return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)  # events make a long <select> quadratic
    except SelectolaxError as error:  # any text is HTML, so it can only have run out of memory
        raise MemoryError from error


class Tree:
    def __init__(self, html: str) -> None:
        parsed = parse_html(html)
        self.css, self.body, self._nodes = parsed.css, parsed.body, parsed.tags("*")
        self._tag_ids, groups = list(map(attrgetter("tag_id"), self._nodes)), defaultdict(list)
        for tag_id, node in zip(self._tag_ids, self._nodes, strict=True):
            groups[tag_id].append(node)
        self._by_tag = {nodes[0].tag: nodes for nodes in groups.values()}

    def __contains__(self, tag: str) -> bool:
        return tag in self._by_tag

    def tags(self, *names: str) -> Iterator[LexborNode]:
        """Name by name, and in document order within each."""
        return itertools.chain(*[self._by_tag[name] for name in names if name in self._by_tag])

    def in_order(self, names: Iterable[str]) -> Iterator[LexborNode]:
        """In document order, at a quarter of the cost of a selector."""
        wanted = {self._by_tag[name][0].tag_id for name in names if name in self._by_tag}
        return itertools.compress(self._nodes, map(wanted.__contains__, self._tag_ids))
