"""The JSON-LD, microdata and Open Graph items of a page."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from linklake.parse.lenient_json import read_values
from linklake.parse.microdata import Properties, add_value, read_microdata
from linklake.parse.nesting import within_limits
from linklake.parse.tree import Tree

SCHEMA_ORG = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)", re.I)
SURROGATE = re.compile("[\ud800-\udfff]")
OPEN_GRAPH = ("og:", "article:", "book:", "music:", "product:", "profile:", "video:")


class Item(NamedTuple):
    format: str  # json-ld, microdata or opengraph
    type: str | None
    data: str  # a JSON object


def read_structured_data(url: str, html: str) -> list[Item]:
    tree = Tree(within_limits(html)[0])
    items = [_item("json-ld", data.get("@type"), data) for data in read_json_ld(tree)]
    items += [_item("microdata", data.get("@type"), data) for data in read_microdata(tree, url)]
    if data := _open_graph(tree):
        items.append(_item("opengraph", data.get("og:type"), data))
    return items


def read_json_ld(tree: Tree) -> Iterator[Properties]:
    for script in tree.tags("script"):
        if (script.attrs.get("type") or "").partition(";")[0].strip().lower() == "application/ld+json":
            for value in read_values(script.text()):
                yield from _members(value, None)


def type_names(declared: object) -> list[str]:
    """Without schema.org's prefix, so that a type has one name in all formats."""
    names = declared if isinstance(declared, list) else [declared]
    return [SCHEMA_ORG.sub("", name.strip()) for name in names if isinstance(name, str) and name.strip()]


def _members(value: Any, context: object) -> Iterator[Properties]:
    """A graph's members take a short @context with them, since it gives their keys a meaning."""
    if isinstance(value, list):
        for member in value:
            yield from _members(member, context)
    elif isinstance(value, dict) and value:
        data = {"@context": context, **value} if context else value
        if "@graph" not in data:
            yield data
            return
        graph, context = data.pop("@graph"), data.get("@context")
        if data.keys() - {"@context", "@id"}:
            yield data
        yield from _members(graph, context if len(str(context)) < 2_000 else None)


def _open_graph(tree: Tree) -> Properties:
    data: Properties = {}
    for node in tree.tags("meta"):
        attributes = node.attributes
        name = (attributes.get("property") or attributes.get("name") or "").strip().lower()
        if name.startswith(OPEN_GRAPH) and (content := (attributes.get("content") or "").strip()):
            add_value(data, name, content)
    return data


def _item(format: str, declared: object, data: Properties) -> Item:
    name = next(iter(type_names(declared)), None)
    text = json.dumps(data, ensure_ascii=False, allow_nan=False)
    return Item(format, name and SURROGATE.sub("\ufffd", name), SURROGATE.sub("\ufffd", text))
