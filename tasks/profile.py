from linklake.crawling.active import ActiveCrawl
from linklake.crawling.publishing import profile_sites
from linklake.runtime.retries import RETRYING
from linklake.runtime.running import check_cancel
from linklake.runtime.stages import stage


@stage(task_run_name="profile", **RETRYING)
def profile(crawl: ActiveCrawl) -> None:
    """Describe each site from the pages that are stored already. It makes no request."""
    check_cancel()
    profile_sites(crawl)
