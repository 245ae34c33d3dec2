"""A page's regions, and the places that a fragment can point to. One search finds both, since each costs a walk."""

from selectolax.lexbor import LexborNode

from linklake.parse.tree import Tree

ROLES = {"navigation": "nav", "banner": "header", "contentinfo": "footer", "complementary": "aside", "main": "main"}
TAGS = tuple(ROLES.values())
# Inside these, a header or footer belongs to that content rather than to the page (HTML-AAM, 3.5).
SECTION_TAGS = ("article", "aside", "main", "nav", "section")
SECTION_ROLES = ("article", "complementary", "main", "navigation", "region")

Region = tuple[LexborNode, str]


def find_landmarks(tree: Tree) -> tuple[list[Region], list[str]]:
    """The regions, outer before inner, and the ids and anchor names."""
    regions: list[Region] = []
    names: list[str | None] = []
    present = "".join(f", {tag}" for tag in TAGS if any(tree.tags(tag)))
    for node in tree.css(f":is([id], [role], a[name]{present})"):
        attributes, tag = node.attributes, node.tag
        names += attributes.get("id"), attributes.get("name") if tag == "a" else None
        if "role" in attributes and (region := ROLES.get(_role(node))):
            regions.append((node, region))
        elif tag in TAGS and not (tag in ("header", "footer") and _is_in_section(node)):
            regions.append((node, tag))
    return regions, list(dict.fromkeys(filter(None, names)))


def _role(node: LexborNode) -> str:
    """Any further words are fallbacks."""
    return "".join((node.attrs.get("role") or "").lower().split()[:1])


def _is_in_section(node: LexborNode) -> bool:
    while (parent := node.parent) and parent.tag != "html":
        if parent.tag in SECTION_TAGS or _role(parent) in SECTION_ROLES:
            return True
        node = parent
    return False
