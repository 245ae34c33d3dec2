"""A page's regions, and the places that a fragment can point to."""

from turbohtml import Element

from linklake.parse.tree import Tree, attribute

ROLES = {"navigation": "nav", "banner": "header", "contentinfo": "footer", "complementary": "aside", "main": "main"}
TAGS = tuple(ROLES.values())
# Inside these, a header or footer belongs to that content rather than to the page (HTML-AAM, 3.5).
SECTION_TAGS = ("article", "aside", "main", "nav", "section")
SECTION_ROLES = ("article", "complementary", "main", "navigation", "region")

Region = tuple[Element, str]


def find_regions(tree: Tree) -> list[Region]:
    """Outer before inner."""
    regions: list[Region] = []
    for node in tree.select(", ".join(["[role]", *TAGS])):
        if region := ROLES.get(_role(node)):
            regions.append((node, region))
        elif (tag := node.tag) in TAGS and not (tag in ("header", "footer") and _is_in_section(node)):
            regions.append((node, tag))
    return regions


def find_anchors(tree: Tree) -> list[str]:
    """The ids and anchor names."""
    names: list[str | None] = []
    for node in tree.select("[id], a[name]"):
        names += node.attr("id"), node.attr("name") if node.tag == "a" else None
    return list(dict.fromkeys(filter(None, names)))


def _role(node: Element) -> str:
    """Any further words are fallbacks."""
    return "".join(attribute(node, "role").lower().split()[:1])


def _is_in_section(node: Element) -> bool:
    outer = (each for each in node.ancestors if isinstance(each, Element) and each.tag != "html")
    return any(each.tag in SECTION_TAGS or _role(each) in SECTION_ROLES for each in outer)
