"""A census in numbers and in words."""

from dataclasses import dataclass

from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog

STATES = ["live", "moved", "parked", "blocked", "error", "unreachable"]
NOT_VISITED = "not visited"


@dataclass(frozen=True)
class CensusCounts:
    """The rows by state, and by state and failure."""

    states: dict[str, int]
    failures: dict[str, dict[str, int]]

    def lines(self) -> list[str]:
        lines = [f"The census has {count(sum(self.states.values()), 'row')}:"]
        for state, rows in self.states.items():
            causes = ", ".join(f"{number:,} {failure}" for failure, number in self.failures.get(state, {}).items())
            lines.append(f"  {rows:>7,} {state}" + (f" ({causes})" if causes else ""))
        return lines


def count_census(catalog: Catalog, crawl_id: int) -> CensusCounts:
    counts = CensusCounts({}, {})
    found = catalog.execute(f"""
        select coalesce(state, '{NOT_VISITED}'), failure, count(*) from _census([{crawl_id}])
        group by state, failure order by list_position({STATES}, state), 3 desc, failure
    """)
    for state, failure, rows in found.fetchall():
        counts.states[state] = counts.states.get(state, 0) + rows
        if failure:
            counts.failures.setdefault(state, {})[failure] = rows
    return counts
