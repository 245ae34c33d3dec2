"""The processes that do the tasks' heavy work."""

from linklake.workers.pool import Pool, prestart

FETCHER, PARSER = "linklake.fetch.fetcher", "linklake.crawling.extraction"


def prestart_workers(size: int) -> None:
    """Start the first workers now, so that they get ready while Prefect is imported."""
    for module in (FETCHER, PARSER):
        prestart(min(size, 2), module)


class WorkerPools:
    """Fetchers mostly wait, and must be on time; parsers never wait. So they do not share a process."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.fetchers, self.parsers = Pool(size, FETCHER), Pool(size, PARSER)

    def close(self) -> None:
        self.fetchers.close()
        self.parsers.close()
