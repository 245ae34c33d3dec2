"""Runs a flow from Python or the command line. Input is checked before Prefect is even imported."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from linklake import credentials
from linklake.analysis.extracted import Extracted
from linklake.analysis.summary import Summary
from linklake.crawling import commands
from linklake.crawling.seeds import typed_rows, with_queried
from linklake.crawling.spec import MakeSpec, match_unfinished
from linklake.credentials import Credentials
from linklake.inputs.seeds import Seed, SeedRow, distinct_urls, is_file, save_rows
from linklake.inputs.site_lists import SiteLists
from linklake.lake.layout import Lake
from linklake.lake.lock import check_writable
from linklake.runtime.requirements import check_requirements
from linklake.runtime.server.calling import call_flow
from linklake.scraping.crawls import chosen_crawls
from linklake.settings import CensusSettings, DiscoverSettings, MonitorSettings, Settings
from linklake.workers.pools import prestart_workers

S = TypeVar("S", bound=Settings)
Seeds = Seed | Iterable[Seed]
INLINE_SEEDS = 100_000  # characters; Prefect takes 512 KiB of parameters
SAVE_DEFAULTS = {"scope": "any", "max_depth": None}
URLS_DEFAULTS = {"max_depth": None}


def crawl(seeds: Seeds = (), **settings: Any) -> Summary:
    """Run the crawl flow. Settings are named as in docs/settings.md, such as `max_depth=3`."""
    return _start_crawl("crawl", commands.crawl_spec, seeds, *split_settings(Settings, settings))


def census(seeds: Seeds = (), **settings: Any) -> Summary:
    """Run the census flow, which gives each domain of a list a row in the view `census`."""
    return _start_crawl("census", commands.crawl_spec, seeds, *split_settings(CensusSettings, settings))


def discover(tld: str, seeds: Seeds, out: Seed = "sites.json", **settings: Any) -> Summary:
    """Run the discover flow, which adds the domains under a suffix to a JSON file."""
    spec = partial(commands.discover_spec, tld, Path(out))
    return _start_crawl("discover", spec, seeds, *split_settings(DiscoverSettings, settings), tld=tld, out=Path(out))


def save(seeds: Seeds, max_pages: int, folder: Path, /, **settings: Any) -> Summary:
    spec = partial(commands.save_spec, max_pages, folder)
    parsed = split_settings(Settings, SAVE_DEFAULTS | {"lake": folder} | settings)
    return _start_crawl("save", spec, seeds, *parsed, max_pages=max_pages, folder=folder)


def urls(seeds: Seeds, out: Path, **settings: Any) -> Summary:
    parsed = split_settings(Settings, URLS_DEFAULTS | {"lake": out} | settings)
    return _start_crawl("urls", partial(commands.urls_spec, out), seeds, *parsed, out=out)


def monitor(**settings: Any) -> list[Summary]:
    """Run the monitor flow once. Returns a summary of each crawl that was due."""
    parsed, secrets = split_settings(MonitorSettings, settings)
    SiteLists(parsed)
    check_writable(Lake(parsed.lake))
    return list(_call_flow("monitor", parsed, secrets))


def extract(crawl: int | None = None, **settings: Any) -> Extracted:
    """Run the extract flow: `select`, `extractor` and `content` over a crawl's stored pages, with no request."""
    parsed, secrets = split_settings(Settings, settings)
    chosen_crawls(lake := Lake(parsed.lake), crawl)
    check_writable(lake)
    extracted: Extracted = _call_flow("extract", parsed, secrets, crawl=crawl)
    return extracted


def split_settings(model: type[S], values: Mapping[str, Any]) -> tuple[S, Credentials]:
    """What Prefect may store, and what it may not."""
    rest = dict(values)
    secrets = Credentials.from_environment()
    secrets.update(Credentials(rest.pop("header", ()), rest.pop("proxy", None), rest.pop("notify", None) or ()))
    settings = model.parse(rest)
    check_requirements(settings)
    proxy = secrets.proxy and credentials.without_proxy_login(secrets.proxy)
    return settings.model_copy(update={"lake": Lake(settings.lake).path, "proxy": proxy}), secrets


def _start_crawl(
    flow: str, make_spec: MakeSpec, seeds: Seeds, settings: Settings, secrets: Credentials, **parameters: object
) -> Summary:
    many = seeds if isinstance(seeds, Iterable) and not isinstance(seeds, str) else [seeds]
    rows = typed_rows(many, secrets.logins, settings)
    check_writable(lake := Lake(settings.lake))
    match_unfinished(lake, make_spec(distinct_urls(with_queried(rows, settings)), settings))
    with _as_parameter(rows) as parameter:
        summary: Summary = _call_flow(flow, settings, secrets, seeds=parameter, **parameters)
    return summary


@contextmanager
def _as_parameter(rows: list[SeedRow]) -> Iterator[list[str]]:
    """The seeds as they were given, if they fit and the flow would read them the same way again; else a file."""
    inputs = [row.input for row in rows]
    if len(json.dumps(inputs)) <= INLINE_SEEDS and all(map(_is_plain, rows)):
        yield inputs
        return
    with tempfile.TemporaryDirectory() as folder:
        yield [str(save_rows(rows, Path(folder)))]


def _is_plain(row: SeedRow) -> bool:
    return bool(row.url and not row.expected and not is_file(row.input))


def _call_flow(flow: str, settings: Settings, secrets: Credentials, **parameters: object) -> Any:
    prestart_workers(settings.processes)
    token = credentials.given.set(secrets)
    try:
        return call_flow(flow, settings=settings, **parameters)
    finally:
        credentials.given.reset(token)
