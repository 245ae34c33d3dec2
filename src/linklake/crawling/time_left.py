"""How much of a crawl is left, as far as its URLs are known."""

from linklake.crawling.progress import Remainder
from linklake.fetch.host_store import HostStore
from linklake.fetch.hosts import HostState
from linklake.frontier.selection import Selector


def time_left(selector: Selector, hosts: HostStore) -> Remainder:
    settings, total, unknown = selector.frontier.settings, selector.remaining_total, HostState()
    within = min(total, selector.planner.pages_left())

    def seconds(host: str) -> float:
        state = hosts.states.get(host, unknown)
        return selector.remaining[host] * (state.pause(settings) + state.latency) / settings.per_host

    if within <= 0 or not (slowest := max(selector.remaining, key=seconds, default=None)):
        return Remainder()
    return Remainder(within, slowest, seconds(slowest) * within / total)
