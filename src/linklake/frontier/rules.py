"""Checks a URL against the crawl's settings, before any request."""

import re
from dataclasses import dataclass

from linklake.frontier.logouts import LOGOUT_URL
from linklake.frontier.scope import Scope
from linklake.frontier.traps import growth_in, may_be_growing, trap_in
from linklake.inputs.site_lists import SiteList
from linklake.settings import Settings
from linklake.urls.normalize import MAX_LENGTH, target_of, upper_escapes

MAX_HOPS = 20
NAMED = ("canonical", "alternate", "reference")
CHECKED_KINDS = ("asset", *NAMED)  # their targets are requested, but nothing on them is followed

Refusal = tuple[str, str]  # urls.reason, urls.detail


@dataclass
class Rules:
    settings: Settings
    scope: Scope
    block: SiteList
    new_entries_only: bool  # as in a feed crawl
    max_good_pages: int | None  # a budget that only whole HTML pages with status 200 spend
    logged_in: bool = False  # so that a link which logs out would spoil the crawl

    def __post_init__(self) -> None:
        self.include = [re.compile(upper_escapes(pattern)) for pattern in self.settings.include]
        self.exclude = [re.compile(upper_escapes(pattern)) for pattern in self.settings.exclude]
        self.priority = [re.compile(upper_escapes(pattern)) for pattern in self.settings.priority]

    @property
    def has_budget(self) -> bool:
        return bool(self.settings.max_pages or self.settings.max_pages_per_host or self.max_good_pages)

    def must_wait(self, url: str, host: str, depth: int, via: str, listing: bool, check_only: bool, level: int) -> bool:
        """Whether a URL that passed could be ruled out by a better path, or be requested in another way."""
        if listing:
            return depth > level
        if self.settings.traps and may_be_growing(url):
            return True
        if not level and self.settings.check_external and not self.scope.covers(url, host):
            return True  # a seed's redirect may yet bring it into scope
        depth = min(depth, self.settings.max_depth or 0) if check_only else depth  # a link too deep does not count
        return via != "a" and self.check(url, host, depth, 0, "a", None, False, False) is not None

    def excludes(self, url: str) -> bool:
        """For a request that no link leads to, such as a script's."""
        logs_out = self.logged_in and LOGOUT_URL.search(target_of(url))
        return bool(logs_out) or any(pattern.search(url) for pattern in self.exclude)

    def goes_first(self, url: str, hops: int, inherited: bool) -> bool:
        """A redirect's target has the priority of its source, whose place it takes."""
        return inherited if hops else any(pattern.search(url) for pattern in self.priority)

    @property
    def followed_kinds(self) -> list[str]:
        settings = self.settings
        optional = {
            ("a", "next", "frame", "refresh"): not self.new_entries_only,
            ("sitemap", "sitemap_file"): settings.sitemaps and not self.new_entries_only,
            ("feed",): settings.feeds and not self.new_entries_only,
            ("entry",): settings.sitemaps or settings.feeds,  # a feed may serve as a sitemap
            ("asset",): settings.assets,
            NAMED: settings.assets or settings.check_external,
        }
        return ["redirect", *(kind for kinds, wanted in optional.items() if wanted for kind in kinds)]

    def check(
        self,
        url: str,
        host: str,
        depth: int,
        hops: int,
        via: str,
        parent_url: str | None,
        barred: bool,
        listing: bool,
        check_only: bool = False,
    ) -> Refusal | None:
        """Why a URL that was reached by this path is skipped; None if it is to be fetched."""
        settings = self.settings
        if entry := self.block.entry_for(url):
            return "blocked", f"--block-list names {entry}"
        inside = self.scope.covers(url, host)
        if via == "seed" and (inside or listing):
            return None
        # A site may keep its sitemaps and feeds anywhere, and its images outside the seed's folder.
        if not (inside or listing or settings.check_external or (check_only and self.scope.has_host(host))):
            return "scope", f"outside --scope {settings.scope}"
        only_checked = check_only or not (inside or listing)  # which is part of reading the page that names it
        if len(url) > MAX_LENGTH:
            return "trap", f"the URL is longer than the limit of {MAX_LENGTH} characters"
        for pattern in self.exclude:
            if pattern.search(url):
                return "excluded", f"--exclude {pattern.pattern}"
        included = any(pattern.search(url) for pattern in self.include) if self.include else False
        if self.include and depth and not (listing or only_checked or included):
            return "excluded", "no --include matches"
        if hops > MAX_HOPS:
            return "too_many_redirects", f"more than the limit of {MAX_HOPS} redirects in a row"
        if self.logged_in and (via == "logout" or LOGOUT_URL.search(target_of(url))) and not included:
            return "excluded", "it would log out; see --include"
        if only_checked and not (via == "asset" and hops):  # style sheets could name each other without end
            return None
        if barred:
            return "nofollow", "every link to it is nofollow; see --follow-nofollow"
        if settings.traps and (trap := trap_in(target_of(url)) or growth_in(url, parent_url)):
            return "trap", f"{trap}; see --no-traps"
        if settings.max_depth is not None and depth > settings.max_depth and via != "redirect" and not only_checked:
            return "max_depth", f"--max-depth {settings.max_depth}"
        return None
