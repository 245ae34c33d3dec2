"""When a page was first published: by its JSON-LD, its meta tags, its byline or its URL."""

import html
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from htmldate import find_date as search_date

from linklake.parse.content.blocks import Page
from linklake.parse.content.byline import byline_range, comments_start
from linklake.parse.content.statements import Statements

METAS = (
    "article:published_time", "datepublished", "citation_publication_date", "citation_date", "dcterms.issued",
    "dc.date.issued", "dcterms.created", "dc.date", "parsely-pub-date", "pubdate", "publishdate", "publish_date",
    "publish-date", "published_time", "og:published_time", "date",
)  # fmt: skip
EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)  # earlier ones are placeholders, such as 1970
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)(?!\d)")
CHANGED = re.compile(r"updated|modified|edited|reviewed|joined", re.I)


def find_date(url: str, stated: Statements, page: Page, kept: list[bool]) -> datetime | None:
    """In the page's own time zone, or in UTC if it names none."""
    latest = datetime.now(UTC) + timedelta(days=1)  # a date without a zone may be ahead of UTC
    dates = filter(None, map(_parse, _candidates(url, stated, page, kept)))
    return next((date for date in dates if EARLIEST <= date <= latest), None)


def _candidates(url: str, stated: Statements, page: Page, kept: list[bool]) -> Iterator[str]:
    yield from (str(item.get("datePublished", "")) for item in stated.own_items())
    yield from (stated.metas.get(name, "") for name in METAS)
    end = comments_start(page, kept)
    own = [each for each in page.times[:20] if each.start < end or end == len(kept)]
    yield from (each.get("datetime") for each in own if each.get("itemprop") == "datePublished")
    near = byline_range(page, kept)
    short = [
        page.blocks[index] for index in near if page.blocks[index].words <= 16 and not page.blocks[index].owner.pre
    ]
    yield from (each.get("datetime") for each in page.times if each.start in near and not CHANGED.search(each.classes))
    yield from (CHANGED.split(block.text)[0] for block in short if block.owner.tag not in ("td", "h1"))
    if found := IN_PATH.search(url):
        yield "-".join(found.groups())


def _parse(text: str) -> datetime | None:
    text = text.strip()[:200]
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        if not (YEAR.search(text) and (day := _written_day(text))):
            return None
        date = datetime.fromisoformat(day)
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _written_day(text: str) -> str | None:
    """htmldate reads whole pages only. Its extensive search would guess a day for a bare year."""
    page = f'<html><body><p class="date">{html.escape(text.encode(errors="replace").decode())}</p></body></html>'
    return search_date(page, extensive_search=False, original_date=True, min_date="1990-01-01", max_date="2099-12-31")
