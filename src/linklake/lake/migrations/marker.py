"""Which format a lake's files have. While a writer migrates them, lake.json names both the old format and the new."""

import json
from contextlib import suppress

from linklake.lake.layout import Lake
from linklake.lake.schema import FORMAT

MIGRATING = "migrating_from"


def oldest_format(lake: Lake) -> int:
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        marked = json.loads(lake.storage.get(lake.marker) or b"")
        return int(marked.get(MIGRATING, marked["format"]))
    return FORMAT


def is_current(lake: Lake) -> bool:
    return oldest_format(lake) >= FORMAT


def needs_manifest(lake: Lake) -> bool:
    return oldest_format(lake) >= 2


def needs_inventory(lake: Lake) -> bool:
    return oldest_format(lake) >= 3


def likely_format(lake: Lake) -> int:
    """Of a lake that has neither a readable marker nor an inventory. To migrate a newer one changes nothing."""
    return 1 if lake.manifest.is_lost else 2


def write_marker(lake: Lake, migrating_from: int | None = None) -> None:
    marked = {"format": FORMAT} | ({MIGRATING: migrating_from} if migrating_from else {})
    lake.storage.put(lake.marker, json.dumps(marked).encode() + b"\n")
