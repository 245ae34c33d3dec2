"""The processes that do the tasks' heavy work."""

from collections.abc import Callable
from typing import TypeVar

from linklake.credentials import Credentials
from linklake.work.pool import Pool

T = TypeVar("T")


class Crew:
    """Fetchers mostly wait, and must be on time; parsers never wait. So they do not share a process."""

    def __init__(self, size: int, credentials: Credentials) -> None:
        self.size, self.credentials = size, credentials
        self.fetchers = Pool(size, "linklake.work.fetching")
        self.parsers = Pool(size, "linklake.work.extraction")

    def fetch(self, function: Callable[..., T], *arguments: object) -> T:
        return self.fetchers.run(function, *arguments, self.credentials)

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        return self.parsers.run(function, *arguments)

    def close(self) -> None:
        self.fetchers.close()
        self.parsers.close()
