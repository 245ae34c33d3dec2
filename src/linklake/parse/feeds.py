"""RSS and Atom."""

import io
from datetime import UTC, datetime
from typing import Any

import feedparser

from linklake.parse.document import MAX_LINKS, TOO_MANY_LINKS, Document, Link, tidy
from linklake.settings import Settings
from linklake.urls.normalize import normalize


def read_feed(url: str, xml: str, settings: Settings) -> Document:
    body = xml.encode()
    feed = feedparser.parse(
        io.BytesIO(body[: settings.max_size]),  # given bytes, it would open a file of that name
        response_headers={"content-location": url, "content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    links = [
        Link(target, "entry", text=tidy(entry.get("title")), lastmod=_time(entry))
        for entry in feed.entries
        if entry.get("link") and (target := normalize(entry.link, url, keep_session_ids=not settings.traps))
    ]
    error = f"broken feed: {feed.bozo_exception}"[:200] if feed.bozo else None
    if len(body) > settings.max_size:
        error = f"too large: cut at the size limit of {settings.max_size} bytes"
    error = TOO_MANY_LINKS if len(links) > MAX_LINKS else error
    return Document("feed", links[:MAX_LINKS], error=error, columns={"title": tidy(feed.feed.get("title"))})


def _time(entry: Any) -> datetime | None:
    # Asked for a missing `updated_parsed`, feedparser warns; a plain dict does not.
    parts = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    try:
        return datetime(*parts[:6]).replace(tzinfo=UTC) if parts else None
    except ValueError:
        return None
