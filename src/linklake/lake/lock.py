"""One writer at a time. Readers hold up nobody."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from linklake.errors import UsageError
from linklake.lake.inventory import NAME
from linklake.lake.layout import Lake
from linklake.lake.storage import Busy

PATIENCE = 300.0


@contextmanager
def writing(lake: Lake, patience: float = PATIENCE, trusting: bool = True) -> Iterator[Lake]:
    """Hold the lake, making it if need be. Clear away what a killed writer left, and leave out what is damaged.

    `trusting` does not read the files again that have lately matched their checksums.
    """
    check_writable(lake)
    with ExitStack() as stack:
        try:
            stack.enter_context(lake.storage.locked(patience))
        except Busy:
            raise _busy(lake) from None
        from linklake.lake.recovery import recover  # a reader has no need of pyarrow

        stack.callback(setattr, lake, "own_manifest", None)
        stack.callback(setattr, lake, "own_inventory", None)
        recover(lake, trusting)
        yield lake


def check_writable(lake: Lake) -> None:
    if not lake.exists():
        lake.storage.check_unused((lake.tables, lake.live, lake.hosts, lake.work, lake.root / NAME))
    elif is_busy(lake.check(), timeout=0.2):
        raise _busy(lake)


def is_busy(lake: Lake, timeout: float = 0) -> bool:
    return lake.storage.is_locked(timeout)


def _busy(lake: Lake) -> UsageError:
    return UsageError(f"Another run is writing to {lake.path}. {lake.storage.advice_when_busy}")
