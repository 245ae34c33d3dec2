"""The addresses of the names that a fetcher has looked up, with the one that last worked first."""

import socket
import time
from typing import NamedTuple

KEEP_SECONDS = 3600  # a site may move during a long run, while its old address still answers
MOST_NAMES = 50_000


class Entry(NamedTuple):
    addresses: tuple[str, ...]
    expires_at: float


class Names:
    """Safe to share between threads, since an entry is only ever replaced whole. A failed look-up is not kept."""

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}

    def addresses(self, name: str) -> tuple[str, ...]:
        known = self._entries.get(name, Entry((), 0))
        if known.expires_at < time.monotonic():
            if len(self._entries) >= MOST_NAMES:
                self._entries.clear()
            found = socket.getaddrinfo(name.strip("[]"), None, type=socket.SOCK_STREAM)
            addresses = _with_first(known.addresses[:1], tuple(str(each[4][0]) for each in found))
            self._entries[name] = known = Entry(addresses, time.monotonic() + KEEP_SECONDS)
        return known.addresses

    def lowest_address(self, name: str) -> str | None:
        """So that hosts with the same addresses get the same answer."""
        try:
            return min(self.addresses(name))
        except (OSError, UnicodeError):
            return None

    def prefer(self, name: str, address: str) -> None:
        if known := self._entries.get(name):
            self._entries[name] = known._replace(addresses=_with_first((address,), known.addresses))

    def forget(self, name: str) -> None:
        self._entries.pop(name, None)


def _with_first(preferred: tuple[str, ...], addresses: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(addresses, key=lambda address: address not in preferred))
