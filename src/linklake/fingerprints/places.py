"""The places of a reply where a technology leaves signs, each as lines of text. Prose and plain links are in none."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, cast

from linklake.parse.tree import Tree, attribute

Places = dict[str, list[str]]

# The surest first, since evidence comes from the first that has any.
PLACES = ("generator", "header", "cookie", "url", "meta", "code", "id", "attribute", "class", "comment", "order")
MAX_PLACE = 40_000  # characters
MAX_LINE = 300
MAX_CODE = 2_000  # a loader is short
MAX_DATA = 60  # enough for the name that the data is given
MAX_TAGS = 500
FIRST_TAGS = 60  # frameworks mark the outermost elements
SCRIPT_SOURCES = ("src", "data-src", "data-rocket-src", "data-lazy-src")
LOADED = re.compile("stylesheet|preload|api\\.w\\.org|edituri", re.I)
PROSE = re.compile("title|description|keywords|image|tag|author", re.I)
NOT_CODE = re.compile("json|template|html|tmpl|xml|markdown", re.I)
# A page's state, as frameworks hand it to the browser, holds the page's prose and its code samples.
DATA = re.compile(
    r"""\s*(?:\(?self\.__next_f|(?:(?:var|let|const) )?[\w.$\[\]"']{1,60} ?= ?(?:[{\[]+\s*"|JSON\.parse))"""
)
SAMPLE = re.compile(r"<(?:code|pre)\b|\\u003[cC](?:code|pre)\b|&lt;script")


def read_places(headers: Mapping[str, str], cookie_names: Sequence[str], tree: Tree) -> Places:
    metas = list(_metas(tree))
    places: dict[str, Iterable[str]] = {
        "generator": (content for name, content in metas if name == "generator"),
        # A cookie's value may be a secret, and evidence is published.
        "header": (f"{name}: {value}" for name, value in headers.items() if name != "set-cookie"),
        "cookie": cookie_names,
        "url": _urls(tree),
        "meta": (f"{name}: {content}" for name, content in metas if name != "generator" and not PROSE.search(name)),
        "code": _code(tree),
        "id": _query(tree, "//@id"),
        "attribute": _attribute_names(tree),
        "class": " ".join(dict.fromkeys(_query(tree, "//@class")))[: 5 * MAX_PLACE].split(),
        "comment": (node.data.strip() for node in _query(tree, "//comment()")[:MAX_TAGS] if "<" not in node.data),
        "order": [" ".join(_tag_names(tree))],
    }
    return {place: _bounded(places[place], MAX_CODE if place in ("code", "order") else MAX_LINE) for place in PLACES}


def _bounded(lines: Iterable[str], width: int) -> list[str]:
    kept, room = [], MAX_PLACE
    for line in dict.fromkeys(lines):
        kept.append(line := line[:width])
        if (room := room - len(line) - 1) < 0:
            break
    return kept


def _query(tree: Tree, xpath: str) -> list[Any]:
    return cast("list[Any]", tree.document.xpath(xpath))


def _metas(tree: Tree) -> Iterator[tuple[str, str]]:
    for node in tree.tags("meta")[:MAX_TAGS]:
        if name := node.attr("name") or node.attr("property") or node.attr("http-equiv"):
            yield name.strip().lower(), attribute(node, "content").strip()


def _tag_names(tree: Tree) -> Iterator[str]:
    """Of meta and link tags. What writes many of them has its own order, which outlasts a minifier."""
    for node in islice(tree.document.iter_elements(("meta", "link")), MAX_TAGS):
        name = attribute(node, "name") or attribute(node, "property") or attribute(node, "rel")
        if name.lower() not in ("", "generator", "stylesheet", "preload"):
            yield name


def _urls(tree: Tree) -> Iterator[str]:
    """Without images, which sites take from each other, and queries that hold another URL."""
    nodes = tree.tags("script")[:MAX_TAGS] + tree.tags("iframe")[:MAX_TAGS]
    urls = [url for node in nodes for name in SCRIPT_SOURCES if (url := node.attr(name))]
    for node in tree.tags("link")[:MAX_TAGS]:
        if LOADED.search(attribute(node, "rel")) and node.attr("as") != "image":
            urls.append(attribute(node, "href"))
    return (url.strip().partition("=http")[0] for url in urls if not url.startswith("data:"))


def _code(tree: Tree) -> Iterator[str]:
    for node, code in islice(tree.scripts.items(), MAX_TAGS):
        if code and not NOT_CODE.search(attribute(node, "type")):
            start = code[:MAX_CODE]
            yield start.lstrip()[:MAX_DATA] if DATA.match(start) or SAMPLE.search(start) else start


def _attribute_names(tree: Tree) -> Iterator[str]:
    nodes = [*tree.tags("html"), *islice(tree.scripts, MAX_TAGS), *islice(tree.styles, MAX_TAGS)]
    nodes += tree.tags("link")[:MAX_TAGS]
    if tree.body:
        nodes += [tree.body, *islice(tree.body.iter_elements(), FIRST_TAGS)]
    return (name for node in nodes for name in node.attrs)
