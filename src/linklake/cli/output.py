"""Text for a terminal. What comes from a page must not act on it."""

import re
import sys
from typing import TextIO

# C0 and C1 controls but for the newline, and the marks that reverse the direction of text.
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(text: object, file: TextIO | None = None) -> None:
    print(printable(str(text)), file=file or sys.stdout)
