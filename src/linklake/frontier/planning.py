"""Chooses the URLs of the next round: in queue order, within the budgets."""

from linklake.frontier.store import Frontier, statement
from linklake.frontier.ticket import Ticket

ROUND = 50_000  # URLs. A larger level takes several rounds, with an even share for each host.
NO_LIMIT = 10**15


def next_level(frontier: Frontier) -> int | None:
    """The least depth at which a URL is pending, once those that no budget covers are skipped."""
    _skip_unaffordable(frontier)
    depth: int | None = frontier.value("select min(depth) from frontier where state = 'pending'")
    return depth


def plan_round(frontier: Frontier, depth: int) -> list[Ticket]:
    """Redirect targets wait for the URLs before them, so that a budget buys the same pages in every run."""
    settings = frontier.settings
    counts = frontier.db.execute(f"""
        select hops, count(*) from frontier where state = 'pending' and depth = {depth} group by hops, host
    """).fetchall()
    if not counts or not (left := _pages_left(frontier)):
        return []
    hops = min(counts)[0]
    share = _even_share([count for group, count in counts if group == hops]) if left > ROUND else left
    budget = settings.max_pages_per_host
    query = statement("plan").format(
        depth=depth,
        hops=hops,
        order="(not priority, turn, hops, tiebreak)",
        spent=f"select host, count(*) as spent from frontier where state = 'fetched' and {bool(budget)} group by 1",
        host_budget=budget or NO_LIMIT,
        host_limit=min(budget or NO_LIMIT, share if left == NO_LIMIT else left),
        share=share,
        limit=left,
    )
    return list(map(Ticket._make, frontier.db.execute(query).fetchall()))


def _pages_left(frontier: Frontier) -> int:
    if (budget := frontier.settings.max_pages) is None:
        return NO_LIMIT
    return max(0, budget - int(frontier.value("select count(*) from frontier where state = 'fetched'")))


def _even_share(counts: list[int]) -> int:
    """The most URLs that each host may have in a round, so that all together fit."""
    room = ROUND
    for served, count in enumerate(sorted(counts)):
        if count > (share := room // (len(counts) - served)):
            return max(1, share)
        room -= count
    return max(counts)


def _skip_unaffordable(frontier: Frontier) -> None:
    settings = frontier.settings
    if budget := settings.max_pages_per_host:
        full = f"select host from frontier where state = 'fetched' group by host having count(*) >= {budget}"
        _skip(frontier, f"host in ({full})", "max_pages_per_host", f"--max-pages-per-host {budget}")
    if not _pages_left(frontier):
        _skip(frontier, "true", "max_pages", f"--max-pages {settings.max_pages}")


def _skip(frontier: Frontier, condition: str, reason: str, detail: str) -> None:
    outcomes = f"""
        select url, 'skipped' as state, '{reason}' as reason, '{detail}' as detail
        from frontier where state = 'pending' and {condition} limit {4 * ROUND}
    """
    while True:
        with frontier.changing():
            skipped = len(frontier.settle(outcomes))
        if skipped < 4 * ROUND:
            return
