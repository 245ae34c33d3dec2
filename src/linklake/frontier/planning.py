"""Chooses the URLs of the next round: in queue order, within the budgets."""

from typing import Any

from linklake.frontier.request import CrawlRequest
from linklake.frontier.rules import MAX_HOPS
from linklake.frontier.store import Frontier
from linklake.lake.catalog import statement

ROUND = 50_000  # URLs. A larger level takes several rounds, with an even share for each host.
NO_LIMIT = 10**15
MOST_AT_HOST = 999_999  # what DuckDB's min(x, n) takes
NEWEST = "from frontier where state = 'pending' order by priority desc, turn desc, hops desc, key limit 1"


class Planner:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier, self.settings = frontier, frontier.settings
        self._placed: int | None = None  # the level that the table `places` is for

    def next_level(self) -> int | None:
        """The depth of the next URL, once those that no budget covers are skipped."""
        self._skip_unaffordable()
        self._placed = None
        shallowest = "select min(depth) from frontier where state = 'pending'"
        depth: int | None = self.frontier.value(f"select min(depth) from ({NEWEST})" if self._dfs else shallowest)
        return depth

    def plan_round(self, depth: int) -> list[CrawlRequest]:
        rows = self._newest(depth) if self._dfs else self._oldest(depth)
        return [CrawlRequest(*row) for row in rows]

    @property
    def _dfs(self) -> bool:
        return self.settings.order == "dfs"

    def _newest(self, depth: int) -> list[tuple[Any, ...]]:
        self._skip_unaffordable()
        place = "(select count(*) + 1 from frontier where state = 'fetched')"  # from 1, to come after every seed
        query = (
            f"select url, host, depth, parent_url, {place}, hops, via, listing from ({NEWEST}) where depth = {depth}"
        )
        return self.frontier.db.execute(query).fetchall()

    def _oldest(self, depth: int) -> list[tuple[Any, ...]]:
        db, budget = self.frontier.db, self.settings.max_pages_per_host
        pending = f"from frontier where state = 'pending' and depth = {depth}"
        counts = db.execute(f"select hops, count(*) {pending} group by hops, host").fetchall()
        if not counts or not (left := self._pages_left()):
            return []
        if self._placed != depth:
            db.execute(f"create or replace table places as {statement('frontier/places', depth=depth)}")
            self._placed = depth
        # Redirect targets wait for the URLs before them, so that a budget of rows buys the same pages in every run.
        # Where only good pages count, a redirect and its target cost one together, and need not wait.
        hops = MAX_HOPS if self.frontier.rules.max_good_pages else min(counts)[0]
        sizes = [count for group, count in counts if group <= hops]
        share = _even_share(sizes) if left > ROUND else left
        query = statement(
            "frontier/plan",
            depth=depth,
            hops=hops,
            spent=f"select host, count(*) as spent from frontier where state = 'fetched' and {bool(budget)} group by 1",
            host_budget=budget or NO_LIMIT,
            host_limit=min(budget or NO_LIMIT, share if left >= sum(sizes) else left, MOST_AT_HOST),
            share=share,
            most_slots=4 * ROUND,
            limit=left,
        )
        return db.execute(query).fetchall()

    def _pages_left(self) -> int:
        budgets = {
            "select count(*) from frontier where state = 'fetched'": self.settings.max_pages,
            "select count(*) from good_pages": self.frontier.rules.max_good_pages,
        }
        left = (budget - int(self.frontier.value(spent)) for spent, budget in budgets.items() if budget)
        return max(0, min(left, default=NO_LIMIT))

    def _skip_unaffordable(self) -> None:
        if budget := self.settings.max_pages_per_host:
            full = f"select host from frontier where state = 'fetched' group by host having count(*) >= {budget}"
            self._skip(f"host in ({full})", "max_pages_per_host", f"--max-pages-per-host {budget}")
        if not self._pages_left():
            good = self.frontier.rules.max_good_pages
            self._skip(
                "true", "max_pages", f"{good} pages to save" if good else f"--max-pages {self.settings.max_pages}"
            )

    def _skip(self, condition: str, reason: str, detail: str) -> None:
        outcomes = f"""
            select url, 'skipped' as state, '{reason}' as reason, '{detail}' as detail
            from frontier where state = 'pending' and {condition} limit {4 * ROUND}
        """
        while True:
            with self.frontier.changing():
                skipped = len(self.frontier.resolve(outcomes))
            if skipped < 4 * ROUND:
                return


def _even_share(counts: list[int]) -> int:
    """The most URLs that each host may have in a round, so that all together fit."""
    room = ROUND
    for served, count in enumerate(sorted(counts)):
        if count > (share := room // (len(counts) - served)):
            return max(1, share)
        room -= count
    return max(counts)
