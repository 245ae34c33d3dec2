"""A DuckDB table of URLs, each with its best path and its state.

Each change is also logged to the lake as a live part. The table can be built anew from that log, so the DuckDB file may
be lost or damaged.
"""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from linklake.frontier.rules import Rules
from linklake.lake import parquet
from linklake.lake.catalog import Catalog
from linklake.lake.schema import URL_LOG, Table
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of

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
FOUND_BY_REQUEST = ("robots", "robots_unreachable", "crawl_delay", "private_address", "host_down")


class PathTable:
    def __init__(self, name: str, log: Table, catalog: Catalog, crawl_id: int, rules: Rules) -> None:
        self.name, self.log, self.crawl_id, self.rules = name, log, crawl_id, rules
        self.db, self.lake = catalog.connection, catalog.lake
        self.level = 0  # the one that is being settled
        self.provisional = False
        self._changes: list[pa.Table] = []
        rows = f"select {COLUMNS}, key from _latest_rows(_live_{log.name}) where crawl_id = {crawl_id}"
        catalog.execute(f"create table if not exists {name} as {rows}")
        revisions = f"select coalesce(max(revision), -1) + 1 from _live_{log.name} where crawl_id = {crawl_id}"
        self.revision: int = catalog.execute(revisions).fetchall()[0][0]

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
        resolved = self.db.sql(f"""
            update {self.name} as known
            set state = outcome.state, reason = outcome.reason, detail = outcome.detail, place = outcome.place
            from ({outcomes}) as outcome
            where known.key = outcome.key and known.state = 'pending'
            returning {COLUMNS}
        """).to_arrow_table()
        self._log(resolved)
        return resolved

    def widen_scope(self, seeds: Iterable[str]) -> list[str]:
        """Returns those of the URLs that made a difference."""
        added = [seed for seed in seeds if self.rules.scope.add(seed)]
        if domains := {domain_of(host_of(seed)) for seed in added}:
            outside = self.db.sql(f"select distinct host from {self.name} where reason = 'scope'").fetchall()
            hosts = [host for (host,) in outside if domain_of(host) in domains]
            self.db.register("_hosts", pa.table({"host": pa.array(hosts, pa.string())}))
            self.admit(
                self.db.sql(f"from {self.name} semi join _hosts using (host) where reason = 'scope'").to_arrow_table()
            )
        return added

    def check_again(self) -> None:
        """After a limit has changed."""
        query = f"from {self.name} where coalesce(reason not in {FOUND_BY_REQUEST}, state = 'pending')"
        with self.db.cursor() as reader:  # it sees the table as it is now
            for rows in reader.sql(query).to_arrow_reader(4 * CHUNK):
                checked = self._check(rows)
                changed = pc.not_equal(rows["detail"].fill_null(""), checked["detail"].fill_null(""))
                changed = pc.or_(changed, pc.not_equal(rows["waits"].fill_null(False), checked["waits"]))
                self.put(checked.filter(changed))
                self.save()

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
            self.revision += 1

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
