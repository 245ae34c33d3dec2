"""The two errors that linklake raises."""


class UsageError(ValueError):
    """The input is wrong. The message names the value and the fix."""


class CrawlError(RuntimeError):
    """The input was fine, but the crawl could not do its job."""


def resumable(problem: object) -> CrawlError:
    return CrawlError(f"{problem}. Nothing is lost: fix that, and run the same command to resume.")
