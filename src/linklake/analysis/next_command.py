"""The command that takes a finished crawl further, without requesting its pages again."""

import json
import math
import shlex
import time
from collections.abc import Iterator, Mapping
from typing import Any

from linklake.lake.catalog import Catalog

MOST_TYPED_SEEDS = 3
DAY = 86400
BUDGETS = ("max_pages", "max_pages_per_host")
GIVEN_UP = ("host_down", "robots_unreachable")
# A bare domain must stay bare, or it would be tried over https alone.
AS_TYPED = "if(contains(seed_inputs[list_position(seed_urls, seed)], '://') is false, seed[9:], seed)"


def next_command(catalog: Catalog, crawl_id: int, skipped: Mapping[str, int]) -> str | None:
    """A sentence that ends in the command. None if no limit cut the crawl short, and nothing is worth another try."""
    (crawl,) = catalog.rows(f"""
        select kind, state, list_transform(seeds[:{MOST_TYPED_SEEDS + 1}], lambda seed: {AS_TYPED}) as seeds,
            settings, oldest, failures
        from crawls, (
            select epoch(min(fetched_at)) as oldest,
                count(*) filter (status is null or status >= 500 or status in (408, 429)) as failures
            from all_pages where crawl_id = {crawl_id}
        )
        where crawl_id = {crawl_id}
    """)
    stored = json.loads(crawl["settings"])
    raised = {name: 2 * stored[name] for name in BUDGETS if name in skipped and stored[name]}
    raised |= {"max_depth": stored["max_depth"] + 1} if "max_depth" in skipped else {}
    aims = ["go further"] * bool(raised) + ["retry the failures"] * bool(crawl["failures"] or skipped.keys() & GIVEN_UP)
    if not aims or (crawl["kind"], crawl["state"]) != ("crawl", "finished"):
        return None
    changed = raised | {"reuse": f"{math.ceil((time.time() - crawl['oldest']) / DAY + 0.5)}d"}
    start = f"To {' and '.join(aims)} without requesting the rest again,"
    if not _can_be_written_out(stored):
        return f"{start} run the same command with {shlex.join(_flags(changed))}"
    words = [*_seeds(crawl_id, crawl["seeds"]), *_flags(_own(stored) | changed), "--lake", str(catalog.lake.path)]
    return f"{start} run: linklake crawl {shlex.join(words)}"


def _can_be_written_out(stored: Mapping[str, Any]) -> bool:
    """Not for `discover`, for secrets, which are not stored, or for an extractor that may have been a function."""
    is_discover = stored.keys() & {"suffix", "max_good_pages"}
    has_secrets = stored.get("private_headers") or "proxy" in _own(stored)
    return not (is_discover or has_secrets) and all(".py:" in written for written in stored.get("extractor", ()))


def _seeds(crawl_id: int, seeds: list[str]) -> list[str]:
    query = f"select unnest(coalesce(seed_inputs, seeds)) from crawls where crawl_id = {crawl_id}"
    return seeds if len(seeds) <= MOST_TYPED_SEEDS else ["--seed-query", query]


def _own(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are not at their defaults."""
    from linklake.settings import Settings  # pydantic would slow every command that reads a summary

    fields = Settings.model_fields.items()
    return {
        name: stored[name]
        for name, field in fields
        if stored.get(name, field.default) != field.default and name != "seed_query"
    }


def _flags(settings: Mapping[str, Any]) -> Iterator[str]:
    from linklake.settings import flag

    for name, value in settings.items():
        if isinstance(value, bool):
            yield flag(name if value else f"no_{name}")
            continue
        values = (
            map("=".join, value.items()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
        )
        for each in values:
            text = "none" if each is None else str(each).removesuffix(".0" if isinstance(each, float) else "")
            yield from [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
