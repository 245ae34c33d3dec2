"""for each turn that is due: check its sites out ─► crawl ─► check them in ─► publish."""

from prefect import flow

from linklake.analysis.connection import open_catalog
from linklake.analysis.summary import Summary
from linklake.flows.crawl import abandon, walk
from linklake.frontier.roster import Roster
from linklake.frontier.sitelists import SiteLists
from linklake.frontier.turns import Turn, due_turns
from linklake.lake import crawls
from linklake.settings import MonitorSettings
from linklake.tasks.announce import announce
from linklake.tasks.compare import compare
from linklake.tasks.publish import publish
from linklake.tasks.rank import rank
from linklake.tasks.setup import gather_credentials, open_shift
from linklake.tasks.stagehand import Stagehand
from linklake.work.checkin import check_in, checked_out
from linklake.work.job import Job
from linklake.work.run import open_run
from linklake.work.shift import Shift

# How these kinds of crawl differ from a full one.
NARROWER: dict[str, dict[str, object]] = {
    "feed": {"max_depth": 1, "feeds": True, "assets": False, "check_external": False},
    "visit": {
        "max_depth": 0,
        "scope": "host",
        "sitemaps": False,
        "feeds": False,
        "assets": False,
        "check_external": False,
    },
}


@flow(persist_result=False)
def monitor(settings: MonitorSettings) -> list[Summary]:
    """Keep the sites of an allow list fresh: do the full crawls, feed crawls and visits that are due, and end."""
    lists, started, summaries = SiteLists(settings), crawls.now(), []
    with open_shift(settings, gather_credentials(settings), lists.allow.urls) as (shift, stagehand):
        for left in crawls.unfinished(shift.lake):  # only a full crawl is worth going on with
            if left.kind in NARROWER or (left.kind == "full" and settings.restart):
                abandon(shift, left)
        roster = Roster(open_catalog(shift.lake, memory_limit="200MB"), settings, lists)
        with roster.catalog.connection:
            roster.review()
            for turn in due_turns(roster):
                summaries.append(take_turn(shift, stagehand, roster, turn))
                if shift.time_is_up:
                    break
            if not summaries:
                announce("Nothing is due.")
                return []
            roster.review()  # a visit may have found a site in one of the languages
        rank(shift.lake, settings.ranks)
        just_finished = f"select site from full_crawls where finished_at >= '{started}'"
        compare(shift.lake, settings.fail_on, f"changes where site_of(url) in ({just_finished})")
    return summaries


def take_turn(shift: Shift, stagehand: Stagehand, roster: Roster, turn: Turn) -> Summary:
    settings = roster.settings.model_copy(update=NARROWER.get(turn.kind, {}))
    job = Job(turn.seeds, settings, roster.lists, turn.kind, turn.owners)
    with checked_out(roster, turn), open_run(shift, job, turn.earlier) as run:
        walk(run, stagehand)
        check_in(run, roster, turn)
        return publish(run, abandon=turn.kind != "full" and shift.time_is_up and run.progress.queued > 0)
