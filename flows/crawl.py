"""seed ─► for each level: fetch ─► extract ─► dedupe ─► profile ─► rank ─► publish ─► compare."""

from prefect import flow

from linklake.analysis.summary import Summary
from linklake.errors import CrawlError
from linklake.frontier.seeds import read_seeds
from linklake.lake.crawls import Crawl
from linklake.settings import Settings
from linklake.tasks.compare import compare
from linklake.tasks.level import crawl_level
from linklake.tasks.profile import profile
from linklake.tasks.publish import publish
from linklake.tasks.rank import rank
from linklake.tasks.seed import seed
from linklake.tasks.setup import gather_credentials, open_shift
from linklake.tasks.stagehand import Stagehand
from linklake.work.everyday import crawling
from linklake.work.job import Job, MakeJob, has_pages, match_unfinished
from linklake.work.run import Run, open_run
from linklake.work.shift import Shift


@flow(persist_result=False)
def crawl(seeds: list[str], settings: Settings = Settings()) -> Summary:  # noqa: B008 - frozen
    """Crawl outward from the seeds, one level at a time, or go on with the lake's unfinished crawl.

    A seed is a URL, a bare domain, or a file of them.
    """
    return run_job(crawling, seeds, settings)


def run_job(make_job: MakeJob, seeds: list[str], settings: Settings) -> Summary:
    secrets = gather_credentials(settings)
    job = make_job(read_seeds(seeds, secrets.logins, sessions=not settings.traps), settings)
    with open_shift(settings, secrets, job.seeds) as (shift, stagehand):
        earlier, superseded = match_unfinished(shift.lake, job)
        for old in superseded:
            abandon(shift, old)
        with open_run(shift, job, earlier) as run:
            walk(run, stagehand)
            shift.crew.fetchers.dismiss()
            if has_pages(run.lake, run.crawl_id):
                rank(run.lake, settings.ranks)
            summary = publish(run)
        if summary.state == "finished" and summary.crawl_id > 1:
            compare(run.lake, settings.fail_on)
    if summary.state == "failed":
        raise CrawlError(f"No page could be fetched. {summary.failure}")
    return summary


def walk(run: Run, stagehand: Stagehand) -> None:
    """The one crawl loop."""
    seed(run)
    while (depth := run.next_level()) is not None:
        crawl_level(run, stagehand, depth)
    stagehand.report(run, at_once=True)
    profile(run)


def abandon(shift: Shift, old: Crawl) -> None:
    """Close an unfinished crawl, and keep its rows."""
    with open_run(shift, Job.of(old, shift.settings), old) as run:
        seed(run)
        profile(run)
        publish(run, abandon=True)
