"""The Retry-After header."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a Retry-After header asks for (RFC 9110, 10.2.3); 0 if there is no valid one."""
    value = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(float(value), 10**9)
    if (then := _http_date(value)) is None:
        return 0.0
    return max(0.0, then - (_http_date(headers.get("date", "")) or time.time()))  # by the server's own clock


def _http_date(value: str) -> float | None:
    try:
        parts = parsedate_tz(value)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
