"""The files that a style sheet loads (CSS Syntax, 4.3)."""

import re
from collections.abc import Iterator, Mapping

from linklake.parse.document import MAX_LINKS, TOO_MANY_LINKS, Document, Link
from linklake.parse.encoding import decode
from linklake.urls.normalize import normalize
from linklake.urls.parameters import Parameters

STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
COMMENT = r"/\*.*?(?:\*/|\Z)"
# Comments, other strings and namespaces are matched only to be passed over. Each branch begins with a mark, and
# looks back for a function's name, which lets `re` skip to the next mark without trying each branch.
TOKEN = re.compile(
    rf"""{COMMENT}|@namespace[^;{{]*+|{STRING}
    |@import(?:\s|{COMMENT})*+(?P<imported>{STRING})
    |\((?<=url\()(?<![\w-]....)\s*+(?:(?P<quoted>{STRING})|(?P<bare>(?:[^\s"'()\\]|\\[\da-f]{{1,6}}\s?|\\.)*+)\s*+\))
    |\((?<=image-set\()(?=(?P<set>(?:{STRING}|\([^()]*+\)|[^()"'])*+))""",
    re.I | re.S | re.X,
)
IN_IMAGE_SET = re.compile(rf"""\((?:{STRING}|[^()"'])*+\)|({STRING})""", re.S)
ESCAPE = re.compile(r"\\(?:([\da-f]{1,6})\s?|\n|(.))", re.I | re.S)


def read_css(url: str, headers: Mapping[str, str], body: bytes, parameters: Parameters) -> Document:
    encoding, css = decode(url, headers, body)
    targets = dict.fromkeys(normalize(href, url, encoding, parameters) for href in urls_in_css(css))
    links = [Link(target, "asset", tag="css") for target in targets if target]
    return Document("css", links[:MAX_LINKS], error=TOO_MANY_LINKS if len(links) > MAX_LINKS else None)


def urls_in_css(css: str) -> Iterator[str]:
    """As written. One that is only a fragment names a part of the page, and is left out."""
    for token in TOKEN.finditer(css):
        if not token.lastgroup:
            continue
        strings = IN_IMAGE_SET.findall(token["set"]) if token["set"] else [token["quoted"] or token["imported"]]
        for href in [token["bare"], *(string[1:].removesuffix(string[0]) for string in strings if string)]:
            if href and not href.startswith("#"):
                yield ESCAPE.sub(_unescape, href)


def _unescape(match: re.Match[str]) -> str:
    code = int(match[1] or "0", 16)
    if not match[1]:
        return match[2] or ""
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
