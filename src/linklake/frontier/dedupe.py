"""Takes stored pages into the frontier: marks them fetched, and queues what they link to, each URL once."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from linklake.frontier.rules import MAX_HOPS
from linklake.frontier.store import Frontier, statement
from linklake.lake.catalog import literal, scan
from linklake.settings import Settings

PARTS_AT_ONCE = 50  # the cost follows the frontier's size, and the memory the parts'

Skip = tuple[str, str, str]  # url, reason, detail


class Harvest:
    """What fetchers have done since the frontier last heard: live parts of `pages`, and URLs they skipped."""

    def __init__(self, parts: Sequence[Path] = (), skips: Sequence[Skip] = ()) -> None:
        self.parts, self.skips = list(parts), list(skips)

    def __bool__(self) -> bool:
        return bool(self.parts or self.skips)


def take_in(frontier: Frontier, harvest: Harvest) -> None:
    """Taking the same harvest in twice changes nothing."""
    parts, skips = harvest.parts, harvest.skips
    if skips:
        with frontier.changing():
            columns = dict(zip(("url", "reason", "detail"), zip(*skips, strict=True), strict=True))
            frontier.db.register("skips", pa.table(columns))
            frontier.settle("select url, 'skipped' as state, reason, detail from skips")
    for start in range(0, len(parts), PARTS_AT_ONCE):
        with frontier.changing():
            widened = _take_in_pages(frontier, parts[start : start + PARTS_AT_ONCE])
        if widened:
            frontier.judge_again()


def unheard_parts(frontier: Frontier) -> list[Path]:
    """The parts that an earlier run stored but did not get to dedupe."""
    if not (parts := frontier.lake.live_parts("pages", frontier.crawl_id)):
        return []
    found = frontier.db.execute(f"""
        select distinct parse_filename(filename) from {scan(parts, options=", filename = true")}
        where md5_number(url) in (select key from frontier where state = 'pending') order by all
    """)
    return [parts[0].with_name(name) for (name,) in found.fetchall()]


def followed_kinds(settings: Settings) -> list[str]:
    return ["a", "frame", "redirect", "refresh", "sitemap", "sitemap_file", "entry"]


def _take_in_pages(frontier: Frontier, parts: Sequence[Path]) -> bool:
    """Returns whether a seed's redirect has widened the scope."""
    settings = frontier.settings
    frontier.settle(f"select url, 'fetched' as state, null as reason, null as detail from {scan(parts)}")
    found = frontier.db.sql(
        statement("found").format(
            pages=scan(parts),
            links=scan(frontier.lake.live / "links" / part.name for part in parts),
            kinds=", ".join(map(literal, followed_kinds(settings))),
            obey_nofollow=not settings.follow_nofollow,
            max_hops=MAX_HOPS,
            replaceable="'skipped', 'pending'",
        )
    ).to_arrow_table()
    depths = found["depth"].to_pylist()
    at_seeds = found.take(pa.array([row for row, depth in enumerate(depths) if not depth], pa.int64())).to_pylist()
    widened = [frontier.rules.scope.add(row["url"]) for row in at_seeds if not row["listing"]]
    frontier.admit(found)
    return any(widened)
