"""What one crawl is to do, and whether that goes on from an unfinished crawl."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from linklake.errors import UsageError
from linklake.frontier.rules import Rules
from linklake.frontier.scope import Scope
from linklake.frontier.sitelists import SiteList, SiteLists
from linklake.lake import crawls, parquet
from linklake.lake.crawls import Crawl
from linklake.lake.layout import Lake
from linklake.outlets.outlet import Outlet
from linklake.settings import Settings, flag

# These decide which URLs a crawl is about, so they cannot change halfway.
FIXED = (
    "scope", "include", "exclude", "follow_nofollow", "sitemaps", "feeds", "assets", "check_external", "render",
    "order", "priority",
)  # fmt: skip


@dataclass
class Job:
    seeds: list[str]
    settings: Settings
    lists: SiteLists
    kind: str = "crawl"
    owners: Mapping[str, str] = field(default_factory=dict)  # in a feed crawl, the site of each seed
    max_good_pages: int | None = None
    suffix: str | None = None  # every host under it is in scope
    outlet: Outlet | None = None

    @property
    def setting(self) -> dict[str, Any]:
        """What goes into `crawls.settings`."""
        own = {"max_good_pages": self.max_good_pages, "suffix": self.suffix}
        return self.settings.model_dump(mode="json", exclude={"lake", "restart"}) | {k: v for k, v in own.items() if v}

    def rules(self) -> Rules:
        homes = [f"{site}/" for site in self.owners.values()] or self.seeds
        # Under monitor, the other allowed sites have turns of their own.
        scope = Scope(self.settings.scope, homes, self.lists.allow if self.kind == "crawl" else SiteList(), self.suffix)
        return Rules(self.settings, scope, self.lists.block, self.kind == "feed", self.max_good_pages)

    def difference(self, crawl: Crawl) -> str | None:
        """What keeps this job from being that crawl."""
        if set(crawl.seeds) != set(self.seeds):
            return "other seeds"
        mine, theirs = self.setting, crawl.setting
        if mine.get("suffix") != theirs.get("suffix"):
            return "another suffix"
        return next((f"another {flag(name)}" for name in FIXED if theirs.get(name, mine[name]) != mine[name]), None)

    @classmethod
    def of(cls, crawl: Crawl, settings: Settings) -> "Job":
        """The job that an unfinished crawl was started for, at the pace of these settings."""
        kept = {name: value for name, value in crawl.setting.items() if name in (*FIXED, "max_depth")}
        return cls(
            crawl.seeds,
            settings.model_copy(update=kept),
            SiteLists(settings),
            crawl.kind,
            suffix=crawl.setting.get("suffix"),
        )


MakeJob = Callable[[list[str], Settings], Job]


def match_unfinished(lake: Lake, job: Job) -> tuple[Crawl | None, list[Crawl]]:
    """The crawl to go on with, if any, and those to close first."""
    waiting = [crawl for crawl in crawls.unfinished(lake) if crawl.kind == job.kind]
    for crawl in waiting if not job.settings.restart else ():
        if not (difference := job.difference(crawl)):
            return crawl, []
        if has_pages(lake, crawl.crawl_id):
            raise UsageError(f"{lake.path} holds an unfinished crawl with {difference}. Finish it, or pass --restart.")
    return None, waiting


def has_pages(lake: Lake, crawl_id: int) -> bool:
    """Whether any page at all could be fetched."""
    groups = (group for part in lake.live_parts("pages", crawl_id) for group in parquet.read(part))
    return any(status and status < 400 for group in groups for status in group["status"].to_pylist())
