"""The folders in which writers keep their files. Each is locked for as long as its writer lives."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linklake.lake.bucket.paths import CACHE_PREFIX

IN_USE = ".in-use"


@contextmanager
def using(cache: Path) -> Iterator[None]:
    cache.mkdir(mode=0o700)
    try:
        with (cache / ".new").open("wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            Path(file.name).rename(cache / IN_USE)  # so that it is never seen unlocked
            yield
    finally:
        shutil.rmtree(cache, ignore_errors=True)


def is_abandoned(cache: Path) -> bool:
    """Whether it is on this machine, and its writer was killed."""
    try:
        with (cache / IN_USE).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def remove_abandoned(beside: Path) -> None:
    for cache in filter(is_abandoned, beside.parent.glob(f"{CACHE_PREFIX}*")):
        shutil.rmtree(cache, ignore_errors=True)
