"""A batch: some hosts, their URLs, and all that a fetcher must know about them."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from linklake.fetch.hosts import HostState
from linklake.frontier.request import CrawlRequest
from linklake.frontier.rules import Rules

Queues = dict[str, list[CrawlRequest]]  # by host


@dataclass
class Batch:
    queues: Queues
    hosts: dict[str, HostState]
    rules: Rules
    sole: bool  # no other batch runs beside it, so it may talk to any host
    threads: int
    rate: float | None
    unseen_for: float
    trusted: set[str]
    guarded: bool
    read_ahead: Path
    session_id: str


def by_host(requests: list[CrawlRequest]) -> Queues:
    queues = defaultdict(list)
    for request in requests:
        queues[request.host].append(request)
    return dict(queues)


def assign_hosts(queues: Queues, count: int) -> list[Queues]:
    """Share out whole hosts, the largest first, each to the batch that has the least so far."""
    batches: list[Queues] = [{} for _ in range(min(count, len(queues)))]
    loads = [(0, number) for number in range(len(batches))]
    for host in sorted(queues, key=lambda host: -len(queues[host])):
        load, number = loads[0]
        batches[number][host] = queues[host]
        heapq.heapreplace(loads, (load + len(queues[host]), number))
    return batches
