"""The scheduling of requests alone, against made-up servers and a made-up clock."""

import contextlib
import heapq
import itertools
import math
from collections import defaultdict

from linklake.fetch.calls import Lookup
from linklake.fetch.http.client import HttpRequest, Reply
from linklake.fetch.politeness.hosts import HostState
from linklake.fetch.politeness.outages import Outages
from linklake.fetch.politeness.pauses import Politeness
from linklake.fetch.politeness.retries import Retrier
from linklake.fetch.politeness.scheduler import HostClosed
from linklake.settings import Settings


class Scheduling:
    """`answer` gives a request's status, headers and latency. `log` holds each one's host, start, end and status."""

    def __init__(self, answer, address_of=lambda host: host, unseen_since=-math.inf, witnesses=(), **options):
        self.answer, self.address_of, self.settings = answer, address_of, Settings(**options)
        self.log, self.replies, self._arrivals = [], [], []
        self.politeness = Politeness(self.settings, defaultdict(HostState), lambda host: True, unseen_since, 0.0)
        self.scheduler, self.outages = self.politeness.scheduler, Outages(self.politeness, witnesses)
        self.retrier = Retrier(self.politeness, self.outages)
        self.starts = {}  # when a host is first asked, if not at once

    @property
    def now(self):
        return self.scheduler.now

    def run(self, sizes):
        scheduler = self.scheduler
        for host, size in sizes.items():
            urls = iter([f"http://{host}/{n}" for n in range(size)])
            for _ in range(self.settings.per_host):
                scheduler.start(self._serve(urls, self.starts.get(host, 0.0)))
        while not self.outages.network_is_down:
            for number, sent in scheduler.take_due():
                self._send(number, sent)
            if self._arrivals and self._arrivals[0][0] <= scheduler.next_due:
                scheduler.now, number, reply = heapq.heappop(self._arrivals)
                scheduler.finish(number, reply)
            elif scheduler.next_due < math.inf:
                scheduler.now = scheduler.next_due
            else:
                break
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
                    self.replies.append((yield from self.retrier.ask(HttpRequest(url, 1), "page")))

    def _send(self, number, sent):
        if isinstance(sent.call, Lookup):
            reply, latency = self.address_of(sent.host), 0.01
        else:
            status, headers, latency = self.answer(self, sent.call.url)
            is_transient = status in (None, 429, 500, 502, 503)
            reply = Reply(status=status, headers=headers, elapsed_ms=1000 * latency, transient=is_transient)
            self.log.append((sent.host, self.now, self.now + latency, status))
        heapq.heappush(self._arrivals, (self.now + latency, number, reply))
