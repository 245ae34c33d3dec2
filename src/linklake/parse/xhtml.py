"""Rewrites what XML and HTML read differently, so that one parser serves both, and forgives malformed XHTML too."""

import html
import re

VOID = frozenset((
    "area", "base", "basefont", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "param", "source",
    "track", "wbr",
))  # fmt: skip
DIFFERENCE = re.compile(
    r"""<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)
    |<(?P<name>[A-Za-z][^\s/<>]*+)(?P<attributes>(?:[^<>"'/]++|"[^<"]*+"|'[^<']*+')*+)/>""",
    re.S | re.X,
)


def as_html(xhtml: str) -> str:
    """A self-closed tag gets an end tag, and a CDATA section becomes text."""
    return DIFFERENCE.sub(_rewritten, xhtml)


def _rewritten(match: re.Match[str]) -> str:
    if match["text"] is not None:
        return html.escape(match["text"], quote=False)
    name = match["name"]
    return f"<{name}{match['attributes']}></{name}>" if name and name.lower() not in VOID else match[0]
