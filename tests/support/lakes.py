"""Crawls in this process, and reads what they left."""

import contextlib

import linklake
from linklake.analysis.connection import open_catalog
from linklake.lake.layout import Lake
from support.forking import forked_workers


class Crawled:
    """A lake to crawl into and to query."""

    def __init__(self, path):
        self.path = path
        self._catalog = None

    def crawl(self, *seeds, **settings):
        urls = [getattr(seed, "url", seed) for seed in seeds]
        settings = {"lake": self.path, "delay": 0, "workers": 1, "max_depth": None} | settings
        with forked_workers():
            self.summary = linklake.crawl(urls, **settings)
        return self

    def census(self, *seeds, **settings):
        with forked_workers():
            self.summary = linklake.census(seeds, **{"lake": self.path, "delay": 0, "workers": 1} | settings)
        return self

    def sql(self, query):
        return self._ask(query)[1]

    def column(self, query):
        return [row[0] for row in self.sql(query)]

    def rows(self, query):
        columns, rows = self._ask(query)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _ask(self, query):
        """As `linklake sql` does. Making every view for each query would take minutes in all."""
        with self.unchanging():
            result = self._catalog.query(query)
            return result.columns, result.fetchall()

    @contextlib.contextmanager
    def unchanging(self):
        """Queries in this block share their views."""
        if self._catalog:
            yield
            return
        self._catalog = open_catalog(Lake(self.path))
        try:
            with self._catalog.connection:
                yield
        finally:
            self._catalog = None

    def by_url(self, table):
        return {row["url"]: row for row in self.rows(f"from {table}")}

    def states(self, site):
        """For each path of a site: `fetched`, `pending`, or the reason it was skipped."""
        found = self.sql(f"select url, coalesce(reason, state) from urls where url ^@ '{site.url}'")
        return {url.removeprefix(site.origin): state for url, state in found}

    def snapshot(self, pages="*", links="*"):
        """The latest crawl's tables, less what depends on the moment."""
        lasting = "select * exclude (crawl_id, fetched_at, elapsed_ms, not_modified, reused) from pages"
        with self.unchanging():
            return [
                self.sql(f"select {pages} from ({lasting}) order by url"),
                self.sql(f"select {links} from (select * exclude (crawl_id) from links) order by source_url, position"),
                self.sql("select * exclude (crawl_id) from urls order by url"),
                self.sql("from bodies order by content_hash"),
            ]
