"""One writer at a time. Readers hold up nobody."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from linklake.errors import UsageError
from linklake.lake.layout import Lake


@contextmanager
def writing(lake: Lake) -> Iterator[Lake]:
    """Hold the lake, making it if need be, and clear away what a killed writer left half done."""
    check_writable(lake)
    lake.path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lake.lock)
    try:
        lock.acquire(timeout=0.5)  # `status` holds it for a moment
    except Timeout:
        raise _busy(lake) from None
    try:
        from linklake.lake.recovery import recover  # a reader has no need of pyarrow

        lake.own_manifest = recover(lake)
        yield lake
    finally:
        lake.own_manifest = None
        lock.release()


def check_writable(lake: Lake) -> None:
    if lake.marker.exists():
        if is_busy(lake.check(), timeout=0.2):
            raise _busy(lake)
        return
    nearest = next(path for path in (lake.path, *lake.path.parents) if path.exists())
    if not nearest.is_dir():
        raise UsageError(f"{nearest} is a file. Give --lake a folder.")
    for taken in filter(lambda path: path.exists(), (lake.tables, lake.live, lake.hosts, lake.work)):
        raise UsageError(f"{lake.path} is no lake, yet holds {taken.name}. Give --lake another folder.")


def is_busy(lake: Lake, timeout: float = 0) -> bool:
    try:
        with FileLock(lake.lock, timeout=timeout):
            pass
    except Timeout:
        return True
    except OSError:  # a read-only disk has no writer
        return False
    return False


def _busy(lake: Lake) -> UsageError:
    return UsageError(f"Another run is writing to {lake.path}. Wait for it, or give --lake another folder.")
