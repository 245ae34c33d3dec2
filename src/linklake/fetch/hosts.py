"""What is known of a host, as plain values that pass between fetchers, machines and runs."""

from dataclasses import dataclass, field
from typing import Any

from linklake.fetch.robots import Robots
from linklake.settings import Settings
from linklake.urls.domains import domain_of


@dataclass(slots=True)
class HostState:
    wait: float = 0.0  # seconds until its next request; never a clock time, since clocks differ
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin
    failures: dict[str, int] = field(default_factory=dict)  # by origin: URLs in a row that got no answer
    answered: dict[str, bool] = field(default_factory=dict)  # the origins that have, in this crawl
    given_up: dict[str, str] = field(default_factory=dict)  # by origin: why
    raised_pause: float = 0.0  # after a 429 or 503
    latency: float = 0.0  # seconds, as a moving average

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "HostState":
        robots = {origin: Robots(**fields) for origin, fields in data["robots"].items()}
        return cls(**data | {"robots": robots})  # type: ignore[arg-type]

    @property
    def crawl_delay(self) -> float:
        return max((robots.crawl_delay for robots in self.robots.values()), default=0.0)

    def pause(self, settings: Settings) -> float:
        return max(settings.delay, min(self.crawl_delay, settings.max_crawl_delay), self.raised_pause)

    def update(self, updates: "HostState") -> None:
        self.wait, self.raised_pause, self.latency = updates.wait, updates.raised_pause, updates.latency
        self.robots |= updates.robots
        self.failures |= updates.failures
        self.answered |= updates.answered
        self.given_up |= updates.given_up


class Ownership:
    """The hosts that one fetcher may talk to: those of its registered domains, or any if it is `alone`."""

    def __init__(self, alone: bool) -> None:
        self.alone = alone
        self._domains: set[str] = set()

    def add(self, host: str) -> None:
        if not self.alone:
            self._domains.add(domain_of(host))

    def covers(self, host: str) -> bool:
        return self.alone or domain_of(host) in self._domains
