"""Microdata (HTML Standard, 5.2), in the shape of JSON-LD."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from linklake.parse.text import drop_unseen, mark_blocks, text_of
from linklake.parse.tree import Tree
from linklake.urls.normalize import resolve

Properties = dict[str, Any]

URL_ATTRIBUTES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    "object": "data",
}
VALUE_ATTRIBUTES = {"data": "value", "meter": "value", "time": "datetime"}
# Nested properties and itemref let a small page repeat itself without end.
MAX_DEPTH = 20
MAX_NAMES = 5  # in one itemprop
MAX_VISITS = 10  # of each element, on average
MAX_CHARACTERS = 5_000_000


def read_microdata(tree: Tree, url: str) -> list[Properties]:
    """The items that are not properties of others. Marks the tree's blocks, and empties its scripts."""
    scopes = tree.css("[itemscope]")
    if not scopes:
        return []
    drop_unseen(tree)
    mark_blocks(tree)
    reader = ItemReader(tree, base_url(tree, url))
    items = []
    for node in sorted(scopes, key=lambda node: "itemprop" in node.attrs):
        if node.mem_id not in reader.seen and (item := reader.item(node, ())):  # sites put itemprop on outer items too
            items.append(item)
    return items


def base_url(tree: Tree, url: str) -> str:
    declared = next((node.attrs["href"] for node in tree.tags("base") if "href" in node.attrs), None)
    return (declared and resolve(declared, url)) or url


def add_value(data: Properties, name: str, value: object) -> None:
    """A name that is repeated gets a list."""
    if name not in data:
        data[name] = value
    elif isinstance(data[name], list):
        data[name].append(value)
    else:
        data[name] = [data[name], value]


class ItemReader:
    def __init__(self, tree: Tree, base: str) -> None:
        self.tree, self.base = tree, base
        self.seen: set[int] = set()
        self.visits_left, self.characters = MAX_VISITS * len(tree.css("*")), 0

    @cached_property
    def by_id(self) -> dict[str | None, LexborNode]:
        return {node.id: node for node in reversed(self.tree.css("[id]"))}

    def item(self, scope: LexborNode, outer: tuple[int, ...]) -> Properties:
        self.seen.add(scope.mem_id)
        data: Properties = {}
        for name in (scope.attrs.get("itemtype") or "").split():
            add_value(data, "@type", name)
        if identifier := scope.attrs.get("itemid"):
            data["@id"] = identifier.strip()
        self.characters += len(str(data))
        for node in self._properties(scope):
            for name in dict.fromkeys((node.attrs["itemprop"] or "").split()[:MAX_NAMES]):
                if self.characters < MAX_CHARACTERS:
                    value = self._value(node, (*outer, scope.mem_id))
                    self.characters += len(name) + (len(value) if isinstance(value, str) else 0)
                    add_value(data, name, value)
        return data

    def _properties(self, scope: LexborNode) -> Iterator[LexborNode]:
        references = (scope.attrs.get("itemref") or "").split()
        pending = [*scope.iter(), *(self.by_id[name] for name in references if name in self.by_id)][::-1]
        visited = {scope.mem_id}
        while pending and self.visits_left > 0:
            node = pending.pop()
            self.visits_left -= 1
            if node.is_element_node and node.mem_id not in visited:
                visited.add(node.mem_id)
                if "itemprop" in node.attrs:
                    yield node
                if "itemscope" not in node.attrs:
                    pending += reversed(list(node.iter()))

    def _value(self, node: LexborNode, outer: tuple[int, ...]) -> Properties | str | None:
        attributes, tag = node.attributes, node.tag or ""
        if "itemscope" in attributes:
            return None if node.mem_id in outer or len(outer) >= MAX_DEPTH else self.item(node, outer)
        if tag in URL_ATTRIBUTES and (written := attributes.get(URL_ATTRIBUTES[tag])):
            _, mark, fragment = written.strip().partition("#")
            return target + mark + fragment if (target := resolve(written, self.base)) else written.strip()
        # The standard allows `content` only on meta, but schema.org's examples put it on any element.
        given = attributes.get("content") or attributes.get(VALUE_ATTRIBUTES.get(tag, "content"))
        return given.strip() if given else text_of(node)
