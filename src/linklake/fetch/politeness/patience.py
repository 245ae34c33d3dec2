"""How long to wait for an origin. What earlier runs have waited for it counts."""

from linklake.fetch.politeness.pauses import Politeness
from linklake.fetch.politeness.scheduler import Coroutine

FIRST_INTERVAL, LAST_INTERVAL = 1.0, 15.0  # between two tries


class Patience:
    """For an origin that has failed since then. `cause` tells apart the waits for one origin."""

    def __init__(self, politeness: Politeness, origin: str, cause: str, since: float) -> None:
        self.politeness, self.origin, self.cause = politeness, origin, cause
        self._since, self._interval = since - politeness.waited(origin, cause), FIRST_INTERVAL

    @property
    def left(self) -> float:
        return max(0.0, self._since + self.politeness.settings.patience - self.politeness.now)

    def sleep(self) -> Coroutine[None]:
        """Until the next try, a little longer each time."""
        self._note()
        yield min(self._interval, self.left)
        self._interval = min(2 * self._interval, LAST_INTERVAL)
        self._note()

    def renew(self) -> None:
        """Once the wait has ended, in whichever way."""
        self._since = self.politeness.now
        self.politeness.note_waited(self.origin, self.cause, 0.0)

    def _note(self) -> None:
        self.politeness.note_waited(self.origin, self.cause, self.politeness.now - self._since)
