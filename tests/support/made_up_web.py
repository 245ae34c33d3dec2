"""A web that a seed makes up, with its troubles. It answers at once, and says how long the answer takes."""

import itertools
import math
from collections import Counter, defaultdict
from typing import NamedTuple

from linklake.fetch.http.client import Reply
from linklake.urls.normalize import host_of
from support.graphs import random_graph

HTML = {"content-type": "text/html"}
BLOCK = b"<title>Back soon</title><p>We are working on the site."


class Hit(NamedTuple):
    url: str
    start: float
    end: float
    status: int | None
    pause: float  # that it asks for by Retry-After


class MadeUpWeb:
    def __init__(self, chance, redirects=True, most_hosts=4):
        self.chance = chance
        origins = [f"http://h{number}.test" for number in range(chance.randint(1, most_hosts))]
        self.graph = random_graph(chance, origins, chance.randint(3, 9), 0.2 * redirects)
        self.seeds = [f"{origin}/" for origin in origins[: chance.randint(1, 3)]]
        self.hosts = [host_of(f"{origin}/") for origin in origins]
        self.latency = {host: chance.choice([0.01, 0.1, 0.1, 3]) for host in self.hosts}
        self.crawl_delay = {host: chance.choice([0, 0, 0, 4]) for host in self.hosts}
        self.hits = defaultdict(list)  # by host
        self.throttling = 0.0  # the share of URLs whose first request gets a 429
        self.trouble = {}  # by host: after how many answers it begins, its seconds, and its status
        self._trouble_ends = {}
        self._offline = (0, 0)
        self._first_answer_at = math.inf  # until then, nothing tells our outage from a dead host

    def cut_off(self, start, seconds):
        """An outage of our own network."""
        self._offline = start, start + seconds

    def answer(self, url, now):
        host = host_of(url)
        reply = self._in_trouble(host, now) or self._throttle(url) or self._page(url)
        seconds = self.latency[host] * self.chance.uniform(0.5, 1.5)
        reply.fetched_at, reply.elapsed_ms = now, 1000 * seconds
        reply.transient = reply.status in (None, 429, 503)
        asked = float(reply.headers.get("retry-after", 0))
        self.hits[host].append(Hit(url, now, now + seconds, reply.status, asked))
        self._first_answer_at = min(self._first_answer_at, now + seconds if reply.status == 200 else math.inf)
        return reply, seconds

    def hang_up(self, hosts, now):
        """A process that ends closes its connections."""
        for host in hosts:
            self.hits[host][-1:] = [hit._replace(end=min(hit.end, now)) for hit in self.hits[host][-1:]]

    def pages_served(self):
        hits = itertools.chain.from_iterable(self.hits.values())
        return Counter(hit.url for hit in hits if hit.status in (200, 302) and hit.url in self.graph)

    def check_pauses(self, delay, is_all_heard):
        """A Retry-After binds only a crawler that got to hear it."""
        for host, hits in self.hits.items():
            assert not any(self.graph[hit.url].disallowed for hit in hits if hit.url in self.graph)
            for before, after in itertools.pairwise(hits):
                asked = max(before.pause * is_all_heard, self.crawl_delay[host] * (before.url in self.graph))
                assert after.start - before.end >= max(delay, asked) - 1e-6, (before, after)

    def _in_trouble(self, host, now):
        if self._offline[0] <= now < self._offline[1] and self._first_answer_at < self._offline[0]:
            return Reply(error="connection: the network is unreachable")
        after, seconds, status = self.trouble.get(host, (math.inf, 0, None))
        answers = sum(hit.status == 200 for hit in self.hits[host])
        if answers < after or now > self._trouble_ends.setdefault(host, now + seconds):
            return None
        if status is None:
            return Reply(error="connection: refused")
        return Reply(status=status, headers=dict(HTML), body=BLOCK)

    def _throttle(self, url):
        if self.chance.random() >= self.throttling or any(hit.url == url for hit in self.hits[host_of(url)]):
            return None
        return Reply(status=429, headers=self.chance.choice([{}, {"retry-after": "20"}]))

    def _page(self, url):
        if url.endswith("/robots.txt"):
            rules = f"User-agent: *\nDisallow: /1$\nCrawl-delay: {self.crawl_delay[host_of(url)]}"
            return Reply(status=200, body=rules.encode())
        if (node := self.graph[url]).redirects:
            return Reply(status=302, headers={"location": node.targets[0]})
        links = "".join(f'<a href="{target}">on</a>' for target in node.targets)
        return Reply(status=200, headers=dict(HTML), body=f"<title>Page {url}</title>{links}".encode())
