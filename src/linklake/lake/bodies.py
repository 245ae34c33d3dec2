"""The stored bodies, a few megabytes at a time. DuckDB reads 2,048 rows at once, however large they are."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from linklake.lake import parquet
from linklake.lake.catalog import Catalog, literal

ROWS_AT_ONCE = 10_000
# The same choice among the copies of a body as in the view `bodies`.
COPIES = """
    create or replace temp table _body_copies as
    select content_hash, max(filename) as filename
    from (select content_hash, filename from _bodies union all select content_hash, filename from _live_bodies)
    where content_hash in (select content_hash from {})
    group by content_hash
    order by filename
"""


def read_bodies(catalog: Catalog, named_in: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """Each body whose content_hash is in that table or view, once. The Parquet row groups are bounded in bytes."""
    catalog.execute(COPIES.format(named_in))
    for (path,) in catalog.connection.execute("select distinct filename from _body_copies order by all").fetchall():
        wanted = catalog.db.table(f"select content_hash from _body_copies where filename = {literal(path)}")[0]
        with parquet.open_file(path) as file:
            rows = pc.index_in(wanted, file.read(["content_hash"], use_threads=False)[0].combine_chunks())
        yield from parquet.read_numbered(path, rows.to_pylist(), columns)


def pages_with_bodies(catalog: Catalog, table: str, columns: list[str]) -> Iterator[dict[str, Any]]:
    """A table's rows, each with these columns of its body, in the bodies' order. Those without one come last."""
    for batch in read_bodies(catalog, table, ["content_hash", *columns]):
        places = {content_hash: row for row, content_hash in enumerate(batch["content_hash"].to_pylist())}
        for page in catalog.rows(f"from {table} where content_hash in (select unnest(?))", [list(places)]):
            yield dict.fromkeys(columns) | page | batch.slice(places[page["content_hash"]], 1).to_pylist()[0]
    ((count,),) = catalog.execute(f"select count(*) from {table}").fetchall()
    for start in range(0, count, ROWS_AT_ONCE):  # not as one stream, since the caller may use the connection meanwhile
        some = f"rowid >= {start} and rowid < {start + ROWS_AT_ONCE}"
        for page in catalog.rows(f"from {table} where content_hash is null and {some}"):
            yield dict.fromkeys(columns) | page


def read_texts(catalog: Catalog, content_hashes: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each of these bodies' hash and text, in UTF-8."""
    catalog.connection.register("_wanted", pa.table({"content_hash": pa.array(list(content_hashes), pa.string())}))
    for rows in read_bodies(catalog, "_wanted", ["content_hash", "text"]):
        texts = rows["text"].cast(pa.binary()).to_pylist()
        yield from zip(rows["content_hash"].to_pylist(), (text or b"" for text in texts), strict=True)
