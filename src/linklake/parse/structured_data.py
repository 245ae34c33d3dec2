"""The JSON-LD, microdata and Open Graph items of a page."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from linklake.parse.lenient_json import read_values
from linklake.parse.microdata import Properties, add_value, read_microdata
from linklake.parse.relative_urls import made_up_url, relative_urls
from linklake.parse.tree import Tree, attribute

SCHEMA_ORG = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)", re.I)
SURROGATE = re.compile("[\ud800-\udfff]")
OPEN_GRAPH = ("og:", "article:", "book:", "music:", "product:", "profile:", "video:")
STRUCTURED = re.compile(r"(og:(?:image|video|audio)|music:(?:song|album)|video:actor)(?::(\w+))?")
MAX_SUB_PROPERTIES = 20


class Item(NamedTuple):
    format: str  # json-ld, microdata or opengraph
    type: str | None
    data: str  # a JSON object


def read_structured_data(url: str, tree: Tree) -> list[Item]:
    items = [_item("json-ld", data.get("@type"), data) for data in read_json_ld(tree)]
    items += [_item("microdata", data.get("@type"), data) for data in read_microdata(tree, url)]
    if data := _open_graph(tree):
        items.append(_item("opengraph", data.get("og:type"), data))
    return items


def relative_in_items(url: str, tree: Tree, items: list[Item]) -> dict[str, list[str | None]]:
    """By the item's number, from 1. Only microdata's URLs are resolved."""
    if not any(item.format == "microdata" for item in items):
        return {}
    pairs = enumerate(zip(items, read_structured_data(made_up_url(url), tree), strict=False), 1)
    return {str(n): urls for n, (here, there) in pairs if (urls := relative_urls(here.data, there.data, '"', '"'))}


def read_json_ld(tree: Tree) -> Iterator[Properties]:
    for script in tree.json_ld:
        for value in read_values(script):
            yield from _members(_with_keywords(value), None)


def type_names(declared: object) -> list[str]:
    """Without schema.org's prefix, so that a type has one name in all formats."""
    names = declared if isinstance(declared, list) else [declared]
    return [SCHEMA_ORG.sub("", name.strip()) for name in names if isinstance(name, str) and name.strip()]


def _with_keywords(value: Any) -> Any:
    """schema.org's context lets `type` and `id` stand for `@type` and `@id`. The object then has both."""
    pending = [value]
    while pending:
        if isinstance(each := pending.pop(), list):
            pending += each
        elif isinstance(each, dict):
            pending += [member for name, member in each.items() if name != "@context"]
            if "@type" not in each and any(name[:1].isupper() for name in type_names(each.get("type"))):
                each["@type"] = each["type"]
            if "@id" not in each and isinstance(each.get("id"), str) and ("type" in each or len(each) == 1):
                each["@id"] = each["id"]
    return value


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
    """With several images, a property such as og:image:width has a value or null for each, in their order."""
    data: Properties = {}
    objects: dict[str, list[Properties]] = {}
    for node in tree.tags("meta"):
        name = (node.attr("property") or attribute(node, "name")).strip().lower()
        if not (name.startswith(OPEN_GRAPH) and (content := attribute(node, "content").strip())):
            continue
        if not (structured := STRUCTURED.fullmatch(name)):
            add_value(data, name, content)
            continue
        found = objects.setdefault(structured[1], [{}])
        if name in found[-1] and structured[2] in (None, "url"):
            found.append({})
        found[-1].setdefault(name, content)
    for root, found in objects.items():
        for each in found:
            each.setdefault(root, each.get(f"{root}:url"))
        for name in list(dict.fromkeys(name for each in found for name in each if each[name]))[:MAX_SUB_PROPERTIES]:
            data[name] = [each.get(name) for each in found] if len(found) > 1 else found[0][name]
    return data


def _item(format: str, declared: object, data: Properties) -> Item:
    name = next(iter(type_names(declared)), None)
    text = json.dumps(data, ensure_ascii=False, allow_nan=False)
    return Item(format, name and SURROGATE.sub("\ufffd", name), SURROGATE.sub("\ufffd", text))
