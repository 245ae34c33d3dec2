"""Tells a URL that fails from a host that is down, and that from our own network being down, and waits for either.

The test of a host is a request for its robots.txt, called a probe. The test of the network is a probe of witnesses:
other hosts that are known to work.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto

from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.peers import Peers, Question, Verdict
from linklake.fetch.politeness import Politeness
from linklake.fetch.scheduler import Coroutine, HostClosed
from linklake.urls.normalize import host_of, origin_of

FIRST_INTERVAL, LAST_INTERVAL = 1.0, 15.0  # between two probes
WITNESSES = 3
POLL = 0.25


class Outage(Enum):
    NONE = auto()  # so the failure is the URL's own, or that of a host which never answered
    OVER = auto()
    LASTING = auto()  # the host stayed down for --patience, while the network was up


def is_silence(reply: Reply) -> bool:
    """Whether an outage would look like this. A proxy or a gateway says 502 or 504 for a host that is down."""
    if reply.status is None:
        return reply.transient
    return reply.status in (502, 504) or (reply.error or "").startswith(("timeout", "incomplete"))


class Outages:
    """`witnesses` are origins that answered in an earlier run, and `owns` says whether we may talk to a host."""

    def __init__(
        self, politeness: Politeness, witnesses: Iterable[str], owns: Callable[[str], bool], peers: Peers | None = None
    ) -> None:
        self.politeness, self.owns, self.peers, self.clock = politeness, owns, peers, politeness.clock
        self.patience = politeness.settings.patience
        self.network_is_down = False  # for longer than the patience
        self.witnesses = {host_of(f"{origin}/"): origin for origin in witnesses}  # the last to answer comes last
        self._heard_at = -math.inf  # the start of the latest request that was answered
        self._failing: dict[str, float] = {}  # since then, each origin's first failure
        self._is_checking, self._outages_over = False, 0

    def ask(self, request: HttpRequest, purpose: str) -> Coroutine[Reply]:
        reply = yield from self.politeness.ask(request, purpose)
        origin, name = origin_of(request.url), host_of(request.url)
        if is_silence(reply):
            self._failing.setdefault(origin, self.start_of(reply))
        elif reply.status:
            self._heard_at, self._failing = max(self._heard_at, self.start_of(reply)), {}
            self.witnesses.pop(name, None)
            self.witnesses[name] = origin
            if len(self.witnesses) > WITNESSES + 1:
                del self.witnesses[next(iter(self.witnesses))]
            if not self.has_answered(origin):
                self.politeness.note(origin, answered=True)
        return reply

    def start_of(self, reply: Reply) -> float:
        """Of one that has just come."""
        return self.clock() - reply.elapsed_ms / 1000

    def has_answered(self, origin: str) -> bool:
        return origin in self.politeness.host(host_of(f"{origin}/")).state.answered

    def wait_out(self, origin: str, since: float) -> Coroutine[Outage]:
        """For an origin whose requests have failed since then."""
        if not self.has_answered(origin):
            suspicious = len(self._failing) > 1 or self._heard_at == -math.inf
            return Outage.OVER if suspicious and (yield from self._wait_for_network(origin, since)) else Outage.NONE
        if (yield from self._probe(origin)):
            return Outage.NONE
        deadline, intervals = since + self.patience, _intervals()
        while True:
            waited_from = self.clock()
            yield max(0.0, min(next(intervals), deadline - waited_from))
            is_last = self.clock() >= deadline
            if (yield from self._probe(origin)):
                return Outage.OVER
            if is_last:
                if not (yield from self._wait_for_network(origin, waited_from, sure=True)):
                    return Outage.LASTING
                deadline = self.clock() + self.patience

    def judge(self, question: Question) -> Coroutine[Verdict]:
        """For another fetcher."""
        if not (question.sure or self._failing or self._heard_at == -math.inf):
            return True
        return (yield from self._test(self._own_witnesses(), self.clock() - question.seconds))

    def _wait_for_network(self, origin: str, since: float, sure: bool = False) -> Coroutine[bool]:
        """Returns once some host has answered since then, and says whether there was an outage.

        Unless `sure`, known hosts that have just failed count as one, though it may be over at the first probe.
        """
        outages_over = self._outages_over
        while self._is_checking:  # one probes for all
            yield POLL
        if self._outages_over > outages_over:
            return True
        others = self._own_witnesses(but=host_of(f"{origin}/"))
        if self._heard_at >= since or not (others or self.peers):
            return False
        self._is_checking, was_down = True, not sure and any(map(self.has_answered, self._failing))
        deadline = min(self._failing.values(), default=since) + self.patience
        for interval in _intervals():
            is_last = self.clock() >= deadline
            if (yield from self._test([*others, *[origin] * was_down], since)):
                break
            verdict = yield from self._ask_peers(since, sure or was_down or bool(others))
            if verdict or (verdict is None and not others):
                break
            was_down, self.network_is_down = True, is_last
            yield interval if is_last else max(0.0, min(interval, deadline - self.clock()))
        self._is_checking, self._outages_over = False, self._outages_over + was_down
        return was_down

    def _own_witnesses(self, but: str = "") -> list[str]:
        return [each for name, each in reversed(self.witnesses.items()) if name != but and self.owns(name)][:WITNESSES]

    def _test(self, witnesses: list[str], since: float) -> Coroutine[Verdict]:
        for witness in witnesses:
            if self._heard_at < since:
                yield from self._probe(witness)
        return self._heard_at >= since or (False if witnesses else None)

    def _ask_peers(self, since: float, sure: bool) -> Coroutine[Verdict]:
        if not self.peers:
            return None
        if verdict := (yield from self.peers.ask(Question(self.clock() - since, sure))):
            self._failing = {}
        return verdict

    def _probe(self, origin: str) -> Coroutine[bool]:
        if not self.politeness.host_refusal(url := f"{origin}/robots.txt"):
            with suppress(HostClosed):
                return not is_silence((yield from self.ask(HttpRequest(url, 1, lambda _: False), "probe")))
        return False


def _intervals() -> Iterator[float]:
    interval = FIRST_INTERVAL
    while True:
        yield interval
        interval = min(2 * interval, LAST_INTERVAL)
