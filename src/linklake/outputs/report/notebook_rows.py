"""A query's rows for a notebook, and where to cut a ranking of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import Any

import pyarrow as pa

from linklake.lake.catalog import Connection
from linklake.outputs.report.columns import Rows

Row = Mapping[str, Any]
ROWS_AT_ONCE = 1000


class ArrowRows(Sequence[Row]):
    """Only the rows that are read become dicts, so a query needs no limit, and a chart can say how many there are."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        return self.table.slice(range(len(self))[index], 1).to_pylist()[0]

    def __iter__(self) -> Iterator[Row]:
        for batch in self.table.to_batches(ROWS_AT_ONCE):
            yield from batch.to_pylist()

    def __repr__(self) -> str:
        return repr(list(self))


def rows(lake: Connection, query: str) -> Rows:
    """The query's rows, each a dict."""
    return ArrowRows(lake.sql(query).to_arrow_table())


def cut(ranking: Rows, top: int, key: Callable[[Row], object]) -> tuple[list[Row], int]:
    """The first rows, but for a tie that goes on beyond them, and how many rows that tie has."""
    first = list(ranking[:top])
    if len(ranking) <= top or key(first[-1]) != (tied := key(ranking[top])):
        return first, 0
    while first and key(first[-1]) == tied:
        first.pop()
    return first, sum(1 for _ in takewhile(lambda row: key(row) == tied, islice(ranking, len(first), None)))
