"""Builds a part of `links` by column. A page has a hundred links, so nothing is worked out once for each."""

import pyarrow as pa
import pyarrow.compute as pc

from linklake.lake.parquet import arrow_schema
from linklake.lake.schema import LINKS
from linklake.parse.document import Link
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of


class LinkRows:
    def __init__(self, crawl_id: int) -> None:
        self.crawl_id = crawl_id
        self.links: list[Link] = []
        self.sources: list[str] = []
        self.source_numbers: list[int] = []
        self.positions: list[int] = []

    def add(self, source_url: str, links: list[Link]) -> None:
        self.links += links
        self.source_numbers += [len(self.sources)] * len(links)
        self.positions += range(len(links))
        self.sources.append(source_url)

    def to_arrow(self) -> pa.Table:
        schema = arrow_schema(LINKS)
        if not self.links:
            return schema.empty_table()
        values = zip(Link._fields, zip(*self.links, strict=True), strict=True)
        columns = {name: pa.array(column, schema.field(name).type) for name, column in values}
        targets = columns["target_url"].dictionary_encode()
        columns |= _end("source", self.sources, pa.array(self.source_numbers, pa.int32()))
        columns |= _end("target", targets.dictionary.to_pylist(), targets.indices)
        columns["internal"] = pc.equal(columns["source_host"], columns["target_host"])
        columns["position"] = pa.array(self.positions, pa.int32())
        columns["crawl_id"] = pa.repeat(pa.scalar(self.crawl_id, pa.int32()), len(self.links))
        return pa.table(columns)


def _end(end: str, urls: list[str], numbers: pa.Array) -> dict[str, pa.Array]:
    hosts = list(map(host_of, urls))
    distinct = {"url": urls, "host": hosts, "domain": list(map(domain_of, hosts))}
    return {f"{end}_{name}": pa.array(values, pa.string()).take(numbers) for name, values in distinct.items()}
