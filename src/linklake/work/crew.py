"""The processes that do the tasks' heavy work."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from linklake.credentials import Credentials
from linklake.work.pool import Pool, start_ahead

T = TypeVar("T")
FETCHER, PARSER = "linklake.work.fetching", "linklake.work.extraction"


def muster(size: int) -> None:
    """Start a crew's first workers now, so that they get ready while Prefect is imported."""
    for module in (FETCHER, PARSER):
        start_ahead(min(size, 2), module)


class Crew:
    """Fetchers mostly wait, and must be on time; parsers never wait. So they do not share a process."""

    def __init__(self, size: int, credentials: Credentials) -> None:
        self.size, self.credentials = size, credentials
        self.fetchers, self.parsers = Pool(size, FETCHER), Pool(size, PARSER)

    def fetch(self, function: Callable[[Path, Credentials], T], batch: Path) -> T:
        return self.fetchers.run(function, batch, self.credentials)

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        return self.parsers.run(function, *arguments)

    def close(self) -> None:
        self.fetchers.close()
        self.parsers.close()
