"""The flow's side of the fetchers: calls go out, and their answers come back into the inbox."""

from contextlib import suppress
from typing import Any

from linklake.crawling.loop.messages import Answered, Event, Fetch, FetcherLost
from linklake.crawling.session import Session
from linklake.settings import Settings
from linklake.workers.pool import Channel, PoolClosed, in_background
from linklake.workers.queues import TimedQueue


class Fetchers:
    def __init__(self, session: Session, settings: Settings, inbox: TimedQueue[Event]) -> None:
        self.pool, self.setup, self.inbox = session.fetchers, (settings, session.access), inbox
        self.count = 1 if settings.renders else min(self.pool.size, settings.threads)  # one browser is enough
        self._channels: dict[int, Channel] = {}
        self._is_closed = False

    def start(self) -> None:
        """Start those that are missing, and wait until they are ready."""
        starting = [number for number in range(self.count) if number not in self._channels]
        try:
            for number, channel in [(number, self._open(number)) for number in starting]:
                _receive(channel)
                in_background(self._pass_on, number, channel)
                starting.remove(number)
        finally:
            for number in starting:
                self.drop(number)

    def send(self, command: Fetch) -> None:
        if channel := self._channels.get(command.fetcher):  # unless the run is ending
            channel.send((command.number, command.call))

    def drop(self, number: int) -> None:
        if channel := self._channels.pop(number, None):
            channel.close()

    def close(self) -> None:
        self._is_closed = True
        for number in range(self.count):
            self.drop(number)

    def _open(self, number: int) -> Channel:
        while not self._is_closed:
            with suppress(TimeoutError):  # a cluster may have no worker for a while
                self._channels[number] = channel = self.pool.open()
                channel.send(self.setup)
                return channel
        raise PoolClosed

    def _pass_on(self, number: int, channel: Channel) -> None:
        try:
            while True:
                self.inbox.put(Answered(*_receive(channel)))
        except Exception as error:  # noqa: BLE001 - the fetch task raises it
            self.inbox.put(FetcherLost(number, error))


def _receive(channel: Channel) -> Any:
    if isinstance(message := channel.receive(), Exception):
        raise message
    return message
