"""Where the tasks' heavy work is done: in pools of local processes, or in the task itself on a cluster."""

from collections.abc import Callable
from typing import TypeVar

from linklake.credentials import Credentials
from linklake.work.pool import Pool

T = TypeVar("T")


class Crew:
    """Does the work on the spot. It can travel to another machine."""

    def __init__(self, size: int, credentials: Credentials) -> None:
        self.size, self.credentials = size, credentials

    def fetch(self, function: Callable[..., T], *arguments: object) -> T:
        return function(*arguments, self.credentials)

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        return function(*arguments)

    def close(self) -> None:
        pass


class LocalCrew(Crew):
    """Fetchers mostly wait, and must be on time; parsers never wait. So they do not share a process."""

    def __init__(self, size: int, credentials: Credentials) -> None:
        super().__init__(size, credentials)
        self.fetchers = Pool(size, "linklake.work.fetching")
        self.parsers = Pool(size, "linklake.work.extraction")

    def fetch(self, function: Callable[..., T], *arguments: object) -> T:
        return self.fetchers.run(function, *arguments, self.credentials)

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        return self.parsers.run(function, *arguments)

    def close(self) -> None:
        self.fetchers.close()
        self.parsers.close()
