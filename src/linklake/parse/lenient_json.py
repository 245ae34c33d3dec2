"""JSON as sites write it into script tags."""

import html
import json
import math
import re
from collections.abc import Iterator

STRING = r'"(?:[^"\\]++|\\.)*+"?'
COMMENT = r"/\*.*?(?:\*/|\Z)|//[^\n\r]*+"
# An HTML comment that wraps the JSON loses only its marks; any other is dropped whole.
MARKS = r"<!--(?:(?!-->|<!--)[^{])*+-->|<!--|-->|<!\[CDATA\[|\]\]>"
NOISE = re.compile(rf"({STRING})|(?://\s*+)?(?:{MARKS})|{COMMENT}", re.S)
TRAILING_COMMA = re.compile(rf"({STRING})|,(?=\s*+[,}}\]])", re.S)
ESCAPE = re.compile(r"""(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(['&]?)""")
TOKEN = re.compile(rf"{STRING}|[{{}}\[\]]", re.S)
MAX_DEPTH = 100


def read_values(text: str) -> Iterator[object]:
    """Each object or array in the text. One that cannot be repaired is left out, and NaN and infinity become None."""
    if '"' not in text and "&" in text:  # a template escaped it
        text = html.unescape(text)
    for piece in _outermost(NOISE.sub(lambda match: match[1] or " ", text)):
        try:
            yield DECODER.decode(_repaired(piece))
        except ValueError:
            continue


def _outermost(text: str) -> Iterator[str]:
    """The stretches between matching brackets, except those nested too deep to be written out again."""
    start = depth = deepest = 0
    for token in TOKEN.finditer(text):
        if token[0] in ("{", "["):
            if not depth:
                start, deepest = token.start(), 0
            depth += 1
            deepest = max(depth, deepest)
        elif token[0] in ("}", "]") and depth:
            depth -= 1
            if not depth and deepest <= MAX_DEPTH:
                yield text[start : token.end()]


def _repaired(text: str) -> str:
    text = TRAILING_COMMA.sub(lambda match: match[1] or "", text)
    return ESCAPE.sub(lambda match: match[1] or match[2] or "\\\\", text)


def _finite(digits: str) -> float | None:
    return number if math.isfinite(number := float(digits)) else None


DECODER = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)
