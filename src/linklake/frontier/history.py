"""What earlier crawls in the lake know, put beside the frontier so that a crawl need not fetch it again."""

import pyarrow as pa

from linklake.frontier.request import CachedResponse, CrawlRequest
from linklake.frontier.store import Frontier
from linklake.lake.catalog import NUMBERED, scan, statement
from linklake.lake.contents import Contents


class History:
    def __init__(self, frontier: Frontier) -> None:
        self.db, lake = frontier.db, frontier.lake
        pages, bodies = map(Contents(lake).published, ("pages", "bodies"))
        # A rendered page can change though its HTML does not.
        self.validating = bool(pages and bodies) and not frontier.settings.render
        if self.validating:
            tables = {"pages": scan(pages, options=NUMBERED), "bodies": scan(bodies, options=NUMBERED)}
            query = statement("frontier/cached", **tables, max_size=frontier.settings.max_size)
            self.db.execute(f"create table cached as {query}")

    def annotate(self, requests: list[CrawlRequest]) -> list[CrawlRequest]:
        if not (self.validating and requests):
            return requests
        self.db.register("asked", pa.table({"url": [request.url for request in requests]}))
        found = self.db.execute("select url, cached.* exclude (key) from asked join cached on key = md5_number(url)")
        cached = {url: CachedResponse(*fields) for url, *fields in found.fetchall()}
        return [request._replace(cached=cached.get(request.url)) for request in requests]


def without_old_entries(frontier: Frontier, paths: pa.Table) -> pa.Table:
    """For a feed crawl. An entry that got no answer or a server's error is tried again."""
    frontier.db.register("paths", paths)
    answered = f"select url from all_pages where crawl_id < {frontier.crawl_id} and status < 500"
    frontier.catalog.provide(answered)
    return frontier.db.sql(f"from paths where via <> 'entry' or url not in ({answered})").to_arrow_table()
