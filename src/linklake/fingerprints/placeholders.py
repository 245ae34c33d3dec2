"""Pages that stand in the place of a site."""

from linklake.fingerprints.bot_checks import is_bot_check
from linklake.fingerprints.parking import is_parked
from linklake.fingerprints.places import Places
from linklake.parse.document import tidy
from linklake.parse.tree import Tree


def placeholder(url: str, status: int, tree: Tree, text: str, places: Places) -> str | None:
    title = next((tidy(node.text) for node in tree.tags("title")), None) or ""
    if is_bot_check(status, tree, title, text, places):
        return "bot_check"
    return "parked" if is_parked(url, tree, title, text, places) else None
