"""Every setting, once. Flags, config keys, Prefect's form and the reference page all come from here."""

import difflib
import os
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from linklake import __version__
from linklake.errors import UsageError
from linklake.settings.extractors import Extractors
from linklake.settings.form import lay_out
from linklake.settings.groups import (
    CONTENT,
    LIMITS,
    MONITORING,
    NETWORK,
    POLITENESS,
    RUNNING,
    SCOPE,
    group_of,
    setting,
    value_name,
)
from linklake.settings.user_agents import product_token
from linklake.settings.values import (
    Agents,
    Bytes,
    Count,
    DaskAddress,
    Depth,
    Elements,
    File,
    HeaderValue,
    LakeLocation,
    Languages,
    Limit,
    MediaTypes,
    NoneWord,
    OneOrMany,
    ParameterNames,
    Patterns,
    Rate,
    Seconds,
    Selectors,
    TimeLimit,
)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class Settings(BaseModel):
    """How to crawl."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, json_schema_extra=lay_out)
    only_census: ClassVar[bool] = False

    scope: Literal["host", "domain", "prefix", "any"] = setting(
        SCOPE, "host", "Stay on the seeds' hosts, their registered domains or their folders, or go anywhere."
    )
    include: Patterns = setting(SCOPE, [], "Follow only URLs that match one of these regular expressions.", "REGEX")
    exclude: Patterns = setting(SCOPE, [], "Never follow URLs that match this regular expression.", "REGEX")
    allow_list: File | None = setting(SCOPE, None, "A file of sites that are in scope, subdomains too.", "FILE")
    block_list: File | None = setting(SCOPE, None, "A file of sites that never get a request.", "FILE")
    seed_query: str | None = setting(
        SCOPE, None, "Also take the first column of this query on the lake as seeds. It can only read.", "SQL"
    )
    skip_bad_seeds: bool = setting(
        SCOPE, False, "Run although some seeds are no URLs. `seed_results` names them. Site lists must still be right."
    )
    follow_nofollow: bool = setting(SCOPE, False, "Also follow links marked nofollow.")
    traps: bool = setting(SCOPE, True, "Drop session ids from URLs, and skip URLs that repeat or grow.")
    drop_param: ParameterNames = setting(
        SCOPE, [], "Drop this query parameter from a site's links to its own pages. * stands for any text.", "NAME"
    )
    keep_param: ParameterNames = setting(
        SCOPE, [], "Keep this query parameter, even if it looks like a click id or --drop-param matches it.", "NAME"
    )
    sitemaps: bool = setting(SCOPE, False, "Read the sitemaps in robots.txt, else /sitemap.xml.")
    feeds: bool = setting(SCOPE, False, "Read the RSS and Atom feeds that pages name in link tags.")
    assets: bool = setting(SCOPE, False, "Also request the images, scripts and styles of each page.")
    soft_404: bool = setting(SCOPE, False, "Also ask each site for one made-up URL, for the audit's rule soft_404.")
    check_external: bool = setting(SCOPE, False, "Also request each target outside the scope, once.")

    max_depth: Depth = setting(LIMITS, 2, "Links to follow from a seed, or none. Redirects cost no depth.", "N")
    max_pages: Limit = setting(LIMITS, None, "Most pages to request, taken in queue order.", "N")
    max_pages_per_host: Limit = setting(LIMITS, None, "Most pages to request from one host.", "N")
    max_time: TimeLimit = setting(LIMITS, None, "Time until the crawl pauses. The next run resumes it.", "DURATION")
    patience: Seconds = setting(
        NETWORK, 300.0, "How long to wait for a host that has stopped answering, or for the network.", "DURATION"
    )
    max_size: Bytes = setting(LIMITS, 10_000_000, "Most bytes kept of a body, after decompression.", "SIZE")
    order: Literal["bfs", "dfs"] = setting(LIMITS, "bfs", "Breadth first (the oldest queued URL), or depth first.")
    priority: Patterns = setting(LIMITS, [], "URLs that match this regular expression go first.", "REGEX")

    delay: Seconds = setting(
        POLITENESS, 1.0, "Time from a host's reply to its next request. A longer Crawl-delay wins.", "DURATION"
    )
    max_crawl_delay: Seconds = setting(
        POLITENESS, 60.0, "Skip a host whose Crawl-delay is longer than this.", "DURATION"
    )
    per_host: Count = setting(POLITENESS, 1, "Concurrent requests to one host. More than 1 needs a delay of 0.", "N")
    per_server: Count = setting(
        POLITENESS, 20, "Most requests in one --delay to all hosts of one registered domain, or on one address.", "N"
    )
    rate: Rate = setting(POLITENESS, None, "Most requests a second, all hosts together.", "N")
    user_agent: HeaderValue = setting(
        POLITENESS,
        f"linklake/{__version__}",
        "Sent as User-Agent. Its product token picks the robots.txt group.",
        "TEXT",
    )
    obey: Agents = setting(POLITENESS, [], "Also obey the robots.txt group of this agent, such as GPTBot.", "TOKEN")
    reuse: TimeLimit = setting(
        POLITENESS,
        None,
        "Take from the lake, with no request, each answer that is no older than this. Failures are requested again.",
        "DURATION",
    )
    contact: HeaderValue | None = setting(POLITENESS, None, "Your e-mail address, sent as From.", "EMAIL")

    timeout: Seconds = setting(NETWORK, 30.0, "Time allowed for a whole request, body included.", "DURATION", gt=0)
    retries: int = setting(NETWORK, 2, "Retries after 408, 429, 5xx or a network error.", "N", ge=0, le=20)
    proxy: str | None = setting(NETWORK, None, "Send every request through this http(s) proxy.", "URL")
    ca_bundle: File | None = setting(NETWORK, None, "Trust the certificate authorities in this PEM file.", "FILE")
    allow_private: bool = setting(NETWORK, False, "Follow links to private, loopback and link-local addresses.")
    secret_block: str | None = setting(
        NETWORK, None, "A Prefect Secret block that holds `header`, `login`, `proxy` and `notify`.", "NAME"
    )

    render: bool = setting(CONTENT, False, "Run each page's JavaScript in Chromium, and read the result.")
    auto_render: bool = setting(CONTENT, False, "As --render, but only for the pages that are empty without it.")
    select: Selectors = setting(
        CONTENT, {}, "Keep a CSS selector's matches in pages.fields. It may end in ::text or ::attr(NAME).", "NAME=CSS"
    )
    extractor: Extractors = setting(
        CONTENT,
        [],
        "Call this function with each good page, and keep its dicts in records. Or MODULE:FUNCTION.",
        "FILE.py:FUNCTION",
    )
    extractor_timeout: Seconds = setting(CONTENT, 10.0, "Time allowed for an extractor on one page.", "DURATION", gt=0)
    content: bool = setting(CONTENT, False, "Keep main text, Markdown and structured data. Reads PDFs too.")
    census: bool = setting(
        CONTENT, False, "Also find each site's technologies and third parties, and ask for llms.txt and the like."
    )
    technologies: File | None = setting(CONTENT, None, "More rules by which a census finds technologies.", "FILE")
    store: MediaTypes = setting(
        CONTENT, [], "Also keep the bodies of this media type, such as application/pdf or text/*.", "TYPE"
    )
    ignore_changes: Elements = setting(CONTENT, [], "These elements never count as a change.", "CSS")
    ranks: bool = setting(CONTENT, True, "Fill page_ranks, host_ranks and domain_ranks. Each graph must fit in memory.")

    lake: LakeLocation | None = setting(
        RUNNING, None, "The lake's folder, or s3://BUCKET/PREFIX. Default: $LINKLAKE_LAKE, else data/lake.", "PATH"
    )
    restart: bool = setting(RUNNING, False, "Start a new crawl rather than resume an unfinished one, whose rows stay.")
    threads: Count = setting(RUNNING, 512, "Most concurrent requests, all hosts together.", "N")
    workers: Limit = setting(
        RUNNING, None, "Processes that parse; for every four, one more fetches. Default: the cores.", "N"
    )
    dask: DaskAddress = setting(
        RUNNING, None, "Fetch and parse on the Dask cluster with this scheduler, such as tcp://HOST:8786.", "ADDRESS"
    )
    fail_on: Annotated[Literal["broken", "error", "warning"] | None, NoneWord] = setting(
        RUNNING,
        None,
        "With `broken`, fail the run if a page is newly broken since the last crawl of related seeds. "
        "With `error` or `warning`, if the audit has a finding of at least that severity. "
        "With any, if a seed's site could not be seen.",
        "broken|error|warning",
    )
    judge_all: bool = setting(
        RUNNING,
        False,
        "The audit also judges pages that say noindex or name another as canonical, as on a staging site.",
    )
    skip_rule: Annotated[list[str], OneOrMany] = setting(
        RUNNING, [], "The audit leaves out the findings of this rule, and counts them.", "RULE"
    )
    skip_url: Patterns = setting(
        RUNNING, [], "The audit leaves out the findings whose page or target matches this, and counts them.", "REGEX"
    )
    baseline: Annotated[File | None, NoneWord] = setting(
        RUNNING, None, "The audit leaves out the findings in this file, which --save-baseline writes.", "FILE"
    )

    @field_validator("*", mode="wrap")
    @classmethod
    def _name_bad_value(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        """Prefect reports only the field and the message."""
        try:
            return validate(value)
        except ValidationError as error:
            first = error.errors()[0]
            raise ValueError(f"{first['input']!r}: {first['msg'].removeprefix('Value error, ')}") from None

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.per_host > 1 and self.delay:
            raise ValueError(f"--per-host {self.per_host} leaves no pause between requests. Add --delay 0.")
        if self.technologies and not self.census:
            raise ValueError("--technologies has rules for a census. Add --census.")
        return self

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate what a user wrote, with a one-line error."""
        for name in values.keys() - cls.model_fields.keys():
            close = difflib.get_close_matches(name, cls.model_fields, 1)
            fix = f"Did you mean {close[0]}?" if close else "See --help for the settings."
            raise UsageError(f"There is no setting {name!r}. {fix}")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"].removeprefix("Value error, ")
            if first["type"] == "missing":
                problem = f"{flag(str(first['loc'][0]))} is missing. See --help."
            elif first["loc"]:
                problem = f"{flag(str(first['loc'][0]))} {problem}."
            raise UsageError(problem) from None

    @property
    def robots_agent(self) -> str:
        return product_token(self.user_agent)

    @property
    def renders(self) -> bool:
        return self.render or self.auto_render

    @property
    def scrapes(self) -> bool:
        return bool(self.select or self.extractor or self.content)

    def stores(self, media_type: str) -> bool:
        """Whether --store names this type."""
        return bool(self.store) and any(fnmatchcase(media_type, pattern) for pattern in self.store)

    @property
    def processes(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.workers or cores or 1


def preset(name: str, default: object) -> Any:
    """A setting as in `Settings`, with another default."""
    field = Settings.model_fields[name]
    return setting(group_of(field), default, field.description or "", value_name(field))


class DiscoverSettings(Settings):
    """How to look for domains. Breadth is the point, so no one host may use up the run."""

    max_pages_per_host: Limit = preset("max_pages_per_host", 100)


class CensusSettings(Settings):
    """How to take a census. Many of a list's domains are dead, so none is waited for long."""

    only_census: ClassVar[bool] = True
    # These make a census what it is: the start pages alone, with a few requests to each host.
    fixed: ClassVar[tuple[str, ...]] = (
        "census", "max_depth", "sitemaps", "feeds", "assets", "soft_404", "check_external", "render", "fail_on",
        "auto_render",
    )  # fmt: skip

    census: bool = preset("census", True)
    max_depth: Depth = preset("max_depth", 0)
    skip_bad_seeds: bool = preset("skip_bad_seeds", True)
    patience: Seconds = preset("patience", 30.0)
    timeout: Annotated[Seconds, Field(gt=0)] = preset("timeout", 15.0)
    retries: Annotated[int, Field(ge=0, le=20)] = preset("retries", 1)
    ranks: bool = preset("ranks", False)

    @model_validator(mode="after")
    def _visits_start_pages(self) -> Self:
        for name in self.fixed:
            if getattr(self, name) != CensusSettings.model_fields[name].default:
                raise ValueError(f"A census visits start pages alone. For {flag(name)}, use `crawl --census`.")
        return self


class CheckSettings(Settings):
    """How to check the links of one's own site."""

    fixed: ClassVar[tuple[str, ...]] = ("seed_query", "skip_bad_seeds", "secret_block", "dask")

    base_url: str | None = setting(SCOPE, None, "Where a build folder will be published.", "URL")
    follow_nofollow: bool = preset("follow_nofollow", True)
    sitemaps: bool = preset("sitemaps", True)
    feeds: bool = preset("feeds", True)
    assets: bool = preset("assets", True)
    max_depth: Depth = preset("max_depth", None)
    max_size: Bytes = preset("max_size", 50_000_000)
    patience: Seconds = preset("patience", 30.0)
    fail_on: Annotated[Literal["error", "warning"] | None, NoneWord] = setting(
        RUNNING, "error", "Exit with status 1 if a finding has at least this severity.", "error|warning|none"
    )
    all_rules: bool = setting(RUNNING, False, "Apply all of the audit's rules, and not only those about links.")

    @model_validator(mode="after")
    def _runs_alone(self) -> Self:
        if name := next((name for name in self.fixed if getattr(self, name)), None):
            raise ValueError(f"A check has no {flag(name)}. Use `crawl` and `audit`.")
        return self


class MonitorSettings(Settings):
    """How to keep sites fresh. The crawl settings are those of a full crawl."""

    allow_list: File = setting(MONITORING, ..., "A file of the sites to keep fresh.", "FILE")
    seed_query: Annotated[SkipJsonSchema[str | None], Field(exclude=True)] = preset("seed_query", None)
    max_depth: Depth = preset("max_depth", None)
    max_pages_per_host: Limit = preset("max_pages_per_host", 1000)
    sitemaps: bool = preset("sitemaps", True)
    feeds: bool = preset("feeds", True)

    full_interval: Seconds = setting(MONITORING, 7 * 86400.0, "Time between a site's full crawls.", "DURATION")
    min_interval: TimeLimit = setting(
        MONITORING, None, "Shorten the interval of a site that has changed by a fifth, down to this.", "DURATION"
    )
    max_interval: TimeLimit = setting(
        MONITORING, None, "Lengthen the interval of a site that has not changed by two fifths, up to this.", "DURATION"
    )
    feed_interval: Seconds = setting(MONITORING, 3600.0, "Time between a site's feed crawls.", "DURATION")
    revisit_interval: Seconds = setting(
        MONITORING,
        7 * 86400.0,
        "Time until a linked site is visited again, and the longest wait for a failed site.",
        "DURATION",
    )
    max_new_sites: int = setting(
        MONITORING, 100, "Most linked sites whose start page a run visits. 0 turns it off.", "N", ge=0, le=10**6
    )
    languages: Languages = setting(
        MONITORING, [], "Also crawl a visited site that is in one of these languages, such as de,fr.", "CODES"
    )

    @model_validator(mode="after")
    def _has_no_seeds(self) -> Self:
        if self.seed_query:
            raise ValueError("monitor takes its sites from --allow-list. Leave out --seed-query.")
        return self

    @model_validator(mode="after")
    def _has_room_for_an_interval(self) -> Self:
        if self.min_interval is not None and self.max_interval is not None and self.min_interval > self.max_interval:
            raise ValueError("--min-interval is longer than --max-interval. Swap them.")
        return self

    def bounded(self, interval: float) -> float:
        """Without a bound on one side, an interval does not move that way from where it starts."""
        least = (
            min(self.full_interval, self.max_interval or self.full_interval)
            if self.min_interval is None
            else self.min_interval
        )
        most = max(self.full_interval, least) if self.max_interval is None else self.max_interval
        return min(max(interval, least), most)
