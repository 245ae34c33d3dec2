"""What robots meta tags and X-Robots-Tag say to one agent."""

import re
from collections.abc import Iterable

WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


def directives(values: Iterable[str], agent: str) -> set[str]:
    """In a value, `otherbot:` addresses all that follows to that agent."""
    found: set[str] = set()
    for value in values:
        addressed = True
        for part in value.lower().split(","):
            if (named := re.match(r"\s*([a-z*][\w-]*)\s*:", part)) and named[1] not in WITH_VALUE:
                addressed, part = named[1] in (agent, "*", "robots"), part[named.end() :]
            if addressed:
                found.update(part.replace(";", " ").split() if ":" not in part else ())
    return found | ({"noindex", "nofollow"} if "none" in found else set())
