"""What there is to query: each table and view, with its grain and its columns."""

import re
from collections.abc import Iterator

from linklake.lake.catalog import Catalog
from linklake.lake.schema import TABLES, Column, Table


def relations(catalog: Catalog) -> Iterator[Table]:
    """A view's grain is the first line of its file."""
    yield from TABLES.values()
    for name, path in sorted(catalog.files.items()):
        grain = re.match(r"-- One row per (.*?)\.?\n", path.read_text(encoding="utf-8"))
        if grain and name not in TABLES and not name.startswith("_"):
            view = catalog.query(f"from {name}")
            types = (str(kind).lower().replace("timestamp with time zone", "timestamptz") for kind in view.types)
            yield Table(name, f"one {grain[1]}", tuple(map(Column, view.columns, types, [""] * len(view.columns))))
