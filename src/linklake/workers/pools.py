"""The processes that do the tasks' heavy work."""

import math

from linklake.workers.pool import FETCHER, PARSER, Pool, prestart

PARSERS_PER_FETCHER = 4  # a page takes about four times as long to parse as to fetch


def prestart_workers(size: int) -> None:
    """Start the first workers now, so that they get ready while Prefect is imported."""
    prestart(1, FETCHER)
    prestart(min(size, 2), PARSER)


class WorkerPools:
    """Fetchers mostly wait, and must be on time; parsers never wait. So they do not share a process."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.fetchers, self.parsers = Pool(math.ceil(size / PARSERS_PER_FETCHER), FETCHER), Pool(size, PARSER)

    def close(self) -> None:
        self.fetchers.close()
        self.parsers.close()
