"""The few requests that a census may make to each host."""

from collections import Counter
from collections.abc import Mapping

MOST_REQUESTS = 12  # of which one is kept for a test of the network
REFUSAL = "max_requests", f"a census makes at most {MOST_REQUESTS} requests to a host"


class RequestBudget:
    """`spent` has the requests of the crawl's earlier runs. With None, there is no limit."""

    def __init__(self, spent: Mapping[str, int] | None = None) -> None:
        self.is_limited, self._spent = spent is not None, Counter(spent)
        self._witnesses: set[str] = set()  # that have had their one request

    def is_spent(self, host: str) -> bool:
        return self._spent[host] >= MOST_REQUESTS - 1

    def spend(self, host: str) -> None:
        if self.is_limited:
            self._spent[host] += 1

    def may_witness(self, host: str) -> bool:
        return host not in self._witnesses and self._spent[host] < MOST_REQUESTS

    def lend(self, host: str) -> None:
        """Before a test of the network. It counts only if it reaches the host, and then as the kept request."""
        if self.is_limited:
            self._spent[host] -= 1

    def note_witness(self, host: str) -> None:
        if self.is_limited:
            self._witnesses.add(host)
