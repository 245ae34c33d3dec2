"""A crawl's seeds: those that were typed, and those that --seed-query takes from the lake."""

from collections.abc import Iterable
from itertools import repeat

import duckdb

from linklake.analysis.connection import open_catalog
from linklake.errors import UsageError
from linklake.inputs.lists import Listed
from linklake.inputs.seeds import Seed, SeedRow, distinct_urls, read_seed_rows, seed_rows
from linklake.lake import crawls
from linklake.lake.catalog import Catalog, problem_of
from linklake.lake.layout import Lake
from linklake.settings import Settings

TYPED_EARLIER = "select distinct unnest(seeds) from crawls where kind = 'crawl' and settings ->> 'seed_query' is null"


def typed_rows(seeds: Iterable[Seed], logins: dict[str, str], settings: Settings) -> list[SeedRow]:
    return read_seed_rows(seeds, logins, settings.skip_bad_seeds, bool(settings.seed_query))


def with_queried(typed: list[SeedRow], settings: Settings) -> list[SeedRow]:
    """A crawl changes the lake, so one that is resumed keeps the rows that it began with."""
    if not settings.seed_query or (typed and not Lake(settings.lake).exists()):  # a first run has nothing to ask
        return typed
    for crawl in () if settings.restart else crawls.unfinished(Lake(settings.lake).check()):
        rows = list(map(SeedRow, crawl.seed_inputs or (), crawl.seed_urls or (), crawl.seed_expected or repeat(None)))
        if crawl.stored_settings.get("seed_query") == settings.seed_query and rows[: len(typed)] == typed:
            return rows
    catalog = open_catalog(Lake(settings.lake, skips_damage=True))
    with catalog.connection:
        values = _first_column(catalog, settings.seed_query)
    # Text from a page is never the name of a file, and no login in it is sent.
    entries = (
        Listed(f"--seed-query, row {number}:", value) for number, value in enumerate(values, 1) if value is not None
    )
    rows = typed + list(seed_rows(entries, {}, settings.skip_bad_seeds))
    if not distinct_urls(rows):
        raise UsageError(
            f"--seed-query gives no URL, so there is no seed. Try it with: linklake sql {settings.seed_query!r}"
        )
    return rows


def trusted_seeds(typed: list[SeedRow], settings: Settings) -> list[str]:
    """Those that a user typed, now or for an earlier crawl. What a query gives may come from any page."""
    if not (settings.seed_query and Lake(settings.lake).exists()):
        return distinct_urls(typed)
    catalog = open_catalog(Lake(settings.lake, skips_damage=True))
    with catalog.connection:
        earlier = catalog.retrying(lambda: catalog.execute(TYPED_EARLIER).fetchall())
    return distinct_urls(typed) + [url for (url,) in earlier]


def _first_column(catalog: Catalog, query: str) -> list[str | None]:
    def read() -> list[str | None]:
        catalog.provide(query)
        return [value for (value,) in catalog.connection.sql(query).select("#1::varchar").fetchall()]

    try:
        if [statement.type for statement in duckdb.extract_statements(query)] != [duckdb.StatementType.SELECT]:
            raise UsageError(f"--seed-query can only read. Give one SELECT, not {query[:200]!r}.")
        catalog.connection.execute("set lock_configuration = true")  # some table functions turn on logging to a file
        return catalog.retrying(read)
    except duckdb.Error as error:
        raise UsageError(f"--seed-query: {problem_of(error)}. `linklake tables` lists the columns.") from None
