"""Listings, which are sitemaps and feeds. They are told by their content, whatever their name and type."""

import re
import zlib
from collections.abc import Mapping
from contextlib import suppress

from linklake.parse.document import Document
from linklake.parse.encoding import decode
from linklake.parse.sitemaps import read_text_sitemap, read_xml_sitemap
from linklake.settings import Settings
from linklake.urls.parameters import Parameters

MAX_SIZE = 50 * 2**20  # the sitemap protocol's, packed or not
MAX_LAYERS = 3
XML_TYPES = ("application/xml", "text/xml", "application/rss+xml", "application/atom+xml", "application/rdf+xml")
OTHER_TYPES = (
    "text/plain", "application/gzip", "application/x-gzip", "application/octet-stream", "binary/octet-stream",
)  # fmt: skip
NAME = re.compile(r"[^?]*\.xml(\.gz)?(\?|$)", re.I)  # of a sitemap, whatever type it is served as
START = 64 * 1024  # bytes that tell a sitemap
# A PHP notice may come before the root, in these tags.
NOTICE_TAG = r"</?(?:a|b|br|code|div|font|h[1-4]|hr|i|p|pre|small|span|strong|table|t[dhr])(?=[\s/>])[^<>]*+>"
ROOT = re.compile(rf"(?:[^<]++|<\?[^>]*+>|<!--.*?-->|<![^<>]*+>?|{NOTICE_TAG})*+<([\w.-]+:)?([\w.-]+)", re.S)
ENTITY = re.compile(r"""<!ENTITY(?:[^"'<>]++|"[^"]*+"|'[^']*+')*+>?""")
URL_LINE = re.compile(r"^\s*+https?://\S++[^\S\n]*+$", re.I | re.M)


def read_listing(url: str, headers: Mapping[str, str], body: bytes, settings: Settings) -> Document | None:
    """None if the body is no listing."""
    body, error = unpack(body)
    text = ENTITY.sub("", decode(url, headers, body)[1]).strip()  # so that no parser can expand one
    root, parameters = ROOT.match(text), Parameters.of(settings)
    if root and root[2] in ("urlset", "sitemapindex"):
        document = read_xml_sitemap(url, text, root[1] or "", parameters)
    elif root and root[2] in ("rss", "feed", "RDF"):
        from linklake.parse.feeds import read_feed  # feedparser is slow to import

        document = read_feed(url, text, settings)
    elif not text.startswith("<") and URL_LINE.search(text[:10_000].replace("\r", "\n")):
        document = read_text_sitemap(text, parameters)
    else:
        return Document(error=error) if error else None
    document.error = error or document.error
    return document


def is_sitemap(body: bytes) -> bool:
    """By its first bytes, which may be all that has come."""
    start = body[:START]
    with suppress(zlib.error):
        for _ in range(MAX_LAYERS):
            start = zlib.decompressobj(wbits=31).decompress(start, START)
    text = ENTITY.sub("", decode("", {}, start)[1]).strip()
    root = ROOT.match(text)
    return bool(URL_LINE.match(text.replace("\r", "\n")) or (root and root[2] in ("urlset", "sitemapindex")))


def size_limit(start: bytes) -> int:
    """For a body that may be a sitemap; 0 if it is none."""
    return MAX_SIZE if is_sitemap(start) else 0


def unpack(body: bytes) -> tuple[bytes, str | None]:
    """As much as can be had from under the layers of gzip, and what went wrong."""
    error = None
    for _ in range(MAX_LAYERS):
        if not body.startswith(b"\x1f\x8b"):
            break
        packed, body = body, b""
        try:
            while packed.startswith(b"\x1f\x8b") and len(body) <= MAX_SIZE:  # a file may hold several members
                inflater = zlib.decompressobj(wbits=31)
                body += inflater.decompress(packed, MAX_SIZE + 1 - len(body))
                packed = inflater.unused_data
        except zlib.error:
            pass
        if len(body) > MAX_SIZE:
            body, error = body[:MAX_SIZE], f"too large: cut at the size limit of {MAX_SIZE} bytes"
        elif not inflater.eof:
            error = error or "encoding: the gzip data is damaged or cut short"
    return body, error
