"""What a monitor run says of its schedule: what was due, what it did, and what comes next."""

from collections.abc import Iterator
from datetime import datetime

from linklake.analysis.site_results import in_words
from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog, statement

KINDS = {"full": "a full crawl of", "feed": "a feed crawl of", "visit": "a visit to"}


def agenda(catalog: Catalog, since: datetime) -> Iterator[str]:
    """For the run that began at that time."""
    crawls = catalog.rows(statement("monitoring/done", since=since))
    for crawl in crawls:
        ending = "finished" if crawl["state"] == "finished" else f"is {crawl['state']}"
        yield (
            f"Due: {KINDS[crawl['kind']]} {in_words(crawl['sites'])}. "
            f"Crawl {crawl['crawl_id']} {ending}, with {count(crawl['pages'], 'page')}."
        )
    if not crawls:
        yield "Nothing was due."
    for due in catalog.rows(statement("monitoring/next")):
        when = "at once" if due["is_overdue"] else f"at {due['due_at']:%Y-%m-%d %H:%M:%S} UTC"
        yield f"Next: {KINDS[due['kind']]} {due['site']}, due {when}."
