"""What is known of a host, as plain values that pass between batches, machines and runs."""

from dataclasses import dataclass, field
from typing import Any

from linklake.fetch.robots import Robots


@dataclass(slots=True)
class HostState:
    wait: float = 0.0  # seconds until its next request; never a clock time, since clocks differ
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin
    failures: dict[str, int] = field(default_factory=dict)  # by origin: URLs in a row that got no answer

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "HostState":
        robots = {origin: Robots(**fields) for origin, fields in data["robots"].items()}
        return cls(data["wait"], robots, data["failures"])

    @property
    def crawl_delay(self) -> float:
        return max((robots.crawl_delay for robots in self.robots.values()), default=0.0)

    def update(self, updates: "HostState") -> None:
        self.wait = updates.wait
        self.robots |= updates.robots
        self.failures |= updates.failures
