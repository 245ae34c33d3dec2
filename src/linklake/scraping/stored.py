"""Runs the scraper over a crawl's stored pages, a batch for each worker, and gathers the results in DuckDB."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from linklake import __version__
from linklake.lake.bodies import pages_with_bodies
from linklake.lake.catalog import Catalog, statement
from linklake.lake.layout import new_name
from linklake.parse.files import KINDS, VAGUE_TYPES
from linklake.parse.html import UNKNOWN_TYPES
from linklake.scraping.batches import RESULTS, scrape_batch
from linklake.settings import Settings
from linklake.workers.limits import run_limited
from linklake.workers.pool import Executor, in_background

BATCH_PAGES, BATCH_BYTES = 50, 2_000_000
CRAWLS_OWN = (
    "store",
    "traps",
    "drop_param",
    "keep_param",
    "user_agent",
)  # the settings that decide how its pages are read


def scrape_stored(
    catalog: Catalog,
    crawl_id: int,
    settings: Settings,
    parsers: Executor,
    scratch: Path,
    count: Callable[[int, int], None],
) -> None:
    """Fill the tables that RESULTS names. `count` is told how many pages are done, and of how many."""
    ((stored,),) = catalog.execute(f"select settings from crawls where crawl_id = {crawl_id}").fetchall()
    settings = settings.model_copy(update={name: v for name, v in json.loads(stored).items() if name in CRAWLS_OWN})
    for name, schema in RESULTS.items():
        catalog.connection.register("_batch", schema.empty_table())
        catalog.connection.execute(f"create or replace table {name} as from _batch")
    blanks = {
        "crawl_id": crawl_id,
        "content": settings.content,
        "file_types": [*KINDS, *VAGUE_TYPES, *UNKNOWN_TYPES],
        "version": __version__,
        "every_page": bool(settings.select or settings.extractor or settings.census),
    }
    ((total,),) = catalog.execute(
        f"create or replace table _wanted as {statement('scraping/wanted', **blanks)}"
    ).fetchall()

    def run(pages: list[dict[str, Any]]) -> dict[str, pa.Table]:
        return run_limited(parsers, partial(scrape_batch, pages, crawl_id, settings), scratch / f"{new_name()}.at")

    count(done := 0, total)
    pages = pages_with_bodies(catalog, "_wanted", ["body", "text", "rendered"])
    for results in _in_parallel(run, _batches(pages, 1 + total // (4 * parsers.size)), 2 * parsers.size):
        for name, rows in results.items():
            catalog.connection.register("_batch", rows)
            catalog.connection.execute(f"insert into {name} from _batch")
        count(done := done + len(results["_new_pages"]), total)


def _batches(pages: Iterable[dict[str, Any]], most_pages: int) -> Iterator[list[dict[str, Any]]]:
    batch, size = [], 0
    for page in pages:
        batch.append(page)
        if (size := size + len(page["body"] or b"")) >= BATCH_BYTES or len(batch) >= min(BATCH_PAGES, most_pages):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_parallel(run: Callable[[Any], Any], batches: Iterable[object], at_once: int) -> Iterator[Any]:
    jobs: deque[Future[Any]] = deque()
    for batch in batches:
        jobs.append(in_background(run, batch))
        if len(jobs) >= at_once:
            yield jobs.popleft().result()
    while jobs:
        yield jobs.popleft().result()
