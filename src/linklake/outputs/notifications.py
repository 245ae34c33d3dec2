"""Sends a run's message through Apprise. What a recipient has not got stays in the lake, for the next run."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from linklake.analysis.changes.news import News
from linklake.analysis.summary import Summary
from linklake.errors import CrawlError, UsageError
from linklake.lake import parquet, snapshots
from linklake.lake.catalog import Catalog, open_database
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.schema import OUTBOX

if TYPE_CHECKING:
    from apprise import Apprise

MOST_KEPT, MOST_WHOLE = 100, 3  # messages in the outbox, and in one delivery; of older ones, the titles are sent
Message = dict[str, Any]  # a row of `outbox`


def check_recipients(urls: Sequence[str]) -> None:
    for number, url in enumerate(urls, 1):
        if not _service(url):
            raise UsageError(
                f"--notify number {number} is no URL that Apprise can send to, or its service needs a package. "
                "Write one such as ntfy://TOPIC, mailtos://USER:PASSWORD@HOST or jsons://HOST/PATH."
            )


def reserve_message(lake: Lake, news: News, crawl: Summary) -> None:
    """For the writer, once a crawl is published. The run's own message replaces this one, unless the run is killed."""
    if news.has_recipients and crawl.state == "finished" and crawl.crawl_id > 1:
        body = f"linklake report --crawl {crawl.crawl_id} shows them."
        reserved = _message(news, "linklake: a run ended before it could tell its changes", body)
        snapshots.replace(lake, OUTBOX, [parquet.from_rows(OUTBOX, [reserved, *_of_other_runs(_outbox(lake), news)])])


def notify(lake: Lake, urls: Sequence[str], news: News) -> Iterator[str]:
    """Yields a sentence for each thing that went wrong. None has a URL in it."""
    stored, new = _outbox(lake), _message(news, news.title, news.body)
    messages, lacking = [new] * (news.outcome in ("changed", "failed")) + _of_other_runs(stored, news), []
    for number, url in enumerate(urls, 1):
        due = [message for message in messages if _receipt(url, message["created_at"]) not in message["delivered_to"]]
        if due and _send(url, due, is_failure=news.outcome == "failed", is_new=due[0] is new):
            for message in due:
                message["delivered_to"].append(_receipt(url, message["created_at"]))
        elif due:
            lacking += due
            yield f"The message to --notify number {number} was not delivered. The next run sends it again."
    if stored or lacking:
        try:
            with writing(lake):
                left = [message for message in messages if message in lacking][:MOST_KEPT]
                snapshots.replace(lake, OUTBOX, [parquet.from_rows(OUTBOX, left)])
        except (CrawlError, UsageError, OSError) as error:
            yield f"The lake could not note which messages were delivered: {error}"


def _message(news: News, title: str, body: str) -> Message:
    return {"created_at": news.created_at, "title": title, "body": body, "delivered_to": []}


def _of_other_runs(messages: list[Message], news: News) -> list[Message]:
    return [message for message in messages if message["created_at"] != news.created_at]


def _outbox(lake: Lake) -> list[Message]:
    """The newest first. A run that has failed for its lake must still be told."""
    try:
        with open_database() as connection:
            catalog = Catalog(lake.check(), connection)
            return catalog.retrying(lambda: catalog.rows("from outbox order by created_at desc"))
    except (CrawlError, UsageError, OSError):
        return []


def _send(url: str, messages: list[Message], is_failure: bool, is_new: bool) -> bool:
    parts = [messages[0]["body"]] if is_new else []
    for place, message in list(enumerate(messages))[is_new:]:
        heading = f"Not delivered on {message['created_at']:%Y-%m-%d %H:%M} UTC, {message['title']}"
        parts.append(f"{heading}\n{message['body']}" if place < MOST_WHOLE else heading)
    kind = "failure" if is_failure else "info"
    return bool(_service(url).notify("\n\n".join(parts), messages[0]["title"], kind, body_format="text"))


def _service(url: str) -> "Apprise":
    """Empty if the URL is none."""
    import apprise  # slow to import

    logging.getLogger("apprise").disabled = True  # its lines quote the URL, and a service's reply
    services = apprise.Apprise()
    if (service := apprise.Apprise.instantiate(url)) is not None:
        if service.overflow_mode == "upstream":  # which may refuse a long message for ever
            service.overflow_mode = apprise.OverflowMode.SPLIT
        services.add(service)
    return services


def _receipt(url: str, created_at: datetime) -> str:
    """A URL may hold a weak password, so this is slow to guess."""
    return hashlib.pbkdf2_hmac("sha256", url.encode(), str(created_at.timestamp()).encode(), 20_000).hex()[:16]
