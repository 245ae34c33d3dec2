"""Judges a URL by the crawl's settings, before any request."""

import re

from linklake.frontier.scope import Scope
from linklake.frontier.traps import growth_in, trap_in
from linklake.settings import Settings
from linklake.web.manners import Refusal
from linklake.web.urls import MAX_LENGTH, target_of

MAX_HOPS = 20


class Rules:
    def __init__(self, settings: Settings, scope: Scope) -> None:
        self.settings, self.scope = settings, scope
        self.include = [re.compile(pattern) for pattern in settings.include]
        self.exclude = [re.compile(pattern) for pattern in settings.exclude]

    def blocked(self, host: str) -> str | None:
        return None

    def judge(
        self,
        url: str,
        host: str,
        depth: int,
        hops: int,
        via: str,
        parent_url: str | None,
        barred: bool,
        listing: bool,
    ) -> Refusal | None:
        """Why a URL that was reached by this path is skipped; None if it is to be fetched."""
        settings = self.settings
        if via == "seed":
            return None
        if not self.scope.covers(url, host):
            return "scope", f"outside --scope {settings.scope}"
        if len(url) > MAX_LENGTH:
            return "trap", f"the URL is longer than the limit of {MAX_LENGTH} characters"
        for pattern in self.exclude:
            if pattern.search(url):
                return "excluded", f"--exclude {pattern.pattern}"
        if self.include and depth and not any(pattern.search(url) for pattern in self.include):
            return "excluded", "no --include matches"
        if hops > MAX_HOPS:
            return "too_many_redirects", f"more than the limit of {MAX_HOPS} redirects in a row"
        if barred:
            return "nofollow", "every link to it is nofollow; see --follow-nofollow"
        if settings.traps and (trap := trap_in(target_of(url)) or growth_in(url, parent_url)):
            return "trap", f"{trap}; see --no-traps"
        if settings.max_depth is not None and depth > settings.max_depth:
            return "max_depth", f"--max-depth {settings.max_depth}"
        return None
