"""A batch: some hosts, their URLs, and all that a fetcher must know about them."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from linklake.frontier.rules import Rules
from linklake.frontier.ticket import Ticket
from linklake.web.hosts import HostState

Queues = dict[str, list[Ticket]]  # by host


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
    shift_id: str


def by_host(tickets: list[Ticket]) -> Queues:
    queues = defaultdict(list)
    for ticket in tickets:
        queues[ticket.host].append(ticket)
    return dict(queues)


def deal(queues: Queues, hands: int) -> list[Queues]:
    """Share out whole hosts, the largest first, each to the batch that has the least so far."""
    batches: list[Queues] = [{} for _ in range(min(hands, len(queues)))]
    loads = [(0, hand) for hand in range(len(batches))]
    for host in sorted(queues, key=lambda host: -len(queues[host])):
        load, hand = loads[0]
        batches[hand][host] = queues[host]
        heapq.heapreplace(loads, (load + len(queues[host]), hand))
    return batches
