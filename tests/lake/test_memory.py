import re
from pathlib import Path

import duckdb
import pytest

from linklake.lake import memory
from linklake.lake.catalog import open_database

LARGE = "select len(list(n)) from range(3_000_000) as numbers(n)"


def test_only_the_statement_that_runs_out_of_memory_is_repeated():
    with open_database(megabytes=8) as connection:
        with pytest.raises(duckdb.OutOfMemoryException):
            connection.execute(LARGE)
        sql = f"create table sizes as select 1 as size; insert into sizes {LARGE}; from sizes order by size"
        assert memory.Database(connection).rows(sql) == [(1,), (3_000_000,)]


def test_work_fails_once_it_has_all_that_the_machine_has(monkeypatch):
    monkeypatch.setattr(memory, "_machines_limit", lambda: 12_345_678)
    with open_database(megabytes=4) as connection, pytest.raises(duckdb.OutOfMemoryException):
        memory.Database(connection).table(LARGE)


def test_nothing_else_sets_the_limit():
    root = Path(__file__).parents[2]
    sources = [path for folder in ("src", "flows", "tasks") for path in (root / folder).rglob("*.*")]
    texts = {path.name: path.read_text() for path in sources if path.suffix in (".py", ".sql")}
    assert [name for name, text in texts.items() if re.search(r"\b(memory_limit|max_memory)\b", text)] == ["memory.py"]
