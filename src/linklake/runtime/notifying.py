"""Tells how a run has ended: Prefect by an event, and the recipients of --notify by a message."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prefect.events import emit_event

from linklake.analysis.changes.news import News
from linklake.credentials import Credentials
from linklake.errors import CrawlError, UsageError
from linklake.lake.layout import Lake
from linklake.outputs.notifications import check_recipients, notify
from linklake.runtime.artifacts import warn
from linklake.runtime.server.cancelling import is_from_signal
from linklake.runtime.server.link import current_link
from linklake.runtime.startup import gather_credentials
from linklake.settings import Settings


@contextmanager
def notifying(settings: Settings, seeds: Sequence[str] = ()) -> Iterator[tuple[Credentials, News]]:
    """Around a whole run, which adds to the news. One that a person has stopped tells nothing."""
    news, recipients = News(), []
    try:
        secrets = gather_credentials(settings, seeds)
        check_recipients(secrets.notify)
        recipients, secrets.notify = secrets.notify, []  # the other secrets go to the workers
        news.has_recipients = bool(recipients)
        yield secrets, news
    except Exception as error:
        if not (is_from_signal(error) or current_link.get().cancellation.state):
            news.failure = str(error) if isinstance(error, CrawlError | UsageError | OSError) else type(error).__name__
            _tell(Lake(settings.lake), recipients, news)
        raise
    _tell(Lake(settings.lake), recipients, news)


def _tell(lake: Lake, recipients: list[str], news: News) -> None:
    if not current_link.get().is_away:
        emit_event(
            f"linklake.run.{news.outcome}",
            {"prefect.resource.id": f"linklake.lake.{lake.path}", "prefect.resource.name": str(lake.path)},
            payload={"title": news.title, "body": news.body, "changes": dict(news.counts)},
        )
    for problem in notify(lake, recipients, news) if recipients else ():
        warn(problem)
