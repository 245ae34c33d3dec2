"""What one page tells of its site."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from linklake.fingerprints.placeholders import placeholder
from linklake.fingerprints.places import read_places
from linklake.fingerprints.signs import find_technologies
from linklake.fingerprints.technologies import read_rules
from linklake.fingerprints.third_parties import third_parties
from linklake.parse.tree import Tree


def read_page(
    url: str,
    headers: Mapping[str, str],
    cookie_names: Sequence[str],
    status: int,
    tree: Tree,
    text: str,
    rules_file: Path | None,
) -> dict[str, Any]:
    places = read_places(headers, cookie_names, tree)
    return {
        "technologies": find_technologies(places, read_rules(rules_file)),
        "third_parties": third_parties(url, tree),
        "placeholder": placeholder(url, status, tree, text, places),
    }
