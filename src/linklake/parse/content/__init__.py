"""A page's main content, as text and as Markdown, with its author and date."""

import warnings
from datetime import UTC, datetime
from typing import NamedTuple

with warnings.catch_warnings(action="ignore"):  # urllib3 warns that trafilatura's downloader lacks SOCKS
    import trafilatura


class Content(NamedTuple):
    main_text: str
    markdown: str
    author: str | None
    published_at: datetime | None


def read_content(url: str, html: str) -> Content:
    text = trafilatura.extract(html, url, include_comments=False)
    markdown = trafilatura.extract(html, url, include_comments=False, include_links=True, output_format="markdown")
    about = trafilatura.extract_metadata(html, url, extensive=False)
    date = datetime.fromisoformat(about.date).replace(tzinfo=UTC) if about.date else None
    return Content(text or "", markdown or "", about.author, date)
