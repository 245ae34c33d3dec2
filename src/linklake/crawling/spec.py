"""What one crawl is to do, and whether that resumes an unfinished crawl."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from linklake.errors import UsageError
from linklake.frontier.rules import Rules
from linklake.frontier.scope import Scope
from linklake.inputs.seeds import SeedRow
from linklake.inputs.site_lists import SiteList, SiteLists
from linklake.lake import crawls, parquet
from linklake.lake.crawls import CrawlRecord
from linklake.lake.layout import Lake
from linklake.outputs.files import OutputFiles
from linklake.settings import Settings, flag
from linklake.settings.groups import as_typed
from linklake.urls.parameters import Parameters

# These decide which URLs a crawl is about, so they cannot change halfway.
FIXED = (
    "scope", "include", "exclude", "follow_nofollow", "sitemaps", "feeds", "assets", "check_external", "render",
    "order", "priority", "census", "drop_param", "keep_param", "auto_render",
)  # fmt: skip
SHOWN_SEEDS = 3


@dataclass
class CrawlSpec:
    seeds: list[str]
    settings: Settings
    lists: SiteLists
    kind: str = "crawl"
    feed_sites: Mapping[str, str] = field(default_factory=dict)  # in a feed crawl, the site of each seed
    max_good_pages: int | None = None
    suffix: str | None = None  # every host under it is in scope
    files: OutputFiles | None = None
    seed_rows: list[SeedRow] = field(default_factory=list)  # as a user gave them

    @property
    def stored_settings(self) -> dict[str, Any]:
        """What goes into `crawls.settings`."""
        own: dict[str, Any] = {
            "max_good_pages": self.max_good_pages,
            "suffix": self.suffix,
            "only_census": self.settings.only_census,
            "parameter_names": Parameters.of(self.settings).as_regexes(),  # to compare it with an earlier crawl
        }
        return self.settings.model_dump(mode="json", exclude={"lake", "restart"}) | {k: v for k, v in own.items() if v}

    def rules(self) -> Rules:
        homes = [f"{site}/" for site in self.feed_sites.values()] or self.seeds
        # Under monitor, the other allowed sites have crawls of their own.
        scope = Scope(self.settings.scope, homes, self.lists.allow if self.kind == "crawl" else SiteList(), self.suffix)
        return Rules(self.settings, scope, self.lists.block, self.kind == "feed", self.max_good_pages)

    def difference(self, crawl: CrawlRecord) -> str | None:
        """What keeps this spec from being that crawl."""
        if set(crawl.seeds) != set(self.seeds):
            return f"other seeds ({_seed_difference(crawl.seeds, self.seeds)})"
        mine, theirs = self.stored_settings, crawl.stored_settings
        if mine.get("suffix") != theirs.get("suffix"):
            return f"another suffix ({theirs.get('suffix') or 'none'})"
        name = next((name for name in FIXED if theirs.get(name, mine[name]) != mine[name]), None)
        return name and f"another {flag(name)} ({as_typed(Settings.model_fields[name], theirs[name])})"

    @classmethod
    def of(cls, crawl: CrawlRecord, settings: Settings) -> "CrawlSpec":
        """The spec that an unfinished crawl was started for, at the pace of these settings."""
        kept = {name: value for name, value in crawl.stored_settings.items() if name in (*FIXED, "max_depth")}
        return cls(
            crawl.seeds,
            settings.model_copy(update=kept),
            SiteLists(settings),
            crawl.kind,
            suffix=crawl.stored_settings.get("suffix"),
        )


def _seed_difference(theirs: list[str], mine: list[str]) -> str:
    """Of long lists that mostly agree, only the seeds that differ tell which crawl it is."""
    if extra := set(theirs) - set(mine):
        return f"it has {_some(extra)}"
    return f"it has {_some(set(theirs))}, but not {_some(set(mine) - set(theirs))}"


def _some(seeds: set[str]) -> str:
    more = len(seeds) - SHOWN_SEEDS
    return ", ".join(sorted(seeds)[:SHOWN_SEEDS]) + (f" and {more:,} more" if more > 0 else "")


MakeSpec = Callable[[list[str], Settings], CrawlSpec]


def match_unfinished(lake: Lake, spec: CrawlSpec) -> tuple[CrawlRecord | None, list[CrawlRecord]]:
    """The crawl to resume, if any, and those to close first."""
    waiting = [crawl for crawl in crawls.unfinished(lake) if crawl.kind == spec.kind]
    for crawl in waiting if not spec.settings.restart else ():
        if not (difference := spec.difference(crawl)):
            return crawl, []
        if has_pages(lake, crawl.crawl_id):
            raise UsageError(f"{lake.path} holds an unfinished crawl with {difference}. Finish it, or pass --restart.")
    return None, waiting


def has_pages(lake: Lake, crawl_id: int) -> bool:
    """Whether any page at all could be fetched."""
    groups = (group for part in lake.live_parts("pages", crawl_id) for group in parquet.read(part, ["status"]))
    return any(status and status < 400 for group in groups for status in group["status"].to_pylist())
