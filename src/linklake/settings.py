"""Every setting, once. Flags, config keys, Prefect's form and the reference page all come from here."""

import difflib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from linklake import __version__
from linklake.errors import UsageError

PRODUCT_TOKEN = re.compile(r"[a-z0-9_-]+|\*(?!\S)")


def _units(factors: Mapping[str, int], examples: str) -> BeforeValidator:
    def convert(value: object) -> object:
        if not isinstance(value, str):
            return value
        match = re.fullmatch(r"\s*(-?\d*\.?\d+)\s*([a-z]*)\s*", value.lower())
        if not match or match[2] not in factors:
            raise ValueError(f"write it as {examples}")
        return float(match[1]) * factors[match[2]]

    return BeforeValidator(convert)


def _regex(value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error}); put \\ before a literal ( [ * + ?") from None
    return value


def _selector(value: str) -> str:
    import soupsieve  # slow to import, and few crawls need it

    try:
        soupsieve.compile(value)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        raise ValueError("not a CSS selector; write one such as price=span.price") from None
    return value


def _named(value: object) -> object:
    """Turn the command line's NAME=CSS into the table that a config file holds."""
    pairs = [value] if isinstance(value, str) else value
    if not isinstance(pairs, list):
        return value
    if not all(re.match(r"[\w-]+=", str(pair)) for pair in pairs):
        raise ValueError("write it as NAME=CSS, such as price=span.price")
    return dict(pair.split("=", 1) for pair in pairs)


def _header_value(value: str) -> str:
    if not (value.strip() and value.isascii() and value.isprintable()):
        raise ValueError("use one line of printable ASCII")
    return value.strip()


def _languages(value: object) -> object:
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list):
        return value
    codes = re.findall(r"[^\s,]+", ",".join(map(str, entries)).lower())
    if not all(re.fullmatch("[a-z]{2}", code) for code in codes):
        raise ValueError("use ISO 639-1 codes, such as de,fr")
    return codes


def _scheduler(value: str) -> str:
    match = re.fullmatch(r"\s*(?:(tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\])(?::(\d{1,5}))?/?\s*", value)
    if not match or int(match[3] or 0) > 65535:
        raise ValueError("write it as tcp://HOST:8786")
    return f"{match[1] or 'tcp'}://{match[2]}:{match[3] or 8786}"


def _existing(path: Path) -> Path:
    if not path.expanduser().is_file():
        raise ValueError("no such file; check the path")
    return path.expanduser().absolute()


NoneWord = BeforeValidator(lambda value: None if str(value).strip().lower() == "none" else value)
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Seconds = Annotated[
    float,
    Field(ge=0, le=10**9),
    _units({"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}, "seconds, or as 10m, 2h or 7d"),
]
Bytes = Annotated[
    int,
    Field(gt=0, le=10**9),
    _units({"": 1, "b": 1, "kb": 1000, "mb": 10**6, "kib": 2**10, "mib": 2**20}, "bytes, or as 500kB or 10MB"),
]
Count = Annotated[int, Field(ge=1, le=10**15)]
Limit = Annotated[Count | None, NoneWord]
Depth = Annotated[Annotated[int, Field(ge=0, le=10**9)] | None, NoneWord]
Patterns = Annotated[list[Annotated[str, AfterValidator(_regex)]], OneOrMany]
Selectors = Annotated[dict[str, Annotated[str, AfterValidator(_selector)]], BeforeValidator(_named)]
HeaderValue = Annotated[str, AfterValidator(_header_value)]
File = Annotated[Path, AfterValidator(_existing)]


def product_token(user_agent: str) -> str:
    """`examplebot`, for both "ExampleBot/1.0" and "Mozilla/5.0 (compatible; ExampleBot/1.0)"."""
    token = PRODUCT_TOKEN.search(user_agent.lower().rpartition("compatible;")[2])
    return token[0] if token else "*"


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class Settings(BaseModel):
    """How to crawl."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    lake: Path | None = Field(default=None, description="The lake's folder. Default: $LINKLAKE_LAKE, else data/lake.")
    restart: bool = Field(default=False, description="Start anew though a crawl is unfinished. Its rows are kept.")

    max_depth: Depth = Field(default=2, description="Links to follow from a seed, or none. Redirects cost no depth.")
    max_pages: Limit = Field(default=None, description="Most rows in pages, spent in queue order.")
    max_pages_per_host: Limit = Field(default=None, description="Most rows in pages for one host.")
    max_time: Annotated[Seconds | None, NoneWord] = Field(
        default=None, description="Pause after this long, such as 90, 10m or 2h. The next run resumes."
    )

    scope: Literal["host", "domain", "prefix", "any"] = Field(
        default="host",
        description="Stay on the seeds' hosts, their registered domains or their folders, or go anywhere.",
    )
    include: Patterns = Field(default=[], description="Follow only URLs in which one such regular expression matches.")
    exclude: Patterns = Field(default=[], description="Never follow URLs in which this regular expression matches.")
    allow_list: File | None = Field(default=None, description="A file of sites that are in scope, subdomains too.")
    block_list: File | None = Field(default=None, description="A file of sites that never get a request.")
    follow_nofollow: bool = Field(default=False, description="Also follow links marked nofollow.")
    traps: bool = Field(default=True, description="Drop session ids from URLs, and stop at URLs that repeat or grow.")
    sitemaps: bool = Field(default=False, description="Read the sitemaps in robots.txt, else /sitemap.xml.")
    feeds: bool = Field(default=False, description="Read the RSS and Atom feeds that pages name in link tags.")
    assets: bool = Field(default=False, description="Also request the images, scripts and styles of each page.")
    check_external: bool = Field(default=False, description="Also request each target outside the scope, once.")
    render: bool = Field(default=False, description="Run each page in Chromium, and read what its scripts made.")

    order: Literal["bfs", "dfs"] = Field(default="bfs", description="Take the oldest queued URL first, or the newest.")
    priority: Patterns = Field(default=[], description="URLs in which this regular expression matches go first.")

    delay: Seconds = Field(
        default=1.0, description="Pause from a host's reply to its next request. A longer Crawl-delay wins."
    )
    max_crawl_delay: Seconds = Field(default=60.0, description="Skip a host whose Crawl-delay is longer than this.")
    per_host: Count = Field(default=1, description="Requests in flight to one host. More than 1 needs a delay of 0.")
    rate: Annotated[Annotated[float, Field(gt=0)] | None, NoneWord] = Field(
        default=None, description="Most requests a second, all hosts together."
    )
    threads: Count = Field(default=512, description="Most requests in flight, all hosts together.")
    workers: Limit = Field(
        default=None, description="Processes that fetch, and as many that parse. Default: the cores."
    )
    dask: Annotated[Annotated[str, AfterValidator(_scheduler)] | None, NoneWord] = Field(
        default=None, description="Fetch and parse on the Dask cluster with this scheduler, such as tcp://HOST:8786."
    )

    user_agent: HeaderValue = Field(
        default=f"linklake/{__version__}",
        description="Sent as User-Agent. Its product token picks the robots.txt group.",
    )
    contact: HeaderValue | None = Field(default=None, description="Your e-mail address, sent as From.")
    timeout: Seconds = Field(default=30.0, gt=0, description="Deadline for a whole request, body included.")
    retries: int = Field(default=2, ge=0, le=20, description="Further tries after 408, 429, 5xx or a network error.")
    max_size: Bytes = Field(default=10_000_000, description="Decoded bytes kept of a body, such as 500kB or 10MB.")
    proxy: str | None = Field(default=None, description="Send every request through this http(s) proxy.")
    ca_bundle: File | None = Field(default=None, description="Trust the certificate authorities in this PEM file.")
    allow_private: bool = Field(
        default=False, description="Follow links to private, loopback and link-local addresses."
    )
    secret_block: str | None = Field(
        default=None, description="A Prefect Secret block that holds `header` and `proxy`."
    )

    select: Selectors = Field(default={}, description="NAME=CSS: keep the texts of the matches in pages.fields.")
    ranks: bool = Field(default=True, description="Fill page_ranks and domain_ranks. Their graph has to fit in memory.")
    fail_on: Annotated[Literal["broken"] | None, NoneWord] = Field(
        default=None, description="With `broken`, fail the run if a page is newly broken since the crawl before."
    )

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.per_host > 1 and self.delay:
            raise ValueError(f"--per-host {self.per_host} leaves no pause between requests. Add --delay 0.")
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
                problem = f"{flag(str(first['loc'][0]))} {first['input']!r}: {problem}."
            raise UsageError(problem) from None

    @property
    def robots_agent(self) -> str:
        return product_token(self.user_agent)

    @property
    def processes(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.workers or cores or 1


def preset(name: str, default: object) -> Any:
    """A setting as in `Settings`, with another default."""
    return Field(default=default, description=Settings.model_fields[name].description)


class DiscoverSettings(Settings):
    """How to look for domains. Breadth is the point, so no one host may use up the run."""

    max_pages_per_host: Limit = preset("max_pages_per_host", 100)


class MonitorSettings(Settings):
    """How to keep sites fresh. The crawl settings are those of a full crawl."""

    allow_list: File = Field(description="A file of the sites to keep fresh.")
    max_depth: Depth = preset("max_depth", None)
    max_pages_per_host: Limit = preset("max_pages_per_host", 1000)
    sitemaps: bool = preset("sitemaps", True)
    feeds: bool = preset("feeds", True)

    full_interval: Seconds = Field(default=7 * 86400.0, description="From a site's full crawl to its next.")
    feed_interval: Seconds = Field(default=3600.0, description="From a site's feed crawl to its next.")
    revisit_interval: Seconds = Field(
        default=7 * 86400.0, description="Until a visited site is visited again, and a failed one is tried again."
    )
    max_new_sites: int = Field(
        default=100, ge=0, le=10**6, description="Most linked sites whose start page a run visits. 0 turns it off."
    )
    languages: Annotated[list[str], BeforeValidator(_languages)] = Field(
        default=[], description="Also crawl a visited site that is in one of these languages, such as de,fr."
    )
