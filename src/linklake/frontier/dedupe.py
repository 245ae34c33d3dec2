"""Adds answers to the frontier, and queues what their pages link to, each URL once."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from linklake.frontier.history import without_old_entries
from linklake.frontier.logouts import LOGOUT_TEXT
from linklake.frontier.paths import CHUNK, PathTable, seed_paths
from linklake.frontier.planning import Planner
from linklake.frontier.rules import CHECKED_KINDS, MAX_HOPS
from linklake.frontier.unfit import discard_unfit
from linklake.lake import parquet
from linklake.lake.catalog import ALL_COLUMNS, NUMBERED, literal, scan, statement
from linklake.lake.publishing import groups_of
from linklake.lake.schema import LINKS
from linklake.urls.normalize import host_of, origin_of

BYTES_AT_ONCE = 20_000_000  # of parts of `links`. The time follows the frontier's size, and the memory the parts'.
SHORTENED = "select count(part) from answered semi join (from ahead where state = 'pending') using (key)"
LOGS_OUT = f"kind = 'a' and regexp_full_match(coalesce(text, ''), {literal(LOGOUT_TEXT)})"
NO_PAGES = "(select '' as url, 0 as status where false)"
FIRST_GUESSED_PLACE = 2**36  # after any real one


class Deduper:
    def __init__(self, planner: Planner) -> None:
        self.planner, self.frontier, self.db = planner, planner.frontier, planner.db
        self.new_seeds: list[str] = []  # the fallbacks and the targets of seeds' redirects that have widened the scope
        self._guessed_places = itertools.count(FIRST_GUESSED_PLACE)

    def settle(self) -> bool:
        """Make some of the due URLs' answers final, with the paths that their links give. Returns whether more wait."""
        due = f"(select key, level_turn_of(turn, priority) as level_turn {self.planner.due_rows})"
        found = self.db.rows(statement("frontier/due_answers", due_rows=self.planner.due_rows))
        if not (names := [name for name, _ in found]):
            return False
        if any(discard_unfit(self.frontier, name, differing) for name, differing in found if differing):
            return True
        parts, *more = self._groups(names) or [[]]
        chosen = ", ".join(literal(part.name) for part in parts)
        resolved = self.frontier.settled.resolve(f"""
            select key, if(part is null, 'skipped', 'fetched') as state, reason, detail,
                if(part is null, null, place) as place
            from answered join {due} using (key) join places using (level_turn)
            where part is null or part in (select unnest([{chosen}]::varchar[]))
        """)
        self.db.register("_sources", resolved)
        self.db.execute("delete from answered where key in (select md5_number(url) from _sources)")
        if self.planner.depth == 0:
            self._add_fallbacks(parts)
        if parts:
            self._follow_links(self.frontier.settled, resolved.filter(pc.field("state") == "fetched"), parts)
            self._note_good_pages(parts)
            self.frontier.newly_settled.update(part.name for part in parts)
        self.frontier.drop_overtaken()
        self.frontier.save()
        return bool(more)

    def look_ahead(self) -> bool:
        """Follow the links of some pages whose level is yet to settle. Returns whether more may wait."""
        if self.planner.dfs or not self.frontier.value("select count(part) from answered"):
            return False
        pages = self.db.table(statement("frontier/unexpanded", limit=CHUNK))
        if not len(pages):
            return False
        parts, *more = self._groups(pages["part"].unique().to_pylist())
        more_pages = bool(more) or len(pages) == CHUNK
        pages = pages.filter(pc.field("part").isin([part.name for part in parts])).drop_columns("part")
        ahead = self.frontier.ahead
        ahead.put(_with(pages, state=["fetched"] * len(pages), provisional=[ahead.provisional] * len(pages)))
        # The order in which pages come back is a fair guess at their places.
        self._follow_links(ahead, _with(pages, place=list(itertools.islice(self._guessed_places, len(pages)))), parts)
        ahead.save()
        return more_pages or bool(self.frontier.value(SHORTENED))

    def _add_fallbacks(self, parts: Sequence[Path]) -> None:
        if tries := self.frontier.fallbacks.next_tries(self._pages(parts) if parts else NO_PAGES):
            self._widen_scope(self.frontier.settled, [url for url, _ in tries])
            self.frontier.settled.admit(seed_paths(tries))

    def _widen_scope(self, table: PathTable, seeds: list[str]) -> None:
        self.new_seeds += self.frontier.ahead.widen_scope(seeds)
        table.widen_scope(seeds)

    def _groups(self, names: Iterable[str | None]) -> list[list[Path]]:
        folder = self.frontier.lake.live / "links"
        return list(groups_of((folder / name for name in sorted(filter(None, names))), BYTES_AT_ONCE))

    def _follow_links(self, table: PathTable, sources: pa.Table, parts: Sequence[Path]) -> None:
        frontier, links = self.frontier, scan(parts, options=ALL_COLUMNS)
        self.db.register("_sources", sources)
        if "sitemap_file" in (kinds := frontier.rules.followed_kinds):
            self.db.register("_sitemaps", self._sitemap_links(table, parts))
            links = f"(from {links} union all by name from _sitemaps)"
        replaceable = "'skipped'" if self.planner.dfs else "'skipped', 'pending'"
        comparison = "frontier/better_settled" if table is frontier.settled else "frontier/better_ahead"
        query = statement(
            "frontier/found",
            links=links,
            kinds=", ".join(map(literal, kinds)),
            obey_nofollow=not frontier.settings.follow_nofollow,
            max_hops=MAX_HOPS,
            checked_kinds=CHECKED_KINDS,
            logs_out=LOGS_OUT if frontier.rules.logged_in else "false",
            is_better=statement(comparison, replaceable=replaceable),
        )
        found = self.db.table(query)
        if frontier.rules.new_entries_only:
            found = without_old_entries(frontier, found)
        seeds = found.filter((pc.field("depth") == 0) & ~pc.field("listing") & ~pc.field("check_only"))
        self._widen_scope(table, seeds["url"].to_pylist())
        table.admit(found)

    def _sitemap_links(self, table: PathTable, parts: Sequence[Path]) -> pa.Table:
        """Each site's sitemaps, as if its first page among the sources linked to them."""
        firsts = self.frontier.catalog.execute(f"""
            select arg_min(url, (depth, hops, place, url))
            from _sources join (select url, status, redirect_url from {self._pages(parts)}) using (url)
            where status is not null and redirect_url is null and not listing
            group by site_of(url)
        """)
        rows = []
        for (url,) in firsts.fetchall():
            named = self.frontier.sitemaps_of(origin_of(url))
            if named is not None and table.rules.scope.covers(url, host_of(url)):
                link = {"source_url": url, "kind": "sitemap_file", "position": 0, "nofollow": False}
                targets = named or [origin_of(url) + "/sitemap.xml"]
                rows += [link | {"target_url": target, "target_host": host_of(target)} for target in targets]
        return parquet.from_rows(LINKS, rows)

    def _note_good_pages(self, parts: Sequence[Path]) -> None:
        if self.frontier.rules.max_good_pages:
            self.db.execute(f"""
                insert into good_pages
                select url, _sources.place, fetched_at, content_hash, parse_filename(filename)
                from {self._pages(parts)} join _sources using (url)
                where kind = 'html' and status = 200 and not truncated
            """)

    def _pages(self, parts: Sequence[Path]) -> str:
        folder = self.frontier.lake.live / "pages"
        return scan((folder / part.name for part in parts), options=ALL_COLUMNS + NUMBERED)


def _with(rows: pa.Table, **columns: list[object]) -> pa.Table:
    for name, values in columns.items():
        field = rows.schema.field(name)
        rows = rows.set_column(rows.schema.get_field_index(name), field, pa.array(values, field.type))
    return rows
