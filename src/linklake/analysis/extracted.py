"""What --select, --extractor and --content have found in a crawl."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog

WITHOUT_CONTENT = "(settings ->> 'content') is distinct from 'true'"


class Matches(NamedTuple):
    pages: int
    with_text: int


class Outcome(NamedTuple):
    records: int = 0
    pages: int = 0  # that gave a record
    failures: int = 0
    first_failure: str | None = None  # its URL, and below that its traceback


@dataclass(frozen=True)
class Extracted:
    """`selectors` and `extractors` are by name. The next two count pages, and are None without --content."""

    selectors: dict[str, Matches] = field(default_factory=dict)
    extractors: dict[str, Outcome] = field(default_factory=dict)
    with_main_text: int | None = None
    unreadable: int | None = None
    lacks_tdmrep: bool = field(default=False, compare=False)
    with_technologies: int | None = None  # pages, after `extract --census`

    def lines(self) -> Iterator[str]:
        for name, matches in self.selectors.items():
            if matches.with_text:
                yield f"Selector {name} matched on {count(matches.pages, 'page')}."
            elif matches.pages:
                pages = count(matches.pages, "page")
                yield f"Warning: selector {name} matched only empty text, on {pages}. Try ::attr(NAME)."
            else:
                yield f"Warning: selector {name} matched nothing. `linklake extract` tries another with no request."
        for name, outcome in self.extractors.items():
            yield f"Extractor {name} gave {count(outcome.records, 'record')} from {count(outcome.pages, 'page')}."
            if outcome.first_failure:
                url, *lines = outcome.first_failure.splitlines()
                yield f"Warning: it failed on {count(outcome.failures, 'page')}; see records.error. First on {url}:"
                yield from (f"  {line}" for line in lines)
        if self.with_main_text is not None:
            yield f"Found main text on {count(self.with_main_text, 'page')}; see the view documents."
        if self.unreadable:
            yield f"Warning: --content could not read {count(self.unreadable, 'page')}; see contents.error."
        if self.with_technologies is not None:
            yield f"Found technologies on {count(self.with_technologies, 'page')}; see the view technologies."
        if self.lacks_tdmrep:
            yield "Warning: opt_outs may lack what tdmrep.json says. A crawl with --content --reuse 7d reads it."

    def __str__(self) -> str:
        return "\n".join(self.lines())


def count_extracted(
    catalog: Catalog,
    crawl_ids: Collection[int],
    selectors: Collection[str],
    extractors: Collection[str],
    content: bool,
    census: bool = False,
) -> Extracted:
    mine = f"where crawl_id in ({', '.join(map(str, crawl_ids))})"
    with_main_text, unreadable = _contents(catalog, mine) if content else (None, None)
    return Extracted(
        {name: _matches(catalog, mine, name) for name in selectors},
        {name: _outcome(catalog, mine, name) for name in extractors},
        with_main_text,
        unreadable,
        content and bool(catalog.rows(f"select 1 from crawls {mine} and {WITHOUT_CONTENT}")),
        _with_technologies(catalog, mine) if census else None,
    )


def _with_technologies(catalog: Catalog, mine: str) -> int:
    return int(catalog.execute(f"select count(*) from all_pages {mine} and len(technologies) > 0").fetchall()[0][0])


def _matches(catalog: Catalog, mine: str, name: str) -> Matches:
    counts = "count(*) filter (len(found) > 0), count(*) filter (list_max(found) <> '')"
    return Matches(
        *catalog.execute(f"select {counts} from (select fields[?] as found from all_pages {mine})", [name]).fetchall()[
            0
        ]
    )


def _outcome(catalog: Catalog, mine: str, name: str) -> Outcome:
    query = f"""
        select count(*) - count(error), count(*) filter (position = 0) - count(error), count(error),
            arg_min(url || chr(10) || coalesce(traceback, error), (traceback is null, url)) filter (error is not null)
        from all_records {mine} and extractor = ?
    """
    return Outcome(*catalog.execute(query, [name]).fetchall()[0])


def _contents(catalog: Catalog, mine: str) -> tuple[int, int]:
    return catalog.execute(f"""
        select count(*) filter (has_text), count(error)
        from (select content_hash from all_pages {mine} and status < 300)
        join (select content_hash, main_text <> '' as has_text, error from contents) using (content_hash)
    """).fetchall()[0]
