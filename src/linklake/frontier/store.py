"""The frontier: all that one crawl knows of its URLs, in three DuckDB tables.

`frontier` has the paths through settled pages, which are final. `ahead` has any shorter or further ones through
pages that were fetched ahead; it only decides what is requested early. `answered` has the answers that wait for
their level.
"""

import copy
import itertools
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from linklake.frontier.database import FrontierDatabase
from linklake.frontier.fallbacks import Fallbacks
from linklake.frontier.paths import CHUNK, COLUMNS, PathTable, seed_paths
from linklake.frontier.request import Answer, GoodPage
from linklake.frontier.rules import Rules
from linklake.lake.catalog import ALL_COLUMNS, MOST_THREADS, Catalog, scan, statement
from linklake.lake.layout import Lake
from linklake.lake.memory import Database
from linklake.lake.schema import AHEAD_LOG, URL_LOG
from linklake.urls.normalize import host_of

CHECKPOINT_ROWS = 50_000
ANSWERS = pa.schema(dict.fromkeys(Answer._fields, pa.string()) | {"hops": pa.int32(), "listing": pa.bool_()})


class Frontier:
    """`sitemaps` has those in each origin's robots.txt. `new_limits` are the settings that have changed."""

    def __init__(
        self,
        lake: Lake,
        crawl_id: int,
        rules: Rules,
        sitemaps: dict[str, list[str]],
        new_limits: Collection[str] = (),
    ) -> None:
        self.lake, self.crawl_id, self.rules, self.settings = lake, crawl_id, rules, rules.settings
        self.sitemaps = sitemaps
        if new_limits:
            # These paths are found again from the stored pages. A checked URL keeps no link that was too deep.
            logs = ["ahead", "urls"] if "max_depth" in new_limits and "canonical" in rules.followed_kinds else ["ahead"]
            lake.manifest.update(remove=[part for log in logs for part in lake.live_parts(log, crawl_id)])
        self._database = FrontierDatabase(lake, crawl_id)
        self.connection = self._database.open(threads=min(MOST_THREADS, self.settings.processes))
        self.db = Database(self.connection)
        try:
            self._build(new_limits)
        except BaseException:
            self.close()  # or DuckDB would hand the half-made database to the task's next try
            raise

    def _build(self, new_limits: Collection[str]) -> None:
        """Fill the tables from the lake's live parts."""
        lake, crawl_id, rules = self.lake, self.crawl_id, self.rules
        self.catalog = Catalog(lake, self.connection)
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
        self.parts = {part.name for part in lake.live_parts("pages", crawl_id)}  # those whose pages it has recorded
        self.newly_settled = set(self.parts)  # parts with such pages
        self.stored: int = self.value(  # pages, settled or not
            "select count(part) + (select count(*) from frontier where state = 'fetched') from answered"
        )
        self.fallbacks = Fallbacks(self.catalog, crawl_id)
        self.drop_overtaken()
        self._restore_scope()
        for _ in self.settled.check_again() if new_limits else ():
            self.save()
        self.save()

    def close(self) -> None:
        self.connection.close()

    def save(self) -> None:
        """Log the changes. Once there are many, also make the database one that the next run can start from."""
        self.settled.save()
        self.ahead.save()
        if self.settled.unkept + self.ahead.unkept > CHECKPOINT_ROWS:
            self.checkpoint()

    def checkpoint(self) -> None:
        for table in (self.settled, self.ahead):
            table.save()
            table.mark_kept()
        self._database.checkpoint(self.db)

    def interrupt(self) -> None:
        """End the query that another thread is running."""
        self.connection.interrupt()

    def add_seeds(self, seeds: Sequence[str], listing: bool) -> None:
        for start in range(0, len(seeds), CHUNK):
            self.settled.admit(seed_paths(zip(seeds[start : start + CHUNK], itertools.count(start)), listing))
        self.save()

    def record(self, answers: Sequence[Answer], parts: Iterable[str]) -> None:
        self.parts.update(parts)
        self.stored += sum(bool(answer.part) for answer in answers)
        if answers:
            self.db.register("_answers", pa.Table.from_pylist([answer._asdict() for answer in answers], ANSWERS))
            self.db.execute("insert into answered by name select *, md5_number(url) as key from _answers")

    def sitemaps_of(self, origin: str) -> list[str] | None:
        """None if its robots.txt has not been read."""
        named = self.sitemaps.get(origin)
        return named and [url for url in named if url != f"{origin}/robots.txt"]

    def drop_overtaken(self) -> None:
        """Drop the paths in `ahead` that are no better than the settled ones."""
        self.db.execute(statement("frontier/overtaken"))

    def rename_parts(self, names: list[str], new_name: str) -> None:
        """After these live parts were merged."""
        for table in ("answered", "good_pages"):
            self.db.execute(f"update {table} set part = ? where part in (select unnest(?))", [new_name, names])
        self.parts = self.parts.difference(names) | {new_name}
        if self.newly_settled.intersection(names):
            self.newly_settled = self.newly_settled.difference(names) | {new_name}

    def forget_answers(self, urls: list[str]) -> None:
        for table in ("answered", "ahead"):
            self.db.execute(f"delete from {table} where url in (select unnest(?))", [urls])
        self.forgotten, self.stored = self.forgotten + 1, self.stored - len(urls)

    def keep_unsettled(self) -> None:
        """For a crawl that is given up: make final what the lake shows of it."""
        rows = f"select {COLUMNS}, key from _paths(false) where crawl_id = {self.crawl_id}"
        self.catalog.execute(f"create or replace table frontier as {rows}; delete from ahead")
        self.db.execute("delete from answered where key in (select key from frontier where state = 'fetched')")

    def value(self, sql: str) -> Any:
        return self.db.rows(sql)[0][0]

    def states(self) -> set[str]:
        """The states that occur, with each reason for a skip in place of `skipped`."""
        return self._column("select distinct coalesce(reason, state) from frontier")

    def rows(self) -> pa.RecordBatchReader:
        return self.connection.sql("from frontier").arrow(CHUNK)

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
        return dict(self.db.rows(f"select target_host, min(source_url) from {links} where {is_settled} group by 1"))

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
        return self.db.table(query)

    def answered_sites(self) -> set[str]:
        mine = f"from _live_requests where crawl_id = {self.crawl_id} and status not in (502, 503, 504)"
        return self._column(f"select distinct site_of(url) {mine}")

    def asked_for_404(self) -> set[str]:
        mine = f"from _live_pages where crawl_id = {self.crawl_id} and missing_page is not null"
        return self._column(f"select distinct site_of(url) {mine}")

    def requests_by_host(self) -> dict[str, int]:
        query = f"select host, count(*) from _live_requests where crawl_id = {self.crawl_id} group by host"
        return dict(self.catalog.execute(query).fetchall())

    def site_files(self) -> dict[str, tuple[str, ...]]:
        """By origin, the names of those that this crawl has asked for."""
        query = f"select site, list(name) from _live_site_files where crawl_id = {self.crawl_id} group by site"
        return {site: tuple(map(sys.intern, names)) for site, names in self.catalog.execute(query).fetchall()}

    def good_pages(self, count: int) -> list[GoodPage]:
        """A few of each site's that this crawl has stored."""
        good = f"crawl_id = {self.crawl_id} and status = 200 and kind = 'html' and error is null"
        return self.sample(f"(select *, 0 as children from _live_pages where {good})", count)

    def sample(self, pages: str, count: int) -> list[GoodPage]:
        """So many of each site's."""
        found = self.catalog.execute(statement("frontier/sample", pages=pages, count=count))
        return [GoodPage(*page) for (page,) in found.fetchall()]

    def working_sites(self) -> set[str]:
        """Those that an earlier crawl found to work."""
        return self._column("select site from sites where start_url is not null and error is null")

    def blocked_sites(self) -> set[str]:
        return self._column("select distinct site_of(url) from frontier where reason = 'blocked'")

    def pending_sites(self) -> set[str]:
        """A pending sitemap or feed also counts for the site that named it."""
        sites = "unnest([site_of(url), if(listing, site_of(parent_url), null)])"
        return self._column(f"select distinct {sites} from frontier where state = 'pending'")

    def first_seeds(self) -> set[str]:
        """Each origin's first in queue order."""
        seeds = "from frontier where via = 'seed' and state <> 'skipped' and not listing"
        return self._column(f"select arg_min(url, level_turn_of(turn, priority)) {seeds} group by site_of(url)")

    def first_pages(self) -> set[str]:
        """Each site's shallowest fetched URL."""
        fetched = "from frontier where state = 'fetched' and not listing"
        return self._column(f"select arg_min(url, depth) {fetched} group by site_of(url)")

    def numbered_pages(self) -> list[tuple[Any, ...]]:
        """The good pages whose number is certain: url, fetched_at, live part and content_hash."""
        query = statement("frontier/numbered", dfs=self.settings.order == "dfs", limit=self.rules.max_good_pages)
        return self.db.rows(query)

    def _column(self, sql: str) -> set[str]:
        return {value for (value,) in self.catalog.execute(sql).fetchall() if value}

    def _restore_scope(self) -> None:
        """Along the redirects of the seeds that it still has: a site may have left a monitor's list."""
        redirects = "select url, parent_url, hops from {} where depth = 0 and via = 'redirect' and not listing"
        for table in (self.settled, self.ahead):
            found = self.db.rows(f"{redirects.format('frontier')} union {redirects.format(table.name)} order by hops")
            scope = table.rules.scope
            table.widen_scope(url for url, source, _ in found if scope.covers(source, host_of(source)))
