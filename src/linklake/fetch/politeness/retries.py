"""Asks again while a failure may pass, and gives an origin up when it does not."""

from linklake.fetch.http.client import HttpRequest, Reply
from linklake.fetch.politeness.outages import Outage, Outages, is_silence
from linklake.fetch.politeness.pauses import THROTTLING, Politeness
from linklake.fetch.politeness.scheduler import Coroutine, HostClosed
from linklake.urls.normalize import host_of, origin_of

FAILURES_RETRIED = 3  # after so many URLs in a row without an answer, the next get one try each
MAX_FAILURES = 8  # and after so many, the origin is given up
MAX_OUTAGES = 3  # for one URL, which may be what brings its server down


class Retrier:
    def __init__(self, politeness: Politeness, outages: Outages) -> None:
        self.politeness, self.outages, self.settings = politeness, outages, politeness.settings

    def ask(
        self, request: HttpRequest, purpose: str, may_wait: bool = True, may_retry: bool = True
    ) -> Coroutine[Reply]:
        """What fails in an outage does not count. Raises HostClosed if the host does not come back."""
        origin, name = origin_of(request.url), host_of(request.url)
        state = self.politeness.states[name]
        raised_before, failures = state.raised_pause, state.failures.get(origin, 0)
        tries = 1 + (self.settings.retries if may_retry and failures < FAILURES_RETRIED and purpose != "control" else 0)
        for outages in range(MAX_OUTAGES + 1):
            try:
                if reply := (yield from self._try(request, purpose, tries, may_wait and outages < MAX_OUTAGES)):
                    break
            except HostClosed:
                self.politeness.limit_raise(name, raised_before)
                raise
            self.politeness.limit_raise(name, raised_before)
        assert reply
        if reply.status in THROTTLING:
            self.politeness.limit_raise(name, raised_before)
        failures = state.failures.pop(origin, 0) + 1
        if reply.status is None:
            state.failures[origin] = failures
            if failures >= MAX_FAILURES:
                state.given_up[origin] = f"{failures} URLs in a row got no answer"
        return reply

    def _try(self, request: HttpRequest, purpose: str, tries: int, may_wait: bool) -> Coroutine[Reply | None]:
        """None after an outage."""
        origin, name, since = origin_of(request.url), host_of(request.url), None
        for attempt in range(1, tries + 1):
            reply = yield from self.outages.ask(request, purpose)
            reply.attempts, since = attempt, since or self.outages.start_of(reply)
            left = tries - attempt if reply.transient else 0
            if reply.transient and (refusal := self.politeness.host_refusal(request.url)):
                reply.error = refusal[1]
                break
            # An outage may end or begin at any moment, so there is a test before the last try and one after it.
            if may_wait and is_silence(reply) and left <= 1:
                outage = yield from self.outages.wait_out(origin, since, self.outages.start_of(reply))
                if outage is Outage.OVER:
                    return None
                if outage is Outage.LASTING:
                    problem = reply.error or f"status {reply.status}"
                    why = f"no answer for {self.settings.patience:g} s ({problem}); see --patience"
                    self.politeness.states[name].given_up[origin] = why
                    raise HostClosed
                if left and reply.status in THROTTLING and "retry-after" not in reply.headers:
                    # The probe may have had the one answer that the host allows in so long.
                    self.politeness.back_off(name, attempt, at_least=self.politeness.now - since)
            if not left:
                break
            self.politeness.back_off(name, attempt)
        return reply
