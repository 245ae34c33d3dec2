"""A page's uncaught errors, less those that linklake may have caused by leaving a request unanswered."""

import re

from playwright.async_api import Error

MOST_ERRORS, MOST_SEEN, MAX_LENGTH = 20, 1000, 300
FAILED_REQUEST = re.compile(r"failed to (fetch|load)|network ?error|loading (css )?chunk|ProgressEvent|JSON", re.I)
MISSING_CODE = re.compile(r"is not (defined|a function|a constructor)|properties of undefined")


class ScriptErrors:
    def __init__(self) -> None:
        self._messages: set[str] = set()
        self.unanswered: set[str] = set()  # the resource types of those requests

    def add(self, error: Error) -> None:
        if len(self._messages) < MOST_SEEN:
            message = " ".join(": ".join(filter(None, [error.name, error.message]))[:MAX_LENGTH].split())
            self._messages.add(message.encode(errors="replace").decode() or "an error without a message")

    def own(self) -> tuple[str, ...]:
        """Sorted, since their order may follow that of the answers."""
        causes = {FAILED_REQUEST: {"Script", "XHR", "Fetch", "Font"}, MISSING_CODE: {"Script"}}
        ours = [pattern for pattern, types in causes.items() if types & self.unanswered]
        return tuple(sorted(text for text in self._messages if not any(p.search(text) for p in ours))[:MOST_ERRORS])
