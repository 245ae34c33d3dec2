"""The fetcher's scheduling, against made-up servers and a fake clock."""

import contextlib
import heapq
import itertools
import math
from collections import defaultdict

from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.outages import Outages
from linklake.fetch.politeness import Politeness
from linklake.fetch.retries import Retrier
from linklake.fetch.scheduler import HostClosed, HostScheduler, Lookup
from linklake.settings import Settings
from linklake.urls.normalize import host_of


class Simulation:
    """`answer` gives a request's status, headers and latency. `log` holds each one's host, start, end and status."""

    def __init__(self, answer, address_of=lambda host: host, unseen_for=math.inf, witnesses=(), **options):
        self.answer, self.address_of, self.settings = answer, address_of, Settings(**options)
        self.now, self.log, self.replies, self._arrivals, self._order = 0.0, [], [], [], itertools.count()
        self.politeness = Politeness(
            self.settings, lambda _: None, unseen_for, 1, lambda host: True, clock=lambda: self.now
        )
        self.outages = Outages(self.politeness, witnesses, lambda host: True)
        self.retrier = Retrier(self.politeness, self.outages)
        self.starts = {}  # when a host is first asked, if not at once
        limits = self.settings.threads, self.settings.rate
        self.scheduler = HostScheduler(self.politeness.queue, self._send, *limits, clock=lambda: self.now)

    def run(self, sizes):
        for host, size in sizes.items():
            urls = iter([f"http://{host}/{n}" for n in range(size)])
            for _ in range(self.settings.per_host):
                self.scheduler.start(self._serve(urls, self.starts.get(host, 0.0)))
        while ((wait := self.scheduler.send_due()) < math.inf or self._arrivals) and not self.outages.network_is_down:
            if self._arrivals and self._arrivals[0][0] <= self.now + wait:
                self.now, _, sent, reply = heapq.heappop(self._arrivals)
                self.scheduler.finish(sent, reply, self.now)
            else:
                self.now += wait + 1e-9
        return self

    def grouped(self, key=lambda host: host):
        groups = defaultdict(list)
        for entry in self.log:
            groups[key(entry[0])].append(entry)
        return groups.values()

    def gaps(self):
        return [later[1] - earlier[2] for log in self.grouped() for earlier, later in itertools.pairwise(log)]

    def _serve(self, urls, start):
        yield start
        for url in urls:
            with contextlib.suppress(HostClosed):
                if not self.politeness.host_refusal(url):
                    self.replies.append((yield from self.retrier.ask(HttpRequest(url, 1, bool), "page")))

    def _send(self, sent):
        if isinstance(sent.request, Lookup):
            reply, latency = self.address_of(sent.request.host), 0.01
        else:
            status, headers, latency = self.answer(self, sent.request.url)
            reply = Reply(
                status=status,
                headers=headers,
                elapsed_ms=1000 * latency,
                transient=status in (None, 429, 500, 502, 503),
            )
            self.log.append((host_of(sent.request.url), self.now, self.now + latency, status))
        heapq.heappush(self._arrivals, (self.now + latency, next(self._order), sent, reply))
