"""What a site says of a page's use outside the page: in robots.txt, and in tdmrep.json (W3C TDMRep)."""

import json
import re
from collections import defaultdict

from linklake.fetch.politeness.scheduler import Coroutine
from linklake.fetch.robots.rules import Robots, matched_part, matches, pattern_of
from linklake.fetch.site_files import SiteFiles
from linklake.frontier.request import CrawlRequest
from linklake.frontier.rules import Rules
from linklake.parse.opt_outs import TDM, objections, preferences
from linklake.urls.normalize import origin_of

TDMREP = "tdmrep.json"
PATH = re.compile(r"/[^ \t]*")

Reservation = tuple[str, bool]  # a pattern, and whether it reserves the rights


class SiteOptOuts:
    def __init__(self, rules: Rules, files: SiteFiles) -> None:
        self.rules, self.files, self.scheduler = rules, files, files.politeness.scheduler
        self._reservations: dict[str, list[Reservation]] = {}  # by origin

    def of(self, page: CrawlRequest) -> Coroutine[list[str]]:
        """Once robots.txt has allowed the page. tdmrep.json costs a request, so only a page of a corpus asks for it."""
        origin = origin_of(page.url)
        found = in_robots(self.files.politeness.states[page.host].robots[origin], page.url)
        if (self.rules.settings.content or page.known_content) and self.rules.scope.covers(page.url, page.host):
            yield from self.scheduler.until_free((origin, TDMREP))
            if origin not in self._reservations:
                with self.scheduler.claim((origin, TDMREP)):
                    self._reservations[origin] = yield from self._read(origin)
            target = matched_part(page.url)
            if next((reserves for pattern, reserves in self._reservations[origin] if matches(pattern, target)), False):
                found.add(TDM)
        return sorted(found)

    def _read(self, origin: str) -> Coroutine[list[Reservation]]:
        """A site that does not give the file does not use the protocol, as TDMRep has it."""
        reply = yield from self.files.read(origin, TDMREP, "tdmrep")
        return read_tdmrep(reply.body or b"") if reply and reply.status == 200 else []


def read_tdmrep(body: bytes) -> list[Reservation]:
    """In the file's order, in which the first match counts."""
    try:
        rules = json.loads(body)
    except (ValueError, RecursionError):
        return []
    return [
        (pattern_of(location.encode(errors="replace").decode("latin-1")), rule.get(TDM) in (1, "1"))
        for rule in (rules if isinstance(rules, list) else [rules])
        if isinstance(rule, dict) and isinstance(location := rule.get("location"), str) and location
    ]


def in_robots(read: Robots, url: str) -> set[str]:
    """In each group, the lines with the longest matching path count.

    A Content-Usage line replaces shorter ones whole (draft-ietf-aipref-attach). Content-Signal has no such rule, so
    there an objection stands until a longer path names the same use.
    """
    stated: dict[tuple[str, ...], dict[int, list[tuple[str, str]]]] = defaultdict(lambda: defaultdict(list))
    for agent, kind, value in read.preferences:
        path = found[0] if (found := PATH.match(value)) else ""
        if matches(pattern := pattern_of(path or "/"), matched_part(url)):
            pairs = preferences(value[len(path) :])
            if kind == "usage":
                stated[agent, kind][len(pattern)] += pairs
            else:
                for use, answer in pairs:
                    stated[agent, kind, use][len(pattern)].append((use, answer))
    return objections(pair for by_length in stated.values() for pair in by_length[max(by_length)])
