"""A lake with one finished crawl, from rows."""

from linklake.lake import parquet
from linklake.lake.crawls import CrawlRecord
from linklake.lake.layout import Lake
from linklake.lake.schema import TABLES


def write_lake(path, seeds=(), **tables):
    (path / "lake.json").write_text('{"format": 1}')
    lake = Lake(path)
    for name, rows in ({"pages": [], "urls": []} | tables).items():
        rows = parquet.from_rows(TABLES[name], [row | {"crawl_id": 1} for row in rows])
        parquet.write(lake.table_file(name, 1), TABLES[name], [rows])
    CrawlRecord(1, "crawl", list(seeds), "{}").save(lake, "finished")
    return lake
