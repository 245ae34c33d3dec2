"""What robots meta tags and X-Robots-Tag say to one agent."""

import re
from collections.abc import Iterable, Mapping

WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
AGENT = re.compile(rf"\s*(?!(?:{'|'.join(WITH_VALUE)})\s*:)([a-z*][\w-]*)\s*:", re.I)
NAMED_VALUE = re.compile(r"(?<!\S)[^\s:]*+\s*+:\s*+\S*")  # as in max-image-preview: none


def join_lines(lines: Iterable[str]) -> str:
    """Several X-Robots-Tag lines as one. Those for all agents come first, or they would read as another's."""
    return ", ".join(sorted(lines, key=lambda line: (bool(AGENT.match(line)), any(map(AGENT.match, line.split(","))))))


def says_noindex(header: str, metas: Mapping[str, list[str]], agent: str) -> bool:
    """To this agent, or to Googlebot: an audit is about search engines."""
    return any(
        "noindex" in directives([header, *metas.get("robots", ()), *metas.get(name, ())], name)
        for name in (agent, "googlebot")
    )


def directives(values: Iterable[str], agent: str) -> set[str]:
    """In a value, `otherbot:` addresses all that follows to that agent."""
    found: set[str] = set()
    for value in values:
        addressed = True
        for part in value.lower().split(","):
            if named := AGENT.match(part):
                addressed, part = named[1] in (agent, "*", "robots"), part[named.end() :]
            if addressed:
                found.update(NAMED_VALUE.sub(" ", part.replace(";", " ")).split())
    return found | ({"noindex", "nofollow"} if "none" in found else set())
