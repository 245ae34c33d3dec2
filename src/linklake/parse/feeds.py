"""RSS and Atom."""

import html
import io
import re
from datetime import UTC, datetime
from typing import Any

import feedparser

from linklake.parse.document import MAX_LINKS, TOO_MANY_LINKS, Document, Link, tidy
from linklake.parse.sitemaps import REFERENCE
from linklake.settings import Settings
from linklake.urls.normalize import normalize
from linklake.urls.parameters import Parameters

GUID = re.compile(r"<guid\b([^<>]*+)>\s*+(?:<!\[CDATA\[\s*+([^<]*?)\]\]>|([^<]*+))", re.I)
PERMALINK = re.compile(r"""ispermalink\s*=\s*["']\s*(\w*)""", re.I)
NUMERIC_REFERENCE = re.compile(r"&#(?:[xX]0*([0-9a-fA-F]+)|0*([0-9]+));?")


def read_feed(url: str, xml: str, settings: Settings) -> Document:
    body = NUMERIC_REFERENCE.sub(_valid_reference, xml).encode()
    feed = feedparser.parse(
        io.BytesIO(body[: settings.max_size]),  # given bytes, it would open a file of that name
        response_headers={"content-location": url, "content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    permalinks = _permalinks(xml, url)
    links = [
        Link(target, "entry", text=tidy(entry.get("title")), lastmod=_time(entry))
        for entry in feed.entries
        if (href := _href(entry, url, permalinks))
        and (target := normalize(href, url, parameters=Parameters.of(settings)))
    ]
    error = f"broken feed: {feed.bozo_exception}"[:200] if feed.bozo else None
    if len(body) > settings.max_size:
        error = f"too large: cut at the size limit of {settings.max_size} bytes"
    error = TOO_MANY_LINKS if len(links) > MAX_LINKS else error
    return Document("feed", links[:MAX_LINKS], error=error, columns={"title": tidy(feed.feed.get("title"))})


def _href(entry: Any, url: str, permalinks: set[str | None]) -> str | None:
    """feedparser's `link` falls back on any id, so only that of a link element is taken."""
    hrefs = [link["href"] for link in entry.get("links", ()) if link.get("rel") == "alternate" and link.get("href")]
    if hrefs:
        return str(entry.link if entry.get("link") in hrefs else hrefs[0])
    return str(entry.id) if entry.get("id") and normalize(entry.id, url) in permalinks else None


def _permalinks(xml: str, url: str) -> set[str | None]:
    """An Atom id is never one (RFC 4287, 4.2.6). A guid is by default, but many feeds leave that on a mere number.

    feedparser has resolved such a number against the feed's URL, so the guids are read as they are written.
    """
    found = set()
    for attributes, as_cdata, as_text in GUID.findall(xml):
        guid, claim = (
            (as_cdata or REFERENCE.sub(lambda match: html.unescape(match[0]), as_text)).strip(),
            PERMALINK.search(attributes),
        )
        if (not claim or claim[1].lower() == "true") and guid.lower().startswith(("http://", "https://", "/")):
            found.add(normalize(guid, url))
    return found


def _valid_reference(match: re.Match[str]) -> str:
    """feedparser raises at a surrogate and past Unicode's end. HTML reads both as U+FFFD."""
    code = int(match[1][:8], 16) if match[1] else int(match[2][:8])
    return "\ufffd" if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else match[0]


def _time(entry: Any) -> datetime | None:
    # Asked for a missing `updated_parsed`, feedparser warns; a plain dict does not.
    parts = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    try:
        return datetime(*parts[:6]).replace(tzinfo=UTC) if parts else None
    except ValueError:
        return None
