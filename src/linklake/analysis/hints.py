"""What a crawl's pages show that another flag would have done better."""

import itertools
import re
import shlex
from collections.abc import Iterator
from operator import itemgetter
from urllib.parse import unquote_plus

from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog, statement

LEAST_PAGES, LEAST_SHARE = 15, 0.2
SHOWN_NAMES = 8
# Without these, a list's later pages and the items on them would be lost.
PAGING = re.compile(
    r"(.*[_-])?(p|pg|seite|pagina|offset|(limit)?start|skip|cursor|after|before)|id|(?!.*(per|size|limit)).*page.*",
    re.I,
)
PLAIN_NAME = re.compile(r"\w[\w .:\[\]$-]{0,60}")


def hints(catalog: Catalog, crawl_id: int) -> tuple[str, ...]:
    return (*_about_scripts(catalog, crawl_id), *about_parameters(catalog, crawl_id))


def _about_scripts(catalog: Catalog, crawl_id: int) -> Iterator[str]:
    ((pages, example),) = catalog.execute(f"""
        select count(*), arg_min(url, (depth, url)) from all_pages
        where crawl_id = {crawl_id} and scripts = 'needed' and status = 200 and error is null
            and url not in (select url from all_urls where crawl_id = {crawl_id} and via = 'asset')
    """).fetchall()
    if pages:
        yield (
            f"Empty without JavaScript: {count(pages, 'page')}, such as {example}. "
            "To read such pages and follow their links, add --auto-render, or --render for all pages."
        )


def about_parameters(catalog: Catalog, crawl_id: int) -> Iterator[str]:
    query = statement("analysis/busy_parameters", crawl_id=crawl_id, least_pages=LEAST_PAGES, least_share=LEAST_SHARE)
    for (path, pages, total), rows in itertools.groupby(catalog.rows(query), itemgetter("path", "pages", "total")):
        names = (unquote_plus(row["name"]) for row in rows if not row["names_pages"])
        if needless := [name for name in names if PLAIN_NAME.fullmatch(name) and not PAGING.fullmatch(name)]:
            shown = needless[:SHOWN_NAMES]
            more = f" and {len(needless) - len(shown):,} more" if needless != shown else ""
            flags = shlex.join(word for name in shown for word in ("--drop-param", name))
            yield (
                f"{pages:,} of the {total:,} HTML pages are {path} with parameters: {', '.join(shown)}{more}. "
                f"If those only sort or filter, add {flags}"
            )
