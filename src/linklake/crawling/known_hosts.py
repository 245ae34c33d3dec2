"""What a run knows of the hosts before its first request, by which it judges an outage."""

import itertools

from linklake.crawling.session import Session
from linklake.fetch.outages import WITNESSES
from linklake.frontier.store import Frontier
from linklake.urls.normalize import host_of


def recall_hosts(frontier: Frontier, session: Session) -> list[str]:
    """Note the origins that have answered in this crawl. Returns a few of those, or of seeds that worked before."""
    session.hosts.note_answered(answered := frontier.answered_sites())
    seeds = (site for site in frontier.working_sites() if host_of(f"{site}/") in session.seed_hosts)
    allowed = (site for site in itertools.chain(answered, seeds) if not frontier.rules.block.entry_for(f"{site}/"))
    return list(itertools.islice(allowed, WITNESSES + 1))
