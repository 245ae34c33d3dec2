"""Runs a flow from Python or the command line. Input is checked before Prefect is even imported."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from linklake import credentials
from linklake.credentials import Credentials
from linklake.errors import UsageError
from linklake.frontier.seeds import Seed, read_seeds
from linklake.frontier.sitelists import SiteLists
from linklake.lake.layout import Lake
from linklake.lake.lock import check_writable
from linklake.settings import MonitorSettings, Settings

if TYPE_CHECKING:
    from linklake.analysis.summary import Summary

S = TypeVar("S", bound=Settings)
INLINE_SEEDS = 100_000  # characters; Prefect takes 512 KiB of parameters


def crawl(seeds: Seed | Iterable[Seed], **settings: Any) -> "Summary":
    """Run the crawl flow. Settings are named as in docs/settings.md, such as `max_depth=3`."""
    parsed, secrets = split_settings(Settings, settings)
    with checked_seeds(seeds, parsed, secrets) as urls, prefect_at_hand(parsed, secrets):
        from linklake.flows.crawl import crawl as crawl_flow

        return crawl_flow(urls, parsed)


def monitor(**settings: Any) -> "list[Summary]":
    """Run the monitor flow once. Returns a summary of each crawl that was due."""
    parsed, secrets = split_settings(MonitorSettings, settings)
    SiteLists(parsed)
    check_writable(Lake(parsed.lake))
    with prefect_at_hand(parsed, secrets):
        from linklake.flows.monitor import monitor as monitor_flow

        return monitor_flow(parsed)


def split_settings(model: type[S], values: Mapping[str, Any]) -> tuple[S, Credentials]:
    """What Prefect may store, and what it may not."""
    rest = dict(values)
    secrets = Credentials.from_environment()
    secrets.update(Credentials(rest.pop("header", ()), rest.pop("proxy", None)))
    settings = model.parse(rest)
    proxy = secrets.proxy and credentials.without_password(secrets.proxy)
    if settings.ca_bundle:
        _check_bundle(settings.ca_bundle)
    return settings.model_copy(update={"lake": Lake(settings.lake).path, "proxy": proxy}), secrets


@contextmanager
def checked_seeds(seeds: Seed | Iterable[Seed], settings: Settings, secrets: Credentials) -> Iterator[list[str]]:
    """The seeds as a flow's parameter, once it is clear that the lake will take them."""
    many = seeds if isinstance(seeds, Iterable) and not isinstance(seeds, str) else [seeds]
    urls = read_seeds(many, secrets.logins, sessions=not settings.traps)
    from linklake.work.job import Job, match_unfinished

    check_writable(lake := Lake(settings.lake))
    match_unfinished(lake, Job(urls, settings, SiteLists(settings)))
    if sum(map(len, urls)) <= INLINE_SEEDS:
        yield urls
        return
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "seeds.txt")).write_text("\n".join(urls), encoding="utf-8")
        yield [str(path)]


@contextmanager
def prefect_at_hand(settings: Settings, secrets: Credentials) -> Iterator[None]:
    from linklake.flows.server import quiet_prefect
    from linklake.work.crew import muster

    muster(settings.processes)
    token = credentials.given.set(secrets)
    try:
        with quiet_prefect():
            yield
    finally:
        credentials.given.reset(token)


def _check_bundle(path: Path) -> None:
    from linklake.web.http import tls_context

    try:
        tls_context(path)
    except OSError:
        raise UsageError(f"--ca-bundle {path} holds no certificate. Give a PEM file.") from None
