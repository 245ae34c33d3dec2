"""What a page states about itself in its title, meta tags and JSON-LD."""

from typing import NamedTuple

from linklake.parse.microdata import Properties
from linklake.parse.structured_data import read_json_ld, type_names
from linklake.parse.tree import Tree

OTHER_WORKS = frozenset(("Comment", "UserComments", "Answer", "ImageObject", "WebSite", "Review"))
MAX_ITEMS = 3  # of microdata; further ones are those of a list
COMMENTS = "[itemtype$=Comment], [itemtype$=Review], [itemprop=comment], #comments, .comment"


class Statements(NamedTuple):
    title: str
    description: str
    address: str  # its canonical URL
    types: set[str]  # in lower case
    metas: dict[str, str]
    items: list[Properties]
    by_id: dict[str, Properties]

    def own_items(self) -> list[Properties]:
        """The items that can describe the page itself, with the general WebPage last."""
        inner = [entity for item in self.items if isinstance(entity := item.get("mainEntity"), dict)]
        own = [item for item in self.items + inner if OTHER_WORKS.isdisjoint(type_names(item.get("@type")))]
        return sorted(own, key=lambda item: "WebPage" in type_names(item.get("@type")))[:20]


def read_statements(tree: Tree) -> Statements:
    metas: dict[str, str] = {}
    for node in tree.tags("meta"):
        if node.attr("itemprop") and node.closest(COMMENTS):
            continue
        for key in ("name", "property", "itemprop"):
            if (name := node.attr(key)) and (content := node.attr("content")):
                metas.setdefault(name.strip().lower(), content.strip())
    items = list(read_json_ld(tree))
    types = {name.lower() for item in items for name in type_names(item.get("@type"))}
    types.add(metas.get("og:type", "").lower())
    outer = tree.select("[itemtype]:not([itemprop])")[:MAX_ITEMS]
    types |= {name.lower() for node in outer for name in type_names(node.attr("itemtype"))}
    address = next((node.attr("href") for node in tree.select("link[rel=canonical]")), None) or metas.get("og:url", "")
    descriptions = [metas.get("description"), *(item.get("description") for item in items)]
    description = "\n".join(text for text in descriptions if isinstance(text, str))
    title = next((node.text for node in tree.tags("title")), "")
    by_id = {str(item["@id"]): item for item in items if "@id" in item}
    return Statements(title, description, address, types, metas, items, by_id)
