import argparse
from dataclasses import replace

from linklake.analysis.connection import open_catalog
from linklake.analysis.summary import Summary, summarize
from linklake.cli.output import say
from linklake.lake.catalog import Catalog
from linklake.lake.layout import Lake
from linklake.lake.lock import is_busy

EXAMPLE = "linklake status --lake data/lake"


def declare(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> None:
    catalog = open_catalog(Lake(arguments.lake))
    summaries = catalog.steadily(lambda: _summaries(catalog))
    say("\n\n".join(map(str, summaries)) or f"{catalog.lake.path} holds no crawl yet.")


def _summaries(catalog: Catalog) -> list[Summary]:
    """Of the latest crawl, of those that are unfinished, and of a failed one that came last."""
    found = catalog.execute("""
        select crawl_id from crawls
        where finished_at is null or crawl_id in ((from _latest), (select max(crawl_id) from crawls)) order by 1
    """).fetchall()
    busy = is_busy(catalog.lake)
    summaries = [summarize(catalog, crawl_id) for (crawl_id,) in found]
    return [replace(s, state="interrupted") if s.state == "running" and not busy else s for s in summaries]
