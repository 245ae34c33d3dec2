"""Adds stored pages to the frontier: marks them fetched, and queues what they link to, each URL once."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from linklake.frontier.history import without_old_entries
from linklake.frontier.rules import MAX_HOPS
from linklake.frontier.store import GOOD_PAGES, Frontier
from linklake.lake import parquet
from linklake.lake.catalog import NUMBERED, literal, scan, statement
from linklake.lake.compaction import groups_of
from linklake.lake.schema import LINKS
from linklake.urls.normalize import host_of, origin_of

BYTES_AT_ONCE = 20_000_000  # of parts of `links`. The time follows the frontier's size, and the memory the parts'.

Skip = tuple[str, str, str]  # url, reason, detail


class FetchResults:
    """What fetchers have done since the last dedupe: live parts of `pages`, and URLs they skipped."""

    def __init__(self, parts: Sequence[Path] = (), skips: Sequence[Skip] = ()) -> None:
        self.parts, self.skips = list(parts), list(skips)

    def __bool__(self) -> bool:
        return bool(self.parts or self.skips)


def add_results(frontier: Frontier, results: FetchResults) -> None:
    """Adding the same results twice changes nothing."""
    parts, skips = results.parts, results.skips
    if skips:
        with frontier.changing():
            columns = dict(zip(("url", "reason", "detail"), zip(*skips, strict=True), strict=True))
            frontier.db.register("skips", pa.table(columns))
            frontier.resolve("select url, 'skipped' as state, reason, detail from skips")
    for links in groups_of((frontier.lake.live / "links" / part.name for part in parts), BYTES_AT_ONCE):
        with frontier.changing():
            widened = _add_pages(frontier, [parts[0].with_name(part.name) for part in links])
        if widened:
            frontier.check_again(scope_only=True)


def unprocessed_parts(frontier: Frontier) -> list[Path]:
    """The parts that an earlier run stored but did not get to dedupe."""
    if not (parts := frontier.lake.live_parts("pages", frontier.crawl_id)):
        return []
    found = frontier.db.execute(f"""
        select distinct parse_filename(filename) from {scan(parts, options=", filename = true")}
        where md5_number(url) in (select key from frontier where state = 'pending') order by all
    """)
    return [parts[0].with_name(name) for (name,) in found.fetchall()]


def _add_pages(frontier: Frontier, parts: Sequence[Path]) -> bool:
    """Returns whether a seed's redirect has widened the scope."""
    settings = frontier.settings
    frontier.resolve(f"select url, 'fetched' as state, null as reason, null as detail from {scan(parts)}")
    if frontier.rules.max_good_pages:
        good = GOOD_PAGES.format(scan(parts, options=NUMBERED), frontier.crawl_id)
        frontier.db.execute(f"insert into good_pages {good} and url not in (select url from good_pages)")
    links = scan(frontier.lake.live / "links" / part.name for part in parts)
    if "sitemap_file" in (kinds := frontier.rules.followed_kinds):
        frontier.db.register("sitemaps", _sitemaps(frontier, parts))
        links = f"(from {links} union all by name from sitemaps)"
    query = statement(
        "frontier/found",
        pages=scan(parts),
        links=links,
        kinds=", ".join(map(literal, kinds)),
        obey_nofollow=not settings.follow_nofollow,
        max_hops=MAX_HOPS,
        replaceable="'skipped'" if settings.order == "dfs" else "'skipped', 'pending'",
    )
    found = frontier.db.sql(query).to_arrow_table()
    if frontier.rules.new_entries_only:
        found = without_old_entries(frontier, found)
    depths = found["depth"].to_pylist()
    at_seeds = found.take(pa.array([row for row, depth in enumerate(depths) if not depth], pa.int64())).to_pylist()
    widened = [frontier.rules.scope.add(row["url"]) for row in at_seeds if not row["listing"]]
    frontier.admit(found)
    return any(widened)


def _sitemaps(frontier: Frontier, parts: Sequence[Path]) -> pa.Table:
    """Each site's sitemaps, as if its first page among these linked to them."""
    firsts = frontier.catalog.execute(f"""
        select arg_min(url, (pages.depth, pages.hops, place, url))
        from {scan(parts)} as pages join frontier using (url)
        where status is not null and redirect_url is null and not listing
        group by site_of(url)
    """)
    rows = []
    for (url,) in firsts.fetchall():
        named = frontier.sitemaps_of(origin_of(url))
        if named is not None and frontier.rules.scope.covers(url, host_of(url)):
            link = {"source_url": url, "kind": "sitemap_file", "position": 0, "nofollow": False}
            targets = named or [origin_of(url) + "/sitemap.xml"]
            rows += [link | {"target_url": target, "target_host": host_of(target)} for target in targets]
    return parquet.from_rows(LINKS, rows)
