"""The frontier: all that one crawl knows of its URLs, in three DuckDB tables.

`frontier` has the paths through settled pages, which are final. `ahead` has any shorter or further ones through
pages that were fetched ahead; it only decides what is requested early. `answered` has the answers that wait for
their level.
"""

import copy
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from linklake.frontier.database import FrontierDatabase
from linklake.frontier.paths import CHUNK, COLUMNS, PathTable
from linklake.frontier.rules import Rules
from linklake.lake import parquet
from linklake.lake.catalog import ALL_COLUMNS, MOST_THREADS, Catalog, scan, statement
from linklake.lake.layout import Lake
from linklake.lake.schema import AHEAD_LOG, URL_LOG
from linklake.urls.normalize import host_of


class Frontier:
    """`sitemaps_of` gives the sitemaps in an origin's robots.txt. `new_limits` are the settings that have changed."""

    def __init__(
        self,
        lake: Lake,
        crawl_id: int,
        rules: Rules,
        sitemaps_of: Callable[[str], list[str] | None],
        new_limits: Collection[str] = (),
    ) -> None:
        self.lake, self.crawl_id, self.rules, self.settings = lake, crawl_id, rules, rules.settings
        self.sitemaps_of = sitemaps_of
        if new_limits:
            # These paths are found again from the stored pages. A checked URL keeps no link that was too deep.
            logs = ["ahead", "urls"] if "max_depth" in new_limits and "canonical" in rules.followed_kinds else ["ahead"]
            lake.manifest.update(remove=[part for log in logs for part in lake.live_parts(log, crawl_id)])
        self._database = FrontierDatabase(lake, crawl_id)
        self.db = self._database.open(threads=min(MOST_THREADS, self.settings.processes))
        try:
            self._build(new_limits)
        except BaseException:
            self.close()  # or DuckDB would hand the half-made database to the task's next try
            raise

    def _build(self, new_limits: Collection[str]) -> None:
        """Fill the tables from the lake's live parts."""
        lake, crawl_id, rules = self.lake, self.crawl_id, self.rules
        self.catalog = Catalog(lake, self.db)
        self.settled = PathTable("frontier", URL_LOG, self.catalog, crawl_id, rules)
        # A redirect that is fetched ahead widens the scope at once, but may fall outside a budget later.
        self.ahead = PathTable(
            "ahead", AHEAD_LOG, self.catalog, crawl_id, replace(rules, scope=copy.deepcopy(rules.scope))
        )
        self.ahead.provisional = rules.has_budget
        max_depth = "null" if self.settings.max_depth is None else self.settings.max_depth
        self.catalog.execute(
            statement("frontier/setup", crawl_id=crawl_id, saving=bool(rules.max_good_pages), max_depth=max_depth)
        )
        self.forgotten = 0  # times that answers were dropped
        self.newly_settled = {part.name for part in lake.live_parts("pages", crawl_id)}  # parts with such pages
        self.drop_overtaken()
        self._restore_scope(bool(new_limits))

    def close(self) -> None:
        self.db.close()

    def keep(self) -> None:
        """Close it after a run that has ended well. If this fails, the next run builds it again."""
        with suppress(OSError, duckdb.Error):
            self.settled.save()
            self.ahead.save()
            self._database.keep(self.db)

    def interrupt(self) -> None:
        """End the query that another thread is running."""
        self.db.interrupt()

    def add_seeds(self, seeds: Sequence[str], listing: bool) -> None:
        path = {
            "depth": 0,
            "hops": 0,
            "via": "seed",
            "barred": False,
            "check_only": False,
            "listing": listing,
            "priority": False,
        }
        for start in range(0, len(seeds), CHUNK):
            numbered = enumerate(seeds[start : start + CHUNK], start)
            rows = [path | {"url": url, "host": host_of(url), "turn": number} for number, url in numbered]
            self.settled.admit(parquet.from_rows(URL_LOG, rows))
        self.settled.save()

    def drop_overtaken(self) -> None:
        """Drop the paths in `ahead` that are no better than the settled ones."""
        self.db.execute(statement("frontier/overtaken"))

    def rename_parts(self, names: list[str], new_name: str) -> None:
        """After these live parts were merged."""
        for table in ("answered", "good_pages"):
            self.db.execute(f"update {table} set part = ? where part in (select unnest(?))", [new_name, names])
        if self.newly_settled.intersection(names):
            self.newly_settled = self.newly_settled.difference(names) | {new_name}

    def forget_answers(self, urls: list[str]) -> None:
        for table in ("answered", "ahead"):
            self.db.execute(f"delete from {table} where url in (select unnest(?))", [urls])
        self.forgotten += 1

    def keep_unsettled(self) -> None:
        """For a crawl that is given up: make final what the lake shows of it."""
        rows = f"select {COLUMNS}, key from _paths(false) where crawl_id = {self.crawl_id}"
        self.catalog.execute(f"create or replace table frontier as {rows}; delete from ahead")
        self.db.execute("delete from answered where key in (select key from frontier where state = 'fetched')")

    def value(self, sql: str) -> Any:
        return self.db.execute(sql).fetchall()[0][0]

    def stored_count(self) -> int:
        """Pages, settled or not."""
        return int(
            self.value("select count(part) + (select count(*) from frontier where state = 'fetched') from answered")
        )

    def states(self) -> set[str]:
        """The states that occur, with each reason for a skip in place of `skipped`."""
        return self._column("select distinct coalesce(reason, state) from frontier")

    def rows(self) -> pa.RecordBatchReader:
        return self.db.sql("from frontier").to_arrow_reader(CHUNK)

    def settled_pages(self, parts: Sequence[Path]) -> str:
        """SQL for the settled pages in these live parts, with their final paths."""
        return f"({statement('frontier/settled_pages', pages=scan(parts, options=ALL_COLUMNS))})"

    def unsettled_pages(self) -> set[str]:
        return self._column("select url from answered where part is not null")

    def take_linked_hosts(self) -> dict[str, str]:
        """The hosts that settled pages link to, each with one such page. Mostly those settled since the last call."""
        parts, self.newly_settled = self.newly_settled, set()
        if not parts:
            return {}
        links = scan((self.lake.live / "links" / name for name in parts), options=ALL_COLUMNS)
        is_settled = "md5_number(source_url) in (select key from frontier where state = 'fetched')"
        return dict(
            self.db.sql(f"select target_host, min(source_url) from {links} where {is_settled} group by 1").fetchall()
        )

    def urls_in_scope(self, state: str) -> Iterator[str]:
        """In queue order, without sitemaps and feeds."""
        mine = f"from _paths(false) where crawl_id = {self.crawl_id} and state = ? and not listing"
        result = self.catalog.execute(f"select url, host {mine} order by depth, turn, url", [state])
        while rows := result.fetchmany(CHUNK):
            yield from (url for url, host in rows if self.ahead.rules.scope.covers(url, host))

    def seed_level(self) -> list[dict[str, Any]]:
        """The seeds and their redirects' targets: url, state, reason and detail."""
        return self.catalog.rows("select url, state, reason, detail from frontier where depth = 0 and not listing")

    def listings(self, pages: str) -> pa.Table:
        """`url`, `via` and `listing` of each URL that was fetched as a sitemap or feed, or is one in `pages`."""
        found = f"select url from {pages} where kind in ('sitemap', 'feed')"
        query = f"select url, via, listing from frontier where state = 'fetched' and (listing or url in ({found}))"
        return self.db.sql(query).to_arrow_table()

    def answered_sites(self) -> set[str]:
        mine = f"from _live_requests where crawl_id = {self.crawl_id} and status not in (502, 504)"
        return self._column(f"select distinct site_of(url) {mine}")

    def working_sites(self) -> set[str]:
        """Those that an earlier crawl found to work."""
        return self._column("select site from sites where start_url is not null and error is null")

    def blocked_sites(self) -> set[str]:
        return self._column("select distinct site_of(url) from frontier where reason = 'blocked'")

    def pending_sites(self) -> set[str]:
        """A pending sitemap or feed also counts for the site that named it."""
        sites = "unnest([site_of(url), if(listing, site_of(parent_url), null)])"
        return self._column(f"select distinct {sites} from frontier where state = 'pending'")

    def first_pages(self) -> set[str]:
        """Each site's shallowest fetched URL."""
        fetched = "from frontier where state = 'fetched' and not listing"
        return self._column(f"select arg_min(url, depth) {fetched} group by site_of(url)")

    def numbered_pages(self) -> list[tuple[Any, ...]]:
        """The good pages whose number is certain: url, fetched_at, live part and content_hash."""
        query = statement("frontier/numbered", dfs=self.settings.order == "dfs", limit=self.rules.max_good_pages)
        return self.db.execute(query).fetchall()

    def _column(self, sql: str) -> set[str]:
        return {value for (value,) in self.catalog.execute(sql).fetchall() if value}

    def _restore_scope(self, new_limits: bool) -> None:
        redirected = "select url from {} where depth = 0 and via = 'redirect' and not listing"
        targets = self._column(redirected.format("frontier"))
        for table in (self.settled, self.ahead):
            table.widen_scope(targets | self._column(redirected.format(table.name)))
            table.save()
        if new_limits:
            self.settled.check_again()
