"""Asks again while a failure may pass, and gives an origin up when it does not."""

from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.outages import Outage, Outages, is_silence
from linklake.fetch.politeness import THROTTLING, Politeness
from linklake.fetch.scheduler import Coroutine, HostClosed
from linklake.urls.normalize import host_of, origin_of

FAILURES_RETRIED = 3  # after so many URLs in a row without an answer, the next get one try each
MAX_FAILURES = 8  # and after so many, the origin is given up
MAX_OUTAGES = 3  # for one URL, which may be what brings its server down


class Retrier:
    def __init__(self, politeness: Politeness, outages: Outages) -> None:
        self.politeness, self.outages, self.settings = politeness, outages, politeness.settings

    def ask(self, request: HttpRequest, purpose: str) -> Coroutine[Reply]:
        """What fails in an outage does not count. Raises HostClosed if the host does not come back."""
        origin, name = origin_of(request.url), host_of(request.url)
        state = self.politeness.host(name).state
        raised_before, failures = state.raised_pause, state.failures.get(origin, 0)
        tries = 1 + (self.settings.retries if failures < FAILURES_RETRIED else 0)
        for outages in range(MAX_OUTAGES + 1):
            if reply := (yield from self._try(request, purpose, tries, may_wait=outages < MAX_OUTAGES)):
                break
        assert reply
        if reply.status in THROTTLING:
            self.politeness.limit_raise(name, raised_before)
        failures = self.politeness.host(name).state.failures.get(origin, 0)
        if (count := failures + 1 if reply.status is None else 0) != failures:
            why = f"{count} URLs in a row got no answer" if count >= MAX_FAILURES else ""
            self.politeness.note(origin, failures=count, given_up=why)
        return reply

    def _try(self, request: HttpRequest, purpose: str, tries: int, may_wait: bool) -> Coroutine[Reply | None]:
        """None after an outage."""
        origin, name, since = origin_of(request.url), host_of(request.url), None
        for attempt in range(1, tries + 1):
            reply = yield from self.outages.ask(request, purpose)
            reply.attempts, since = attempt, since or self.outages.start_of(reply)
            left = tries - attempt if reply.transient else 0
            # A host that is known to work is probed before the last try: an outage may end at any moment.
            if may_wait and is_silence(reply) and left <= self.outages.has_answered(origin):
                may_wait, outage = False, (yield from self.outages.wait_out(origin, since))
                if outage is Outage.OVER:
                    return None
                if outage is Outage.LASTING:
                    why = f"no answer for {self.settings.patience:g} s ({reply.error or reply.status}); see --patience"
                    self.politeness.note(origin, given_up=why)
                    raise HostClosed
            if reply.transient and (refusal := self.politeness.host_refusal(request.url)):
                reply.error, left = refusal[1], 0
            if not left:
                break
            self.politeness.back_off(name, attempt)
        return reply
