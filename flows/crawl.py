"""seed ─► for each level: fetch ─► extract ─► dedupe ─► publish."""

from prefect import flow

from linklake.analysis.summary import Summary
from linklake.errors import CrawlError
from linklake.frontier.seeds import read_seeds
from linklake.frontier.sitelists import SiteLists
from linklake.lake.crawls import Crawl
from linklake.settings import Settings
from linklake.tasks.level import Stagehand, crawl_level
from linklake.tasks.profile import profile
from linklake.tasks.publish import publish
from linklake.tasks.seed import seed
from linklake.tasks.setup import gather_credentials, open_shift
from linklake.work.job import Job, match_unfinished
from linklake.work.run import Run, open_run
from linklake.work.shift import Shift


@flow(persist_result=False)
def crawl(seeds: list[str], settings: Settings = Settings()) -> Summary:  # noqa: B008 - frozen
    """Crawl outward from the seeds, one level at a time, or go on with the lake's unfinished crawl.

    A seed is a URL, a bare domain, or a file of them.
    """
    secrets = gather_credentials(settings)
    job = Job(read_seeds(seeds, secrets.logins, sessions=not settings.traps), settings, SiteLists(settings))
    with open_shift(settings, secrets, job.seeds) as (shift, stagehand):
        summary = start_or_resume(shift, stagehand, job)
    return require_pages(summary)


def walk(run: Run, stagehand: Stagehand) -> None:
    """The one crawl loop."""
    seed(run)
    while (depth := run.next_level()) is not None:
        crawl_level(run, stagehand, depth)
    stagehand.artifact.update(run.progress, at_once=True)
    profile(run)


def start_or_resume(shift: Shift, stagehand: Stagehand, job: Job) -> Summary:
    earlier, superseded = match_unfinished(shift.lake, job)
    for old in superseded:
        abandon(shift, old)
    with open_run(shift, job, earlier) as run:
        walk(run, stagehand)
        return publish(run)


def abandon(shift: Shift, old: Crawl) -> None:
    """Close an unfinished crawl, and keep its rows."""
    with open_run(shift, Job.of(old, shift.settings), old) as run:
        seed(run)
        profile(run)
        publish(run, abandon=True)


def require_pages(summary: Summary) -> Summary:
    if summary.state == "failed":
        raise CrawlError(f"No page could be fetched. {summary.failure}")
    return summary
