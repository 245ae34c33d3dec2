"""What the flow tells a fetcher: its settings once, and then batches of URLs."""

from dataclasses import dataclass, field
from pathlib import Path

from linklake.fetch.hosts import HostState
from linklake.fetch.peers import Question, Verdict
from linklake.fetch.robots import Robots
from linklake.frontier.request import CrawlRequest
from linklake.frontier.rules import Rules


@dataclass
class FetcherSetup:
    rules: Rules
    fetchers: int  # how many share the crawl's limits
    parsers: int
    unseen_for: float  # after a crash, the seconds since a request that nobody recorded may have been made
    work_folder: Path
    session_id: str
    witnesses: list[str]  # origins that are known to work, by which to judge the network
    hosts: dict[str, HostState]  # theirs


@dataclass
class Batch:
    requests: list[CrawlRequest] = field(default_factory=list)
    hosts: dict[str, HostState] = field(default_factory=dict)  # those that the fetcher may not know
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin: to read for another fetcher, or read by one
    new_seeds: list[str] = field(default_factory=list)  # which widen the scope
    questions: dict[int, Question] = field(default_factory=dict)  # other fetchers', by number
    verdicts: list[Verdict] = field(default_factory=list)  # on its own question
