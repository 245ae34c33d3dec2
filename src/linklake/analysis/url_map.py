"""The prefixes of `diff --map OLD=NEW`."""

import re
from collections.abc import Iterable, Mapping

from linklake.errors import UsageError
from linklake.lake.catalog import Catalog, literal
from linklake.urls.normalize import resolve, upper_escapes

PAIR = re.compile(r"(https?://.*?)=(https?://.*)", re.I)  # a URL may hold "=" too
ORIGIN = re.compile("https?://[^/]+")
EXAMPLE = "https://staging.example.com/=https://example.com/"


def parse_url_map(pairs: Iterable[str]) -> dict[str, str]:
    url_map: dict[str, str] = {}
    for pair in pairs:
        if not (match := PAIR.fullmatch(pair.strip())):
            raise UsageError(f"--map {pair!r} is not OLD=NEW with the beginnings of two URLs, such as {EXAMPLE}")
        old, new = map(_as_stored, match.groups())
        if old.endswith("/") or new.endswith("/"):  # so that a forgotten slash neither doubles nor drops one
            old, new = (prefix.removesuffix("/") + "/" for prefix in (old, new))
        if url_map.setdefault(old, new) != new:
            raise UsageError(f"--map gives {old} two new beginnings, {url_map[old]} and {new}. Keep one.")
    return url_map


def as_sql(url_map: Mapping[str, str]) -> str:
    return (
        "map {"
        + ", ".join(f"{literal(old)}: {literal(new)}" for old, new in url_map.items())
        + "}::map(varchar, varchar)"
    )


def require_matches(catalog: Catalog, url_map: Mapping[str, str]) -> None:
    """A mistyped prefix would show every page as removed or added."""
    for prefix in (*url_map, *url_map.values()):
        if not catalog.rows("select url from all_urls where starts_with(url, ?) limit 1", [prefix]):
            raise UsageError(
                f"--map: no URL in the lake begins with {prefix}. `select crawl_id, seeds from crawls` shows the seeds."
            )


def _as_stored(prefix: str) -> str:
    """In the lake's spelling, where the prefix is a URL by itself, but no longer than it was given."""
    url = resolve(prefix) or prefix
    return upper_escapes(url.removesuffix("/") if ORIGIN.fullmatch(prefix.lower()) else url)
