"""The ways in which a page objects to being archived or used for text and data mining."""

import re
from collections.abc import Collection, Iterable, Mapping

from linklake.parse.directives import directives

ROBOTS_OPT_OUTS = frozenset(("noai", "noimageai", "noarchive"))
TDM = "tdm-reservation"
PREFERENCE_HEADERS = ("content-signal", "content-usage")
PREFERENCE = re.compile(r"(?:^|,)\s*+([a-z][\w-]{0,39})\s*+=\s*+(yes|no|y|n)\s*+(?=[,;]|$)", re.A)
MOST_PREFERENCES = 20


def opt_outs(
    headers: Mapping[str, str], metas: Iterable[tuple[str, str]], agent: str, of_site: Collection[str] = ()
) -> list[str]:
    """Sorted. The names of the headers and meta tags, and the agent, are in lower case.

    `of_site` is what robots.txt and tdmrep.json say of the page.
    """
    robots, in_metas = [headers["x-robots-tag"]] if "x-robots-tag" in headers else [], []
    for name, content in metas:
        if name == "robots" or name == agent:
            robots.append(content)
        elif name == TDM:
            in_metas.append(content)
    found = directives(robots, agent) & ROBOTS_OPT_OUTS if robots and _may_opt_out(robots) else set()
    found |= objections(pair for name in PREFERENCE_HEADERS if name in headers for pair in preferences(headers[name]))
    found.update(of_site)
    for values in (
        headers.get(TDM, "").split(","),
        in_metas,
    ):  # each overrides those before (TDMRep, processing priority)
        if stated := {"0", "1"}.intersection(map(str.strip, values)):
            found = found | {TDM} if "1" in stated else found - {TDM}
    return sorted(found)


def preferences(value: str) -> list[tuple[str, str]]:
    """Each use and its answer, in a value of Content-Signal or Content-Usage. Their lists of uses still change."""
    return PREFERENCE.findall(value.lower())[:MOST_PREFERENCES]


def objections(pairs: Iterable[tuple[str, str]]) -> set[str]:
    return {f"{use}={answer}" for use, answer in pairs if answer in ("n", "no")}


def _may_opt_out(values: list[str]) -> bool:
    """Most robots tags hold none, and this is quicker than parsing them."""
    text = " ".join(values).lower()
    return "noa" in text or "noimageai" in text
