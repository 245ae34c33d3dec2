"""From a body's bytes to its text, as in browsers."""

from collections.abc import Mapping

from w3lib.encoding import html_to_unicode

from linklake.parse.media_types import content_type


def decode(url: str, headers: Mapping[str, str], body: bytes) -> tuple[str, str]:
    """The encoding and the text. w3lib 2.6 panics at a body that breaks off right after `<meta`."""
    charset = content_type(headers.get("content-type", "")).charset
    return html_to_unicode(charset and f"charset={charset}", body + b" " * (body[-5:].lower() == b"<meta"), url=url)
