"""The ways in which a page objects to being archived or used for text and data mining."""

from collections.abc import Iterable, Mapping

from linklake.parse.directives import directives

ROBOTS_OPT_OUTS = frozenset(("noai", "noimageai", "noarchive"))
TDM = "tdm-reservation"


def opt_outs(headers: Mapping[str, str], metas: Iterable[tuple[str, str]], agent: str) -> list[str]:
    """Sorted. The names of the headers and meta tags, and the agent, are in lower case."""
    robots = [headers["x-robots-tag"]] if "x-robots-tag" in headers else []
    reserved = TDM in headers and "1" in map(str.strip, headers[TDM].split(","))
    for name, content in metas:
        if name == "robots" or name == agent:
            robots.append(content)
        elif name == TDM and content.strip() == "1":  # where header and tag disagree, the objection is reported
            reserved = True
    found = sorted(directives(robots, agent) & ROBOTS_OPT_OUTS) if robots and _may_opt_out(robots) else []
    return [*found, TDM] if reserved else found


def _may_opt_out(values: list[str]) -> bool:
    """Most robots tags hold none, and this is quicker than parsing them."""
    text = " ".join(values).lower()
    return "noa" in text or "noimageai" in text
