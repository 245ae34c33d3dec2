"""The tags by which a page describes itself and its site. A site's profile is read from these alone."""

import re

from turbohtml import Element

from linklake.parse.tree import BREAK, Tree, attribute

RELS = re.compile("alternate|feed|pingback|webmention")


def declarations(tree: Tree) -> str:
    """As HTML, wherever they stand: a stray element ends the head early. Only a canonical tag must be in the head."""
    nodes = tree.select("meta, base, link[rel], a[rel]")
    return "".join(node.html for node in nodes if _declares(node, tree)).replace(BREAK, "")


def _declares(node: Element, tree: Tree) -> bool:
    rel = attribute(node, "rel").lower()
    if "canonical" in rel:
        return tree.is_in_head(node)
    return node.tag in ("meta", "base") or bool(rel and RELS.search(rel))
