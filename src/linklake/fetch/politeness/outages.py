"""Tells a URL that fails from a host that is down, and that from our own network being down, and waits for either.

The test of a host is a request for its robots.txt, called a probe. The test of the network is a probe of witnesses:
other hosts that are known to work.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto
from itertools import islice

from linklake.fetch.http.client import HttpRequest, Reply, no_body
from linklake.fetch.politeness.patience import Patience
from linklake.fetch.politeness.pauses import Politeness
from linklake.fetch.politeness.scheduler import Coroutine, HostClosed
from linklake.urls.normalize import host_of, origin_of

CAUSE = "outage"
WITNESSES = 3
NETWORK = "network"  # the key of the test, which one coroutine makes for all


class Outage(Enum):
    NONE = auto()  # so the failure is the URL's own, or that of a host which never answered
    OVER = auto()
    LASTING = auto()  # the host stayed down for --patience, while the network was up


def is_silence(reply: Reply) -> bool:
    """Whether an outage would look like this. A proxy or a gateway says 502, 503 or 504 for a host that is down."""
    if reply.status is None:
        return reply.transient
    return reply.status in (502, 503, 504) or (reply.error or "").startswith(("timeout", "incomplete"))


class Outages:
    """`witnesses` are origins that answered in an earlier run."""

    def __init__(self, politeness: Politeness, witnesses: Iterable[str]) -> None:
        self.politeness, self.scheduler = politeness, politeness.scheduler
        self.network_is_down = False  # for longer than the patience
        self.witnesses = {host_of(f"{origin}/"): origin for origin in witnesses}  # the last to answer comes last
        self._heard_at = -math.inf  # the start of the latest request that was answered
        self._failing_since = math.inf  # the start of the first request that has failed since the last answer
        self._is_known_host_failing = False  # among those is one to an origin that has answered before
        self._outages_over = 0

    def ask(self, request: HttpRequest, purpose: str) -> Coroutine[Reply]:
        reply = yield from self.politeness.ask(request, purpose)
        origin, name = origin_of(request.url), host_of(request.url)
        # Such a host can be reached, and is out of service. If it is the only one, the crawl does better to pause.
        if reply.status == 503 and self.politeness.is_direct(name) and self._witnesses_for(origin):
            self._heard_at = max(self._heard_at, self.start_of(reply))
        elif is_silence(reply):
            self._failing_since = min(self._failing_since, self.start_of(reply))
            self._is_known_host_failing |= self.has_answered(origin)
        elif reply.status:
            self._heard_at = max(self._heard_at, self.start_of(reply))
            self._failing_since, self._is_known_host_failing = math.inf, False
            self.politeness.note_waited(origin, CAUSE, 0.0)
            self.witnesses.pop(name, None)
            self.witnesses |= {} if reply.transient else {name: origin}
            self.politeness.states[name].note_answer(origin)
        return reply

    def start_of(self, reply: Reply) -> float:
        """Of one that has just come."""
        return self.scheduler.now - reply.elapsed_ms / 1000

    def has_answered(self, origin: str) -> bool:
        return origin in self.politeness.state_of(origin).answered

    def wait_out(self, origin: str, since: float, latest: float) -> Coroutine[Outage]:
        """For an origin whose requests have failed since then. An answer from before the latest proves nothing."""
        if not self.has_answered(origin):
            patience = Patience(self.politeness, origin, CAUSE, min(self._failing_since, since))
            return Outage.OVER if (yield from self._wait_for_network(patience, latest)) else Outage.NONE
        if (yield from self._probe(origin)):
            return Outage.NONE
        patience = Patience(self.politeness, origin, CAUSE, since)
        while True:
            waited_from = self.scheduler.now
            yield from patience.sleep()
            is_last = not patience.left
            if (yield from self._probe(origin)):
                return Outage.OVER
            if is_last:
                was_down = yield from self._wait_for_network(patience, waited_from, sure=True)
                patience.renew()
                if not was_down:
                    return Outage.LASTING

    def _wait_for_network(self, patience: Patience, since: float, sure: bool = False) -> Coroutine[bool]:
        """Returns once some host has answered since then, and says whether there was an outage.

        If `sure`, the origin has answered before, so that without a witness the fault is taken to be ours. If not,
        known hosts that have just failed count as an outage, though it may be over at the first probe.
        """
        origin, outages_over = patience.origin, self._outages_over
        yield from self.scheduler.until_free(NETWORK)
        if self._outages_over > outages_over:
            return True
        if self._heard_at >= since or not ((others := self._witnesses_for(origin)) or sure):
            return False
        was_down = not sure and self._is_known_host_failing
        with self.scheduler.claim(NETWORK):
            while True:
                is_last = not patience.left
                if (yield from self._is_any_heard([*others, *[origin] * was_down], since)):
                    break
                was_down = True
                if is_last:
                    self.network_is_down = True
                    patience.renew()
                yield from patience.sleep()
        self._outages_over += was_down
        return was_down

    def _witnesses_for(self, origin: str) -> list[str]:
        """The last to answer. A host is none for its own name with or without www."""
        own = host_of(f"{origin}/").removeprefix("www.")
        names = filter(self.politeness.budget.may_witness, reversed(self.witnesses))
        return list(islice((self.witnesses[name] for name in names if name.removeprefix("www.") != own), WITNESSES))

    def _is_any_heard(self, witnesses: list[str], since: float) -> Coroutine[bool]:
        for witness in witnesses:
            if self._heard_at < since:
                self.politeness.budget.lend(name := host_of(f"{witness}/"))
                if (yield from self._probe(witness)):
                    self.politeness.budget.note_witness(name)
        return self._heard_at >= since

    def _probe(self, origin: str) -> Coroutine[bool]:
        if not self.politeness.host_refusal(url := f"{origin}/robots.txt"):
            with suppress(HostClosed):
                return not is_silence((yield from self.ask(HttpRequest(url, 1, no_body), "probe")))
        return False
