"""What a site's answer for a missing page is recognized by."""

from collections.abc import Mapping

from linklake.parse.html import is_html, read_html
from linklake.parse.media_types import content_type
from linklake.settings import Settings
from linklake.urls.normalize import normalize

TRAITS = ("title", "h1", "word_count", "text_hash")


def read_missing_page(answer: Mapping[str, str], settings: Settings) -> dict[str, str]:
    """The value of `pages.missing_page`."""
    url, body = answer["url"], answer["body"].encode("latin-1")
    found: dict[str, object] = {"url": url, "status": answer["status"]}
    if answer["location"]:
        found["redirect_url"] = normalize(answer["location"], url)
    elif body and is_html(content_type(answer["content-type"]).media_type, body):
        headers, rendered = {"content-type": answer["content-type"]}, answer.get("rendered") or None
        columns = read_html(url, headers, body, settings, rendered).columns
        found |= {name: columns[name] for name in TRAITS}
    return {name: str(value) for name, value in found.items() if value not in (None, "")}
