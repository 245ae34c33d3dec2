"""The tags by which a page describes itself and its site. A site's profile is read from these alone."""

from linklake.parse.tree import Tree

RELS = ("canonical", "alternate", "feed", "pingback", "webmention")
SELECTOR = f":is(meta, base, :is(link, a):is({', '.join(f'[rel*={rel} i]' for rel in RELS)}))"


def declarations(tree: Tree) -> str:
    """As HTML, wherever they stand: a stray element ends the head early."""
    return "".join(node.html or "" for node in tree.css(SELECTOR))
