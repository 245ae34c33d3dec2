"""A DuckDB table of URLs, each with its best path and its state.

Each change is also logged to the lake as a live part. The table can be built anew from that log, so the DuckDB file may
be lost or damaged.
"""

from collections.abc import Iterable, Iterator
from typing import cast

import pyarrow as pa
import pyarrow.compute as pc

from linklake.frontier.rules import Rules
from linklake.lake import parquet
from linklake.lake.catalog import Catalog
from linklake.lake.schema import URL_LOG, Table
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, without_www

CHUNK = 50_000
COLUMNS = ", ".join(URL_LOG.names)
PATH = (
    "url",
    "host",
    "depth",
    "hops",
    "via",
    "parent_url",
    "barred",
    "listing",
    "check_only",
)  # what Rules.check takes
# Only a request could tell these, so a change of settings does not reopen them.
FOUND_BY_REQUEST = ("robots", "robots_unreachable", "crawl_delay", "private_address", "host_down", "max_requests")


def seed_paths(seeds: Iterable[tuple[str, int]], listing: bool = False) -> pa.Table:
    """Each seed comes with its turn."""
    path = {"depth": 0, "hops": 0, "via": "seed", "listing": listing}
    path |= dict.fromkeys(("barred", "check_only", "priority"), False)
    return parquet.from_rows(URL_LOG, [path | {"url": url, "host": host_of(url), "turn": turn} for url, turn in seeds])


def file_paths(seed: str, pages: Iterable[str], sitemaps: Iterable[str]) -> pa.Table:
    """A build folder's files, as if its start page named them all."""
    paths = {url: {"depth": 1, "hops": 0, "via": "file", "listing": False} for url in pages if url != seed}
    paths |= {url: {"depth": 0, "hops": 1, "via": "sitemap_file", "listing": True} for url in sitemaps if url != seed}
    common = {"host": host_of(seed), "parent_url": seed} | dict.fromkeys(("barred", "check_only", "priority"), False)
    last = 2**19  # a link from the start page is the better path
    rows = [common | path | {"url": url, "turn": last + number} for number, (url, path) in enumerate(paths.items())]
    return parquet.from_rows(URL_LOG, rows)


class PathTable:
    def __init__(self, name: str, log: Table, catalog: Catalog, crawl_id: int, rules: Rules) -> None:
        self.name, self.log, self.crawl_id, self.rules = name, log, crawl_id, rules
        self.db, self.lake = catalog.db, catalog.lake
        self.level = 0  # the one that is being settled
        self.provisional = False
        self._changes: list[pa.Table] = []
        self._catch_up(catalog)

    def _catch_up(self, catalog: Catalog) -> None:
        """Add what the log has gained since the database's last checkpoint, which may be all of it."""
        name, log = self.name, f"_live_{self.log.name} where crawl_id = {self.crawl_id}"
        ((since,),) = self.db.rows(f"select coalesce(max(revision), 0) from kept where log = '{self.log.name}'")
        totals = f"select coalesce(max(revision), -1) + 1, count(*), count(*) filter (revision >= {since}) from {log}"
        self.revision, self.logged, self.unkept = cast(tuple[int, int, int], catalog.execute(totals).fetchone())
        catalog.execute(f"create or replace temp view _news as from {log} and revision >= {since}")
        rows = f"select {COLUMNS}, key from _latest_rows(_news)"
        if not since:
            catalog.execute(f"create or replace table {name} as {rows}")
        elif self.unkept:
            catalog.execute(f"delete from {name} where key in (select md5_number(url) from _news)")
            catalog.execute(f"insert into {name} {rows}")

    def mark_kept(self) -> None:
        """Just before a checkpoint."""
        self.db.execute(f"insert or replace into kept values ('{self.log.name}', {self.revision}, {self.logged})")
        self.unkept = 0

    def admit(self, paths: pa.Table) -> None:
        """Check URLs by their paths, and put them in the place of what was known of them."""
        if len(paths):
            self.put(pa.concat_tables(map(self._check, paths.to_batches(CHUNK))))

    def put(self, rows: pa.Table) -> None:
        self.db.register("_rows", rows)
        self.db.execute(f"""
            delete from {self.name} where key in (select md5_number(url) from _rows);
            insert into {self.name} by name select *, md5_number(url) as key from _rows
        """)
        self.db.unregister("_rows")
        self._log(rows)

    def resolve(self, outcomes: str) -> pa.Table:
        """Give pending URLs their final state. `outcomes` is SQL for rows of key, state, reason, detail and place."""
        resolved = self.db.table(f"""
            update {self.name} as known
            set state = outcome.state, reason = outcome.reason, detail = outcome.detail, place = outcome.place
            from ({outcomes}) as outcome
            where known.key = outcome.key and known.state = 'pending'
            returning {COLUMNS}
        """)
        self._log(resolved)
        return resolved

    def widen_scope(self, seeds: Iterable[str]) -> list[str]:
        """Returns those of the URLs that made a difference."""
        added = [seed for seed in seeds if self.rules.scope.add(seed)]
        if domains := {domain_of(without_www(host_of(seed))) for seed in added}:
            outside = self.db.rows(f"select distinct host from {self.name} where reason = 'scope'")
            hosts = [host for (host,) in outside if domain_of(without_www(host)) in domains]
            self.db.register("_hosts", pa.table({"host": pa.array(hosts, pa.string())}))
            self.admit(self.db.table(f"from {self.name} semi join _hosts using (host) where reason = 'scope'"))
        return added

    def check_again(self) -> Iterator[None]:
        """After a limit has changed. It yields after each chunk, which is then to be saved."""
        query = f"from {self.name} where coalesce(reason not in {FOUND_BY_REQUEST}, state = 'pending')"
        with self.db.connection.cursor() as reader:  # it sees the table as it is now
            for rows in reader.sql(query).arrow(4 * CHUNK):
                checked = self._check(rows)
                changed = pc.not_equal(rows["detail"].fill_null(""), checked["detail"].fill_null(""))
                changed = pc.or_(changed, pc.not_equal(rows["waits"].fill_null(False), checked["waits"]))
                self.put(checked.filter(changed))
                yield

    def save(self) -> None:
        """Write the changes since the last call to the log, all or none."""
        if self._changes:
            path = self.lake.live_part(self.log.name, self.crawl_id)
            parquet.write(path, self.log, self._changes, live=True)
            self.lake.manifest.update(add=[path])
            self._changes = []

    def _log(self, rows: pa.Table) -> None:
        if len(rows):
            revision = pa.repeat(self.revision, len(rows))
            self._changes.append(rows.drop_columns("revision").append_column("revision", revision))
            self.revision, self.logged, self.unkept = (
                self.revision + 1,
                self.logged + len(rows),
                self.unkept + len(rows),
            )

    def _check(self, paths: pa.RecordBatch) -> pa.Table:
        rules, columns = self.rules, {name: paths[name].to_pylist() for name in PATH}
        refusals = list(map(rules.check, *columns.values()))
        passed = zip(
            refusals, *(columns[name] for name in ("url", "host", "depth", "via", "listing", "check_only")), strict=True
        )
        new: dict[str, Iterable[object]] = {
            "crawl_id": [self.crawl_id] * len(paths),
            "revision": [0] * len(paths),
            "place": [None] * len(paths),
            "provisional": [self.provisional] * len(paths),
            "state": ["skipped" if refusal else "pending" for refusal in refusals],
            "reason": [refusal and refusal[0] for refusal in refusals],
            "detail": [refusal and refusal[1] for refusal in refusals],
            "waits": [not refusal and rules.must_wait(*path, level=self.level) for refusal, *path in passed],  # type: ignore[misc]
        }
        if rules.settings.assets or rules.settings.check_external:  # which request a URL in spite of nofollow
            new["barred"] = [barred and bool(no) for barred, no in zip(columns["barred"], refusals, strict=True)]
        if rules.priority:
            inherited = paths["priority"].to_pylist()
            new["priority"] = list(map(rules.goes_first, columns["url"], columns["hops"], inherited))
        target = parquet.arrow_schema(URL_LOG)
        return pa.table({name: new[name] if name in new else paths[name] for name in target.names}, target)
