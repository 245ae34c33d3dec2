"""The commands that a crawl's state gives, and the events that it is told of. One event answers each command."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from linklake.fetch.answers import Answers
from linklake.fetch.calls import Call
from linklake.frontier.request import Answer, CrawlRequest
from linklake.lake.compaction import Compaction


class Fetch(NamedTuple):
    number: int
    fetcher: int
    call: Call


class Answered(NamedTuple):
    number: int
    result: object


class FetcherLost(NamedTuple):
    """Stands for the answers to all that it was sent."""

    fetcher: int
    error: Exception


class Store(NamedTuple):
    answers: Answers
    hosts: set[str]  # whose state is saved first


class Stored(NamedTuple):
    file: Path | None  # None if there were no answers


class Parse(NamedTuple):
    file: Path


class Parsed(NamedTuple):
    part: str
    pages: list[Answer]


class Compact(NamedTuple):
    compaction: Compaction


class Compacted(NamedTuple):
    compaction: Compaction


class Failed(NamedTuple):
    command: Parse | Compact


class Dedupe(NamedTuple):
    """All that the frontier has yet to hear of."""

    parsed: list[Parsed]
    skips: list[Answer]
    compacted: list[Compaction]
    sitemaps: dict[str, list[str]]  # by origin, from its robots.txt
    seconds: float  # of work that each host is to have queued; 0 once the run is stopping


class Deduped(NamedTuple):
    level: int | None  # the next to settle, if any
    has_more: bool  # to do without a further answer
    requests: list[CrawlRequest]
    new_seeds: list[str]  # the targets of seeds' redirects, which widen the scope
    compactions: list[Compaction]
    stored: int  # pages so far
    remaining: int  # known URLs that the budgets cover
    remaining_by_host: Counter[str]


class Status(NamedTuple):
    """What holds outside the crawl."""

    parsers: int
    is_held: bool = False  # by a pause in Prefect, or by a bucket that is behind
    must_stop: bool = False  # since --max-time is up


class Tick(NamedTuple):
    """The state's next deadline has come."""


class Abort(NamedTuple):
    """The run is ending for an error or a signal. What has been fetched is stored for the next."""


class EndLevel(NamedTuple):
    """The level's tasks end. The next level's begin with a Status."""

    error: Exception | None = None  # with one, only the fetch task ends, and its retry begins with a Status


Command = Fetch | Store | Parse | Compact | Dedupe | EndLevel
Event = Answered | FetcherLost | Stored | Parsed | Compacted | Failed | Deduped | Status | Tick | Abort
