"""Decides which pending URLs are due: those that come next in queue order, and that the budgets are sure to cover.

Only a due URL is settled. So what a crawl ends with depends on this order alone, and not on when the answers came.
URLs that are only checked come after the last level, since until then a link may yet make one a page of the crawl.
"""

from linklake.frontier.rules import MAX_HOPS
from linklake.frontier.store import Frontier
from linklake.lake.catalog import statement

NO_LIMIT = 10**15
NOTHING = "false"
SKIPS_AT_ONCE = 100_000
NEWEST = "from frontier where state = 'pending' order by check_only, priority desc, turn desc, hops desc, key limit 1"


class Planner:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier, self.settings, self.db = frontier, frontier.settings, frontier.db
        self.depth: int | None = None  # the level that is being settled
        self.check_only = False  # whether its URLs are those that are only checked
        self.is_due = NOTHING  # as SQL, on a pending row of `frontier`; NOTHING once the level has settled
        self._level = NOTHING
        self.plans = 0  # made so far
        self.dfs = self.settings.order == "dfs"

    def open_next_level(self) -> None:
        """Skip the URLs that no budget covers, and move on to the depth of the next one, if there is any."""
        self._skip_unaffordable()
        first = NEWEST if self.dfs else "from frontier where state = 'pending' order by check_only, depth limit 1"
        level = f"select min(depth), min(check_only) from ({first})"
        self.depth, self.check_only = self.db.rows(level)[0]
        self.is_due, self._level = NOTHING, f"depth = {self.depth} and check_only = {self.check_only}"
        if self.depth is not None and not self.dfs:
            self.frontier.settled.level = self.frontier.ahead.level = self.depth
            self.db.execute(f"create or replace table places as {statement('frontier/places', level=self._level)}")

    def plan(self) -> bool:
        """Once the due URLs are settled, make the next ones due. Returns whether it did."""
        if self.depth is None or self.due_count():
            return False
        self.is_due = self._newest() if self.dfs else self._oldest()
        self.plans += 1
        return self.is_due != NOTHING

    @property
    def due_rows(self) -> str:
        return f"from frontier where state = 'pending' and {self.is_due}"

    def due_count(self) -> int:
        return int(self.frontier.value(f"select count(*) {self.due_rows}"))

    def pages_left(self) -> int:
        budgets = {
            "select count(*) from frontier where state = 'fetched'": self.settings.max_pages,
            "select count(*) from good_pages": self.frontier.rules.max_good_pages,
        }
        left = (budget - int(self.frontier.value(spent)) for spent, budget in budgets.items() if budget)
        return max(0, min(left, default=NO_LIMIT))

    def _newest(self) -> str:
        self._skip_unaffordable()
        # Places count from 1, to come after every seed.
        self.db.execute(f"""
            create or replace table places as
            select level_turn_of(turn, priority) as level_turn,
                (select count(*) + 1 from frontier where state = 'fetched') as place
            from ({NEWEST})
        """)
        return self._make_due(f"select key from ({NEWEST}) where depth = {self.depth}")

    def _oldest(self) -> str:
        hops, count = self.db.rows(
            f"select min(hops), count(*) from frontier where state = 'pending' and {self._level}"
        )[0]
        if not count or not (left := self.pages_left()):
            return NOTHING
        # Redirect targets come after the URLs before them, so that a budget of rows buys the same pages in every run.
        # Where only good pages count, a redirect and its target cost one together.
        step = f"{self._level} and hops <= {MAX_HOPS if self.frontier.rules.max_good_pages else hops}"
        if not self.frontier.rules.has_budget:
            return step
        host_budget = self.settings.max_pages_per_host
        return self._make_due(
            statement(
                "frontier/due",
                step=step,
                host_budget=host_budget or NO_LIMIT,
                candidates="within_host_budget" if host_budget else "waiting",
                limit=f"order by level_turn, hops, key limit {left}" if left < count else "",
            )
        )

    def _make_due(self, keys: str) -> str:
        (count,) = self.db.rows(f"create or replace table due as {keys}")[0]
        return "key in (from due)" if count else NOTHING

    def _skip_unaffordable(self) -> None:
        if budget := self.settings.max_pages_per_host:
            full = f"select host from frontier where state = 'fetched' group by host having count(*) >= {budget}"
            self._skip(f"host in ({full})", "max_pages_per_host", f"--max-pages-per-host {budget}")
        if not self.pages_left():
            good = self.frontier.rules.max_good_pages
            detail = f"{good} pages to save" if good else f"--max-pages {self.settings.max_pages}"
            self._skip("true", "max_pages", detail)

    def _skip(self, condition: str, reason: str, detail: str) -> None:
        outcomes = f"""
            select key, 'skipped' as state, '{reason}' as reason, '{detail}' as detail, null as place
            from frontier where state = 'pending' and {condition} limit {SKIPS_AT_ONCE}
        """
        while len(self.frontier.settled.resolve(outcomes)):
            self.frontier.save()
