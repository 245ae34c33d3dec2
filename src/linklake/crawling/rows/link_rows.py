"""Builds a part of `links` by column. A page has a hundred links, so nothing is worked out once for each."""

import pyarrow as pa
import pyarrow.compute as pc

from linklake.lake.parquet import arrow_schema
from linklake.lake.schema import LINKS
from linklake.parse.document import Link
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, without_www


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
        sources, numbers = pa.array(self.sources, pa.string()), pa.array(self.source_numbers, pa.int32())
        columns |= {name: values.take(numbers) for name, values in _end("source", sources).items()}
        columns |= _end("target", columns["target_url"])
        columns["internal"] = pc.equal(columns.pop("source_site"), columns.pop("target_site"))
        columns["position"] = pa.array(self.positions, pa.int32())
        columns["crawl_id"] = pa.repeat(pa.scalar(self.crawl_id, pa.int32()), len(self.links))
        return pa.table(columns)


def _end(end: str, urls: pa.Array) -> dict[str, pa.Array]:
    """The URLs with their hosts, domains and sites, which are worked out once for each authority."""
    authorities = pc.list_element(pc.split_pattern(urls, "/", max_splits=3), 2).dictionary_encode()
    hosts = [host_of(f"//{authority}") for authority in authorities.dictionary.to_pylist()]
    distinct = {f"{end}_host": hosts, f"{end}_domain": list(map(domain_of, hosts))}
    distinct[f"{end}_site"] = list(map(without_www, hosts))
    named = {name: pa.array(values, pa.string()).take(authorities.indices) for name, values in distinct.items()}
    return {f"{end}_url": urls} | named
