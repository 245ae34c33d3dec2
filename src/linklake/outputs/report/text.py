"""How the report writes values. Whatever comes from a page is escaped."""

from markupsafe import Markup, escape

from linklake.urls.normalize import MAX_LENGTH

SHARES = ("error_share", "pagerank", "content_pagerank")
SHOWN_ITEMS = 4


def link(url: str) -> Markup:
    if not url.startswith(("http://", "https://")):
        return escape(url)
    return Markup(f'<a href="{escape(url)}">{escape(url)}</a>')


def with_link(text: str, url: str | None) -> Markup:
    """A text in which the URL, if it is there, is a link."""
    before, found, after = text.rpartition(url) if url and not text.startswith(url) else text.partition(url or "\0")
    return escape(_bounded(before)) + link(found) + escape(_bounded(after))


def as_title(rule: str) -> str:
    title = rule.replace("_", " ").capitalize()
    return title.replace("Json ld", "JSON-LD").replace("javascript", "JavaScript").replace("http", "HTTP")


def share(value: float) -> str:
    """Only nothing is 0%, and only all is 100%."""
    if 0 < value < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < value < 1 - 1e-9 else f"{value:.1%}".replace(".0%", "%")


def cell(value: object, column: str = "") -> str:
    if isinstance(value, list):
        return ", ".join(value[:SHOWN_ITEMS]) + (f" +{len(value) - SHOWN_ITEMS}" if len(value) > SHOWN_ITEMS else "")
    if isinstance(value, int | float):
        return share(value) if column in SHARES else f"{value:,.0f}"
    return "" if value is None else link(str(value)) if column == "url" else _bounded(str(value))


def _bounded(text: str) -> str:
    """A title may be as long as its page. There is room for two whole URLs, as in a changed redirect."""
    return text if len(text) <= 3 * MAX_LENGTH else text[: 3 * MAX_LENGTH] + "…"
