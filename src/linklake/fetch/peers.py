"""A fetcher may probe only its own hosts, so it asks the others whether the network works. The flow carries this."""

from dataclasses import dataclass
from typing import NamedTuple

from linklake.fetch.politeness import POLL
from linklake.fetch.scheduler import Coroutine

Verdict = bool | None  # whether the network works; None without a host to tell it by


class Question(NamedTuple):
    seconds: float  # an answer from any host in the last so many shows that the network works
    sure: bool  # if not, so does an earlier one, unless a host has failed since


class Peers:
    """One fetcher's side. It has one question open at most."""

    def __init__(self) -> None:
        self.question: Question | None = None  # to be sent
        self.verdicts: dict[int, Verdict] = {}  # to be sent, by the number of another's question
        self.received: list[Verdict] = []

    def ask(self, question: Question) -> Coroutine[Verdict]:
        self.question = question
        while not self.received:
            yield POLL
        return self.received.pop()


@dataclass
class Inquiry:
    """The flow's side of one question. Fetchers go by their numbers."""

    asker: int
    question: Question
    awaited: set[int]
    verdict: Verdict = None

    def settled_by(self, fetcher: int, verdict: Verdict) -> bool:
        """One host that answers settles it. Otherwise every fetcher has to be heard."""
        self.awaited.discard(fetcher)
        self.verdict = self.verdict if verdict is None else verdict
        return bool(verdict) or not self.awaited
