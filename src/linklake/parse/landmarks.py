"""A page's regions, and the places that a fragment can point to. One search finds both, since each costs a walk."""

from selectolax.lexbor import LexborNode

from linklake.parse.tree import Tree

ROLES = {"navigation": "nav", "banner": "header", "contentinfo": "footer", "complementary": "aside", "main": "main"}
TAGS = tuple(ROLES.values())

Region = tuple[LexborNode, str]


def find_landmarks(tree: Tree) -> tuple[list[Region], list[str]]:
    """The regions, outer before inner, and the ids and anchor names."""
    regions: list[Region] = []
    names: list[str | None] = []
    present = "".join(f", {tag}" for tag in TAGS if any(tree.tags(tag)))
    for node in tree.css(f":is([id], [role], a[name]{present})"):
        attributes, tag = node.attributes, node.tag
        names += attributes.get("id"), attributes.get("name") if tag == "a" else None
        if region := ROLES.get(attributes.get("role") or "", tag if tag in TAGS else None):
            regions.append((node, region))
    return regions, list(dict.fromkeys(filter(None, names)))
