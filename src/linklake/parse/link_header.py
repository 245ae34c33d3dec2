"""The links in a Link header (RFC 8288)."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from linklake.parse.document import Link, tidy
from linklake.parse.url_attributes import link_kind
from linklake.urls.normalize import normalize
from linklake.urls.parameters import Parameters

LINK = re.compile(r'(?:^|,)\s*+<([^<>]*+)>((?:[^",]++|"(?:[^"\\]|\\.)*+"?)*+)')
PARAMETER = re.compile(r';\s*+([^\s;=]++)\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)"?|([^;]*+))')


def links_in_header(header: str, url: str, parameters: Parameters, nofollow: bool) -> Iterator[Link]:
    """`header` is in Latin-1, as it came. A page's <base> does not apply to it."""
    for href, rest in LINK.findall(header):
        # Of a repeated parameter, the first counts.
        given = {name.lower(): quoted or bare for name, quoted, bare in reversed(PARAMETER.findall(rest))}
        rel = tidy(given.get("rel", "").lower().strip("' "))
        kind, hreflang = link_kind(rel, given.get("type")), tidy(given.get("hreflang"))
        target = normalize(quote(href, bytes(range(128)), "latin-1"), url, parameters=parameters.for_link(kind))
        is_from_here = not given.get("anchor") or normalize(given["anchor"], url) == normalize(url)
        if target and is_from_here:
            fragment = href.partition("#")[2] or None
            yield Link(target, kind, fragment, rel=rel, nofollow=nofollow, tag="header", hreflang=hreflang)
