"""The indexable pages as sitemap XML (sitemaps.org). Several sites, or more than one file may hold, get an index."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import escape

from linklake.analysis.audit.findings import judge_all
from linklake.analysis.wording import count
from linklake.errors import CrawlError
from linklake.lake.catalog import Catalog
from linklake.lake.storage import atomic
from linklake.urls.normalize import origin_of, target_of

MAX_URLS, MAX_BYTES, MAX_LENGTH = 50_000, 50 * 2**20, 2047  # the protocol's limits; the bytes count before gzip
START = '<?xml version="1.0" encoding="UTF-8"?>\n<{} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
FRAME_BYTES = 200  # for that start and the end tag
INDEXABLE = r"""
    select url from audit_pages join pages using (url)
    where coalesce(why_not not in ('noindex', 'canonical', 'refresh'), true) and not contains(url, '#')  -- a hash route
        and url not in (select url from audit where rule = 'soft_404')
    -- Of one file's URLs, such as /a/ and /a/index.html, or /c++ and /c%2B%2B, only one.
    qualify url = arg_min(url, (length(url), url)) over (
        partition by content_hash, regexp_replace(coalesce(try(url_decode(url)), url), '(/|/index\.\w+|\.html)$', '')
    )
"""
PARTIAL = "select site || ' (' || why || ')' from site_results where result <> 'whole' order by site"


class Part(NamedTuple):
    origin: str
    entries: list[str]


def write_sitemap(catalog: Catalog, path: Path, out: Path) -> list[str]:
    """`path` is the temporary name of `out`. Returns what the user should be told."""
    judge_all(catalog, False)
    partial = [site for (site,) in catalog.execute(PARTIAL).fetchall()]
    notes = (
        [f"Pages may be missing: {count(len(partial), 'site')} not crawled whole, such as {partial[0]}."]
        if partial
        else []
    )
    result = catalog.execute(f"{INDEXABLE} order by site_of(url), url")
    return notes + write_urls(
        (url for rows in iter(lambda: result.fetchmany(10_000), []) for (url,) in rows), path, out
    )


def write_urls(urls: Iterable[str], path: Path, out: Path) -> list[str]:
    """The URLs come site by site. The parts of sitemap.xml are sitemap-1.xml and so on, beside it."""
    too_long: list[str] = []
    parts, is_packed = _parts(urls, too_long), out.suffix == ".gz"
    if not (first := next(parts, None)):
        raise CrawlError("No page is indexable, and a sitemap cannot be empty. `linklake audit` says why.")
    if not (second := next(parts, None)):
        _write(path, "urlset", first.entries, is_packed)
        notes = [f"The sitemap has {count(len(first.entries), 'URL')}."]
    else:
        listed = []
        with ExitStack() as files:  # none takes its name until all are written
            for number, part in enumerate(chain([first, second], parts), 1):
                if number > MAX_URLS:
                    raise CrawlError(f"An index may name {MAX_URLS:,} sitemaps at most. Crawl fewer sites.")
                name = _part_name(out, number)
                _write(files.enter_context(atomic(path.with_name(name))), "urlset", part.entries, is_packed)
                listed.append(_entry("sitemap", f"{part.origin}/{quote(name)}"))
            _write(path, "sitemapindex", listed, is_packed)
        notes = [f"It is an index of {_part_name(out, 1)} to {name}. Publish each at the root of its site."]
    if too_long:
        notes.append(f"Left out: {count(len(too_long), 'URL')} of over {MAX_LENGTH:,} characters.")
    return notes


def _parts(urls: Iterable[str], too_long: list[str]) -> Iterator[Part]:
    for origin, of_site in groupby(urls, origin_of):
        entries, size = list[str](), FRAME_BYTES
        for url in of_site:
            # Browsers leave [ ] | and ^ as they are, but the protocol asks for RFC 3986.
            if len(uri := origin + quote(target_of(url), "/?%!$&'()*+,;=:@")) > MAX_LENGTH:
                too_long.append(url)
                continue
            entry = _entry("url", uri)
            if len(entries) == MAX_URLS or size + len(entry) > MAX_BYTES:
                yield Part(origin, entries)
                entries, size = [], FRAME_BYTES
            entries.append(entry)
            size += len(entry)
        if entries:
            yield Part(origin, entries)


def _part_name(out: Path, number: int) -> str:
    plain = Path(out.name.removesuffix(".gz"))
    return f"{plain.stem}-{number}{out.name.removeprefix(plain.stem)}"


def _entry(tag: str, uri: str) -> str:
    location = escape(uri, {"'": "&apos;"})
    return f"<{tag}><loc>{location}</loc></{tag}>\n"


def _write(path: Path, root: str, entries: list[str], is_packed: bool) -> None:
    xml = "".join([START.format(root), *entries, f"</{root}>\n"]).encode()
    path.write_bytes(gzip.compress(xml, mtime=0) if is_packed else xml)
