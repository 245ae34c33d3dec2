"""sites.json, for `linklake discover`."""

import json
from pathlib import Path

from linklake.errors import UsageError
from linklake.frontier.store import Frontier
from linklake.inputs.lists import read_text
from linklake.lake.storage import write_text
from linklake.outputs.files import check_folder
from linklake.urls.domains import domain_of, is_under
from linklake.urls.normalize import host_of


class FoundDomains:
    def __init__(self, path: Path, suffix: str, seeds: list[str]) -> None:
        check_folder(path.parent)
        self.path, self.suffix, self.seeds = path, suffix, seeds
        self.new: dict[str, str] = {}  # each domain that this run added, and the page that named it
        self._is_first = True
        self._read()

    def update(self, frontier: Frontier) -> list[str]:
        first, self._is_first = self._is_first, False
        found = frontier.take_linked_hosts() | {host_of(url): url for url in self.seeds if first}
        known = self._read()
        new = {domain_of(host): page for host, page in sorted(found.items()) if is_under(host, self.suffix)}
        new = {domain: page for domain, page in new.items() if domain not in known}
        if new or first:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_text(self.path, json.dumps(sorted({*known, *new}), indent=2) + "\n", durable=True)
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
