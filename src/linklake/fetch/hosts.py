"""What is known of a host, as plain values that pass between fetchers, machines and runs."""

from dataclasses import dataclass, field
from typing import Any

from linklake.fetch.robots import Robots
from linklake.settings import Settings


@dataclass(slots=True)
class HostState:
    wait: float = 0.0  # seconds until its next request; never a clock time, since clocks differ
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin
    failures: dict[str, int] = field(default_factory=dict)  # by origin: URLs in a row that got no answer
    raised_pause: float = 0.0  # after a 429 or 503
    latency: float = 0.0  # seconds, as a moving average

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "HostState":
        robots = {origin: Robots(**fields) for origin, fields in data["robots"].items()}
        return cls(data["wait"], robots, data["failures"], data.get("raised_pause", 0.0), data.get("latency", 0.0))

    @property
    def crawl_delay(self) -> float:
        return max((robots.crawl_delay for robots in self.robots.values()), default=0.0)

    def pause(self, settings: Settings) -> float:
        return max(settings.delay, min(self.crawl_delay, settings.max_crawl_delay), self.raised_pause)

    def update(self, updates: "HostState") -> None:
        self.wait, self.raised_pause, self.latency = updates.wait, updates.raised_pause, updates.latency
        self.robots |= updates.robots
        self.failures |= updates.failures
