"""Writes views.sql, which gives DuckDB the views of a lake's published crawls without linklake."""

from collections.abc import Collection

from linklake import __version__
from linklake.analysis.audit.rulebook import fill_in
from linklake.analysis.changes.history import unrecorded_crawls
from linklake.analysis.connection import LATE_VIEWS, AnalysisCatalog
from linklake.lake.catalog import STORED, UNFINISHED, creation, literal, names_in, nulls, open_database, rows_in
from linklake.lake.contents import BY_CRAWL, Contents
from linklake.lake.layout import Lake
from linklake.lake.schema import HISTORY_ENTRIES, SNAPSHOTS, TABLES

HEADING = f"""\
-- The views of this lake's published crawls, for DuckDB 1.4 or later. In this folder, run: duckdb -init views.sql
-- linklake {__version__} writes it anew in each run.
set timezone = 'UTC';
"""
PYTHON_FUNCTIONS = ("_edits_in", "_text_groups", "_languages_of", "audit", "audit_rules")  # the rules call some


def write_views(lake: Lake) -> None:
    catalog = AnalysisCatalog(lake, open_database())
    catalog.connection.close()
    contents = Contents(lake)
    definitions = {name: path.read_text(encoding="utf-8") for name, path in catalog.files.items()}
    definitions |= {name: fill_in(definitions[name], catalog.files) for name in LATE_VIEWS}
    definitions |= {name: _stored(name, contents) for name in STORED}
    definitions |= {table.name: f"select * exclude (filename) from _{table.name}" for table in SNAPSHOTS}
    for name in (name for name in definitions if name.startswith(UNFINISHED)):
        definitions[name] = f"select {nulls(TABLES[name.removeprefix(UNFINISHED)])} where false"
    has_history = contents.published(HISTORY_ENTRIES.name) and not unrecorded_crawls(lake)
    left_out = PYTHON_FUNCTIONS if has_history else (*PYTHON_FUNCTIONS, HISTORY_ENTRIES.name)
    statements = [creation(name, definitions[name]).strip() for name in _in_order(definitions, left_out)]
    script = "\n;\n\n".join(statements).replace("create temp macro", "create or replace temp macro")
    lake.storage.put(lake.root / "views.sql", f"{HEADING}\n{script}\n;\n".encode())


def _stored(name: str, contents: Contents) -> str:
    """By relative patterns, so that the lake may move. A pattern must match a file."""
    table = STORED[name]
    if name.startswith("_live_") or not contents.published(table.name):
        return rows_in(table, None)
    rows = rows_in(table, literal(f"tables/{table.name}/[0-9]*.parquet"))
    is_of_a_crawl = table.name in BY_CRAWL and table.name != "crawls"  # a killed run may have left some of its files
    return f"from ({rows}) where crawl_id in (select crawl_id from _crawls)" if is_of_a_crawl else rows


def _in_order(definitions: dict[str, str], left_out: Collection[str]) -> list[str]:
    """The public views, each after all that it reads, but for those that read what is left out."""
    needs: dict[str, list[str] | None] = dict.fromkeys(left_out)

    def needed_by(name: str) -> list[str] | None:
        if name not in needs:
            needs[name] = []  # a definition may name itself
            read = [needed_by(other) for other in names_in(definitions[name]) if other in definitions or other in needs]
            needs[name] = None if None in read else [*dict.fromkeys(n for names in read for n in names or ()), name]
        return needs[name]

    public = (name for name in sorted(definitions) if not name.startswith("_"))
    return list(dict.fromkeys(name for view in public for name in needed_by(view) or ()))
