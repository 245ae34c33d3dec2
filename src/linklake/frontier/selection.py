"""Chooses the URLs to send to the fetchers: each host's first few, whatever their level."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

import pyarrow as pa

from linklake.frontier.planning import NO_LIMIT, Planner
from linklake.frontier.request import CrawlRequest
from linklake.lake.catalog import statement

# URLs that may be with the fetchers and parsers at once. A selection reads all that is pending, so a large frontier
# gives more at a time.
CAPACITY, LARGEST_CAPACITY, SHARE_OF_PENDING = 50_000, 200_000, 0.02
AHEAD_OF_BUDGET = 0.1  # the share of --max-pages that may be requested without being sure to lie within it
LAST_DUE, LAST = 2**119, 2**126  # bounds on a `crawl_turn`


class HostBacklog(NamedTuple):
    host: str
    urls: int  # unrequested
    ready: int  # of those, how many may be requested now
    remaining: int  # of those, how many its budget covers


class Selector:
    def __init__(self, planner: Planner) -> None:
        self.planner, self.frontier, self.db = planner, planner.frontier, planner.db
        self.sent: dict[str, str] = {}  # the host of each URL that has not come back yet
        self.remaining: Counter[str] = Counter()  # by host, the known URLs that are yet to be stored
        self.within_budget = 0  # how many of them, for all hosts

    def received(self, urls: Iterable[str]) -> None:
        for url in urls:
            self.sent.pop(url, None)

    def select(self, per_host: int) -> list[CrawlRequest]:
        """Fill each host's queue up to `per_host` URLs, or to an even share of the capacity."""
        sent = {"url": pa.array(self.sent, pa.string()), "host": pa.array(self.sent.values(), pa.string())}
        self.db.register("_sent", pa.table(sent))
        unrequested = f"({statement('frontier/unrequested', is_due=self.planner.is_due)})"
        most_ahead, last_turn = self._limits_ahead(unrequested)
        busy = Counter(self.sent.values())
        backlogs = self._backlogs(unrequested, last_turn, busy)
        capacity = min(LARGEST_CAPACITY, max(CAPACITY, int(SHARE_OF_PENDING * self.within_budget)))
        share = min(per_host, even_share((busy + Counter({b.host: b.ready for b in backlogs})).values(), capacity))
        rooms = [
            {"host": backlog.host, "room": room, "is_long": backlog.ready >= share and backlog.urls > share}
            for backlog in backlogs
            if (room := min(backlog.ready, share - busy[backlog.host])) > 0
        ]
        if not rooms or len(self.sent) >= capacity:
            return []
        self.db.register("_rooms", pa.Table.from_pylist(rooms))
        blanks = {"unrequested": unrequested, "last_turn": last_turn, "share": share}
        query = statement("frontier/next_requests", **blanks, limit=capacity - len(self.sent))
        requests, has_budget = [], self.frontier.rules.has_budget
        for *path, is_due in self.db.rows(query):
            request = CrawlRequest(*path)._replace(provisional=has_budget and not is_due)
            if request.url not in self.sent and (is_due or (most_ahead := most_ahead - 1) >= 0):
                self.sent[request.url] = request.host
                requests.append(request)
        return requests

    def _limits_ahead(self, unrequested: str) -> tuple[int, int]:
        """How many more URLs may be requested before they are due, and the last `crawl_turn` that they may have."""
        budget = min(filter(None, [self.frontier.settings.max_pages, self.frontier.rules.max_good_pages]), default=None)
        if self.planner.dfs:
            return 0, LAST_DUE
        if not budget:
            return NO_LIMIT, LAST
        unsure = self.frontier.value("""
            select count(*)
            from (select key from answered where part is not null union all select md5_number(url) from _sent)
            where key not in (from due)
        """)
        unclaimed = self.planner.pages_left() - self.planner.due_count() - unsure
        if (most := min(unclaimed, int(AHEAD_OF_BUDGET * budget) - unsure)) <= 0:
            return 0, LAST_DUE
        others = f"from {unrequested} where not is_due"
        if self.frontier.value(f"select count(*) {others}") <= unclaimed:
            return most, LAST
        return most, self.frontier.value(
            f"select crawl_turn {others} order by crawl_turn limit 1 offset {unclaimed - 1}"
        )

    def _backlogs(self, unrequested: str, last_turn: int, busy: Counter[str]) -> list[HostBacklog]:
        budget = self.frontier.settings.max_pages_per_host
        query = statement(
            "frontier/waiting_hosts",
            unrequested=unrequested,
            last_turn=last_turn,
            has_host_budget=bool(budget),
            host_budget=budget or NO_LIMIT,
            limit=CAPACITY,
        )
        rows = self.db.rows(query)
        backlogs = [HostBacklog(*row[:-1]) for row in rows]
        self.remaining = busy + Counter({backlog.host: backlog.remaining for backlog in backlogs})
        self.within_budget = min(len(self.sent) + (rows[0][-1] if rows else 0), self.planner.pages_left())
        return backlogs


def even_share(demands: Collection[int], capacity: int) -> int:
    """The most that each may have, so that all together fit; at least 1."""
    for served, demand in enumerate(sorted(demands)):
        if demand > (share := capacity // (len(demands) - served)):
            return max(1, share)
        capacity -= demand
    return max(demands, default=1)
