"""The frontier: every URL of one crawl with its best path and its state, in DuckDB.

Each change is also logged to the lake as a live part of `urls`. The DuckDB file is built anew from that log
whenever a run starts, so it may be lost or damaged at no cost.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from linklake.frontier.rules import Rules
from linklake.lake import parquet
from linklake.lake.catalog import MOST_THREADS, Catalog, open_database, statement
from linklake.lake.layout import Lake
from linklake.lake.schema import URL_LOG
from linklake.urls.normalize import host_of

CHUNK = 50_000
COLUMNS = ", ".join(URL_LOG.names)
PATH = ("url", "host", "depth", "hops", "via", "parent_url", "barred", "listing")  # what Rules.check takes
# Only a request could tell these, so a change of settings does not reopen them.
FOUND_BY_REQUEST = ("robots", "robots_unreachable", "crawl_delay", "private_address", "host_down")
GOOD_PAGES = """
    select url, place, fetched_at, content_hash, parse_filename(filename) as part from {}
    where crawl_id = {} and kind = 'html' and status = 200 and not truncated
"""


class Frontier:
    def __init__(self, lake: Lake, crawl_id: int, rules: Rules, sitemaps_of: Callable[[str], list[str] | None]) -> None:
        self.sitemaps_of = sitemaps_of
        self.lake, self.crawl_id, self.rules, self.settings = lake, crawl_id, rules, rules.settings
        folder = lake.work_folder(crawl_id) / "frontier"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        threads = min(MOST_THREADS, self.settings.processes)
        self.db = open_database(folder / "frontier.duckdb", folder / "spill", memory_limit="200MB", threads=threads)
        self.db.execute("set fsync_mode = 'none'; pragma disable_checkpoint_on_shutdown")
        self.db.execute("set enable_external_file_cache = false")
        self.catalog = Catalog(lake, self.db)
        self.catalog.execute(
            f"create table frontier as select {COLUMNS}, key from _frontier where crawl_id = {crawl_id}"
        )
        if rules.max_good_pages:
            self.catalog.execute(f"create table good_pages as {GOOD_PAGES.format('_pages', crawl_id)} and live")
        self.revision = len(lake.live_parts("urls", crawl_id))
        self._changes: list[pa.Table] = []
        redirected = "select url from frontier where depth = 0 and via = 'redirect' and not listing"
        for (url,) in self.db.execute(redirected).fetchall():
            rules.scope.add(url)

    def close(self) -> None:
        self.db.close()

    def value(self, sql: str) -> Any:
        return self.db.execute(sql).fetchall()[0][0]

    def counts(self) -> tuple[int, int]:
        """How many URLs are fetched, and how many pending."""
        query = "select count(*) filter (state = 'fetched'), count(*) filter (state = 'pending') from frontier"
        fetched, pending = self.db.execute(query).fetchall()[0]
        return fetched, pending

    def states(self) -> set[str]:
        """The states that occur, with each reason for a skip in place of `skipped`."""
        return {state for (state,) in self.db.sql("select distinct coalesce(reason, state) from frontier").fetchall()}

    def is_past_seeds(self) -> bool:
        return bool(self.value("select count(*) from frontier where state = 'fetched' and depth > 0"))

    def rows(self) -> pa.RecordBatchReader:
        return self.db.sql("from frontier").to_arrow_reader(CHUNK)

    def urls_in_scope(self, state: str) -> Iterator[str]:
        """In queue order, without sitemaps and feeds."""
        query = "select url, host from frontier where state = ? and not listing order by depth, turn, url"
        result = self.db.execute(query, [state])
        while rows := result.fetchmany(CHUNK):
            yield from (url for url, host in rows if self.rules.scope.covers(url, host))

    def seed_level(self) -> list[dict[str, Any]]:
        """The seeds and their redirects' targets: url, state, reason and detail."""
        return self.catalog.rows("select url, state, reason, detail from frontier where depth = 0 and not listing")

    def listings(self, pages: str) -> pa.Table:
        """`url`, `via` and `listing` of each URL that was fetched as a sitemap or feed, or is one in `pages`."""
        found = f"select url from {pages} where kind in ('sitemap', 'feed')"
        query = f"select url, via, listing from frontier where state = 'fetched' and (listing or url in ({found}))"
        return self.db.sql(query).to_arrow_table()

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

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make changes that reach both the table and the log, or neither."""
        self.db.begin()
        try:
            yield
            if any(map(len, self._changes)):
                path = self.lake.live_part("urls", self.crawl_id, f"{self.revision:08}")
                parquet.write(path, URL_LOG, map(self._revised, self._changes), live=True)
                self.revision += 1
        except Exception:
            self.db.rollback()
            raise
        finally:
            self._changes = []
        self.db.commit()

    def add_seeds(self, seeds: Sequence[str], listing: bool) -> None:
        path = {"depth": 0, "hops": 0, "via": "seed", "barred": False, "listing": listing, "priority": False}
        rows = [path | {"url": url, "host": host_of(url), "turn": turn} for turn, url in enumerate(seeds)]
        self.admit(parquet.from_rows(URL_LOG, rows))

    def admit(self, paths: pa.Table) -> None:
        """Check URLs by their paths, and put them in the place of what was known of them."""
        if not len(paths):
            return
        checked = pa.concat_tables(map(self._check, paths.to_batches(CHUNK)))
        self.db.register("checked", checked)
        self.db.execute("delete from frontier where key in (select md5_number(url) from checked)")
        self.db.execute("insert into frontier by name select *, md5_number(url) as key from checked")
        self.db.unregister("checked")
        self._changes.append(checked)

    def resolve(self, outcomes: str) -> pa.Table:
        """Give pending URLs their final state. `outcomes` is SQL for rows of url, state, reason and detail."""
        resolved = self.db.sql(f"""
            update frontier set state = outcome.state, reason = outcome.reason, detail = outcome.detail
            from ({outcomes}) as outcome
            where frontier.key = md5_number(outcome.url) and frontier.state = 'pending'
            returning {COLUMNS}
        """).to_arrow_table()
        self._changes.append(resolved)
        return resolved

    def check_again(self, scope_only: bool = False) -> None:
        """After the scope or a limit has changed."""
        open_rows = (
            "reason = 'scope'" if scope_only else f"coalesce(reason not in {FOUND_BY_REQUEST}, state = 'pending')"
        )
        with self.db.cursor() as reader:  # it sees the table as it is now
            for rows in reader.sql(f"from frontier where {open_rows}").to_arrow_reader(4 * CHUNK):
                before, after = rows["detail"].fill_null(""), self._check(rows)["detail"].fill_null("")
                with self.changing():
                    self.admit(pa.table(rows).filter(pc.not_equal(before, after)))

    def _check(self, paths: pa.RecordBatch) -> pa.Table:
        columns = {name: paths[name].to_pylist() for name in PATH}
        refusals = list(map(self.rules.check, *columns.values()))
        new: dict[str, Iterable[object]] = {
            "crawl_id": [self.crawl_id] * len(paths),
            "revision": [0] * len(paths),
            "state": ["skipped" if refusal else "pending" for refusal in refusals],
            "reason": [refusal and refusal[0] for refusal in refusals],
            "detail": [refusal and refusal[1] for refusal in refusals],
        }
        if self.settings.assets or self.settings.check_external:  # which request a URL in spite of nofollow
            new["barred"] = [barred and bool(no) for barred, no in zip(columns["barred"], refusals, strict=True)]
        if self.rules.priority:
            inherited = paths["priority"].to_pylist()
            new["priority"] = list(map(self.rules.goes_first, columns["url"], columns["hops"], inherited))
        target = parquet.arrow_schema(URL_LOG)
        return pa.table({name: new[name] if name in new else paths[name] for name in target.names}, target)

    def _revised(self, rows: pa.Table) -> pa.Table:
        return rows.drop_columns("revision").append_column("revision", pa.repeat(self.revision, len(rows)))
