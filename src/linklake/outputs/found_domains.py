"""sites.json, for `linklake discover`."""

import json
from pathlib import Path

from linklake.errors import UsageError
from linklake.frontier.store import Frontier
from linklake.inputs.lists import read_text
from linklake.lake.catalog import scan
from linklake.lake.layout import write_text
from linklake.outputs.files import check_folder
from linklake.urls.domains import domain_of, is_under
from linklake.urls.normalize import host_of


class FoundDomains:
    def __init__(self, path: Path, suffix: str, seeds: list[str]) -> None:
        check_folder(path.parent)
        self.path, self.suffix, self.seeds = path, suffix, seeds
        self.new: dict[str, str] = {}  # each domain that this run added, and the page that named it
        self._parts: set[str] | None = None
        self._read()

    def update(self, frontier: Frontier) -> list[str]:
        found: dict[str, str] = {}
        if first := self._parts is None:
            found |= {host_of(url): url for url in self.seeds}
        parts = {part.name for part in frontier.lake.live_parts("pages", frontier.crawl_id)}
        if fresh := parts - (self._parts or set()):
            links = scan(frontier.lake.live / "links" / name for name in fresh)
            found = (
                dict(
                    frontier.catalog.execute(f"select target_host, min(source_url) from {links} group by 1").fetchall()
                )
                | found
            )
        known = self._read()
        new = {domain_of(host): page for host, page in sorted(found.items()) if is_under(host, self.suffix)}
        new = {domain: page for domain, page in new.items() if domain not in known}
        if new or first:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_text(self.path, json.dumps(sorted({*known, *new}), indent=2) + "\n", durable=True)
        self._parts = parts
        self.new |= new
        return [f"New domain: {domain}, on {page}" for domain, page in new.items()]

    def _read(self) -> set[str]:
        """Read anew each time, so that an edit during the run is kept."""
        try:
            domains = json.loads((read_text(self.path).strip() if self.path.exists() else "") or "[]")
        except ValueError:
            domains = None
        if not (isinstance(domains, list) and all(isinstance(domain, str) for domain in domains)):
            raise UsageError(
                f'{self.path} is damaged: it should be JSON such as ["a.rw"]. Fix it, or give another --out.'
            )
        return set(domains)
