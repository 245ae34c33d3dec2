"""What a Content-Type says (Fetch Standard, "extract a MIME type")."""

import re
from functools import lru_cache
from typing import NamedTuple

TOKEN = r"[\w!#$%&'*+.^`|~-]++"
QUOTED = r'"((?:[^"\\]|\\.)*+)"?'
VALUE = re.compile(r'(?:[^",]++|"(?:[^"\\]|\\.)*+"?)++')
ESSENCE = re.compile(rf"\s*+({TOKEN}/{TOKEN})(?=[;\s(]|$)", re.A)  # Chromium too ends it at a space or a comment
PARAMETER = re.compile(rf";\s*+([^;=]*+)=(?:{QUOTED}|([^;]*+))")


class ContentType(NamedTuple):
    media_type: str  # in lower case; empty if no value is valid
    charset: str | None


@lru_cache(maxsize=256)
def content_type(header: str) -> ContentType:
    """Of several values the last valid one counts. It keeps the charset of an earlier one of its type."""
    media_type, charset = "", None
    for value in VALUE.findall(header.lower()):
        if (essence := ESSENCE.match(value)) and essence[1] != "*/*":
            labels = (quoted or bare.strip() for name, quoted, bare in PARAMETER.findall(value) if name == "charset")
            charset = next(filter(None, labels), charset if essence[1] == media_type else None)
            media_type = essence[1]
    return ContentType(media_type, charset)
