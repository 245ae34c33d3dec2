"""Where results go. Text that comes from a page must not act on a terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from linklake.errors import UsageError
from linklake.lake.storage import atomic
from linklake.location import require_local

# C0 and C1 controls but for the newline, and the marks that reverse the direction of text.
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(text: object, file: TextIO | None = None) -> None:
    print(printable(str(text)), file=file or sys.stdout)


@contextmanager
def output_file(path: Path, flag: str = "--out") -> Iterator[Path]:
    """Yields a temporary name, so that a failure leaves the file as it was."""
    require_local(path)
    path = path.expanduser().resolve()
    if path.exists() and not path.is_file():
        raise UsageError(f"{flag} {path} is no file. Give a file's name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as temporary:
        yield temporary
