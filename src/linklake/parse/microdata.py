"""Microdata (HTML Standard, 5.2), in the shape of JSON-LD."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from turbohtml import Element

from linklake.parse.text import text_of
from linklake.parse.tree import Tree, attribute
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
    """The items that are not properties of others."""
    scopes = tree.select("[itemscope]")
    if not scopes:
        return []
    reader = ItemReader(tree, base_url(tree, url))
    items = []
    for node in sorted(scopes, key=lambda node: "itemprop" in node.attrs):
        if node not in reader.seen and (item := reader.item(node, ())):  # sites put itemprop on outer items too
            items.append(item)
    return items


def base_url(tree: Tree, url: str) -> str:
    return (tree.declared_base and resolve(tree.declared_base, url)) or url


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
        self.seen: set[Element] = set()
        self.visits_left, self.characters = MAX_VISITS * len(tree.select("*")), 0

    @cached_property
    def by_id(self) -> dict[str | None, Element]:
        return {node.attr("id"): node for node in reversed(self.tree.select("[id]"))}

    def item(self, scope: Element, outer: tuple[Element, ...]) -> Properties:
        self.seen.add(scope)
        data: Properties = {}
        for name in attribute(scope, "itemtype").split():
            add_value(data, "@type", name)
        if identifier := scope.attr("itemid"):
            data["@id"] = self._absolute(identifier)
        self.characters += len(str(data))
        for node in self._properties(scope):
            for name in dict.fromkeys(attribute(node, "itemprop").split()[:MAX_NAMES]):
                if self.characters < MAX_CHARACTERS:
                    value = self._value(node, name, (*outer, scope))
                    self.characters += len(name) + (len(value) if isinstance(value, str) else 0)
                    add_value(data, name, value)
        return data

    def _properties(self, scope: Element) -> Iterator[Element]:
        references = attribute(scope, "itemref").split()
        pending = [*_children(scope), *(self.by_id[name] for name in references if name in self.by_id)][::-1]
        visited = {scope}
        while pending and self.visits_left > 0:
            node = pending.pop()
            self.visits_left -= 1
            if node not in visited:
                visited.add(node)
                if "itemprop" in node.attrs:
                    yield node
                if "itemscope" not in node.attrs:
                    pending += reversed(_children(node))

    def _value(self, node: Element, name: str, outer: tuple[Element, ...]) -> Properties | str | None:
        tag = node.tag
        if "itemscope" in node.attrs:
            return None if node in outer or len(outer) >= MAX_DEPTH else self.item(node, outer)
        is_link_text = tag == "a" and name in ("name", "headline")  # the standard says its URL, but no site means that
        if tag in URL_ATTRIBUTES and not is_link_text and (written := node.attr(URL_ATTRIBUTES[tag])):
            return self._absolute(written)
        # The standard allows `content` only on meta, but schema.org's examples put it on any element.
        given = node.attr("content") or node.attr(VALUE_ATTRIBUTES.get(tag, "content"))
        return given.strip() if given else text_of(node)

    def _absolute(self, written: str) -> str:
        _, mark, fragment = written.strip().partition("#")
        return target + mark + fragment if (target := resolve(written, self.base)) else written.strip()


def _children(node: Element) -> list[Element]:
    return [child for child in node if isinstance(child, Element)]
