"""The SQL function behind the macro `_edits`."""

import json
import re
from datetime import date
from typing import Any

from linklake.analysis.changes.edits import Edit, Item, Version, edits_between
from linklake.analysis.changes.marks import as_text, marked
from linklake.analysis.changes.noise import without_numbers, without_times
from linklake.lake.catalog import Connection

EDITS = """struct(
    part varchar, name varchar, before varchar, after varchar, in_menu boolean, noise varchar,
    same_key varchar, count_key varchar, old_words varchar, new_words varchar
)[]"""
AMOUNT = re.compile(r"[$¢-¥\u20a0-\u20bf%円元]|\b(?:USD|EUR|GBP|CHF|kr|zł|Kč)\b")  # a price is no counter


def register_edits(connection: Connection) -> None:
    connection.create_function("_edits_in", edits_in, ["varchar"], EDITS)


def edits_in(pair: str) -> list[dict[str, Any]]:
    """`pair` is JSON, as `_edits` writes it."""
    given = json.loads(pair)
    bodies = [given[side].pop("stored") for side in ("old", "new")]
    versions = [Version(**given["old"]), Version(**given["new"], day=date.fromisoformat(given["day"]))]
    for is_old, *item in given["items"] or ():
        versions[not is_old].items.append(Item(*item))

    def compared(sides: list[Version]) -> list[Edit]:
        return edits_between(*(side.mapped(given["url_map"]) if given["url_map"] else side for side in sides))

    edits = compared(versions)
    if edits and all(bodies):
        from linklake.analysis.changes.ignoring import with_ignored, without  # the parser is slow to import

        kept = [without(given["ignored"], *side) for side in zip(versions, bodies, strict=True)]
        edits = list(with_ignored(compared(kept), edits))
    return list(map(_as_row, edits))


def _as_row(edit: Edit) -> dict[str, Any]:
    """Pages share an edit if `same_key` is equal. `count_key` is for one in a menu that differs only in its numbers."""
    before, after, row = edit.before or "", edit.after or "", edit._asdict()
    if edit.noise:
        return dict.fromkeys(("same_key", "count_key", "old_words", "new_words")) | row
    is_count = edit.in_menu and edit.part == "text" and without_numbers(before) == without_numbers(after)
    old, new = (as_text(pieces) for pieces in marked(before, after))
    return row | {
        "same_key": json.dumps([edit.part, edit.name, *_essence(edit.part, before, after)]),
        "count_key": without_numbers(after) if is_count and not AMOUNT.search(after) else None,
        "old_words": _in_words(edit, old, new),
        "new_words": _in_words(edit, new, old),
    }


def _essence(part: str, before: str, after: str) -> list[str]:
    """Without what is each page's own: the moment at which it was served, and its title around the site's name."""
    if part == "title":
        return ["\n".join(text for text, is_changed in side if is_changed) for side in marked(before, after)]
    timeless = [without_times(before), without_times(after)]
    return timeless if part in ("text", "description", "h1") and timeless[0] != timeless[1] else [before, after]


def _in_words(edit: Edit, value: str, other: str) -> str | None:
    """One side of an edit, for `changes`."""
    if edit.part in ("noindex", "file"):
        return value or None
    if edit.part == "field":
        return f"{edit.name}: {value or 'no match'}"
    if edit.part in ("text", "link", "record"):
        return f"{edit.part}: {value}" if value else None if other else "other text"
    return f"{edit.part}: {value}" if value else f"no {edit.part}"
