"""Each host's short queue of URLs, and the coroutines that turn them into answers."""

from collections import Counter, deque
from collections.abc import Iterable

from linklake.fetch.build_folder import BuildFolder
from linklake.fetch.controls import Controls
from linklake.fetch.downloader import Downloader
from linklake.fetch.http.client import Reply
from linklake.fetch.politeness.scheduler import Coroutine
from linklake.fetch.politeness.slots import Slots
from linklake.frontier.request import Answer, CrawlRequest
from linklake.frontier.rules import Refusal

# Each takes memory and keeps a connection. With more, all of a long list's hosts would be half done at once.
MOST_URLS_BEGUN = 2_000


class Fetching:
    def __init__(self, downloader: Downloader, folder: BuildFolder | None = None) -> None:
        self.folder = folder
        self.downloader, self.politeness = downloader, downloader.retrier.politeness
        self.controls = Controls(downloader, self._keep, self._ask_again)
        self.queues: dict[str, deque[CrawlRequest]] = {}  # of the hosts that are being served
        self._slots = Slots(self.politeness.scheduler, max(MOST_URLS_BEGUN, self.politeness.settings.threads))
        self._serving: Counter[str] = Counter()  # by host, its coroutines
        # Since the last `take`:
        self.pages: list[tuple[CrawlRequest, Reply]] = []
        self.skips: list[Answer] = []
        self.size = 0  # of the pages' bodies
        self.has_run_out = False  # some host has, of URLs

    @property
    def has_results(self) -> bool:
        return bool(self.pages or self.skips or self.politeness.records)

    def add(self, requests: Iterable[CrawlRequest]) -> None:
        hosts = []
        for request in requests:
            self.queues.setdefault(request.host, deque()).append(request)
            if self._serving[request.host] < self.politeness.settings.per_host:
                self._serving[request.host] += 1
                hosts.append(request.host)
        for host in hosts:
            self.politeness.scheduler.start(self._serve(host))

    def take(self) -> tuple[list[tuple[CrawlRequest, Reply]], list[Answer]]:
        taken = self.pages, self.skips
        self.pages, self.skips, self.size, self.has_run_out = [], [], 0, False
        return taken

    def _serve(self, host: str) -> Coroutine[None]:
        while (queue := self.queues[host]) or (self._serving[host] == 1 and self.controls.is_holding(host)):
            yield from self._fetch(queue.popleft()) if queue else self.controls.finish(host)
        self._serving[host] -= 1
        if not self._serving[host]:
            del self._serving[host], self.queues[host]
            self.has_run_out = True
            if self.politeness.settings.only_census:
                self.controls.forget(host)

    def _fetch(self, request: CrawlRequest) -> Coroutine[None]:
        if self.folder and self.folder.covers(request.url):
            self._keep(request, (yield from self.downloader.read_file(request)))
        else:
            yield from self._slots.run(self.controls.fetch(request))

    def _keep(self, request: CrawlRequest, outcome: Reply | Refusal) -> None:
        if isinstance(outcome, Reply):
            self.pages.append((request, outcome))
            self.size += len(outcome.body or b"") + len(outcome.rendered or "")
        else:
            self.skips.append(Answer(request.url, request.host, None, *outcome))

    def _ask_again(self, request: CrawlRequest) -> None:
        self.queues[request.host].appendleft(request)
