"""The demo web's pages, with faults for the audit. It has several editions, so that crawls find changes."""

from dataclasses import dataclass, field, replace
from html import escape
from http import HTTPStatus
from typing import Any, NamedTuple

from linklake.demo.editions import CLOCKS, FAILING, HOME, HREFS, NOTES, SHOP, TITLES, TOPICS, latest, listed
from linklake.demo.hosts import SITES, Site
from linklake.demo.texts import TEXTS


class Resource(NamedTuple):
    status: int
    headers: dict[str, str]
    body: str = ""


@dataclass
class Page:
    site: Site
    topic: str
    hrefs: list[str] = field(default_factory=list)
    title: str | None = None
    lang: str | None = None  # as declared
    text: str | None = None
    has_description: bool = True
    markup: str = ""


GERMAN = {"lang": "de"}  # and most of these still have the site's English text
FAULTS: dict[str, dict[str, Any]] = {
    **{f"{HOME}/de/{topic}": GERMAN for topic in SITES[0].sections["de"]},
    f"{HOME}/de/": GERMAN | {"text": TEXTS["de"].format("Urlaub")},
    f"{HOME}/de/baden": GERMAN | {"text": TEXTS["de"].format("Baden")},
    **{f"{HOME}/news/{topic}": {"title": "News", "text": f"More in {topic}."} for topic in SITES[0].sections["news"]},
    **{f"{SHOP}/gear/{topic}": {"has_description": False} for topic in ("tents", "paddles", "lanterns", "kayaks")},
    f"{SHOP}/books/maps": {"markup": '<img src="/cover.png">'},
    f"{SHOP}/books/guides": {"markup": '<img src="/guide.png" alt="A guide">'},
    f"{HOME}/visit/camping": {"markup": "<h4>Prices</h4>"},
    "http://oiseaux.example/especes/canards": {"text": TEXTS["en"].format("ducks")},
    "http://hotel.example/stay/rooms": {"title": "Rooms with a view of the lake, for couples, families and groups"},
    "http://rowing.example/crews/sculls": {"has_description": False},
}


def build(edition: int) -> dict[str, Resource]:
    """Every URL that is not a 404."""
    pages = {url: page for site in SITES for url, page in _pages(site, edition).items()}
    pages[f"{HOME}/winter-fair"] = Page(SITES[0], "Winter fair")  # only the sitemap knows it
    web = {f"http://{site.host}/sitemap.xml": _sitemap(site, pages) for site in SITES}
    pages["http://wetter.example/archiv"] = pages["http://wetter.example/vorhersage/"]
    pages[f"{HOME}/permits"] = Page(SITES[0], "Permits")
    web |= {
        f"{HOME}/robots.txt": Resource(200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /staff/\n"),
        f"{HOME}/map.pdf": Resource(200, {"Content-Type": "application/pdf"}, "%PDF-1.4"),
        f"{HOME}/timetable": Resource(301, {"Location": "/timetable/"}),
        f"{HOME}/timetable/": Resource(302, {"Location": "http://ferry.example/routes/"}),
        f"{SHOP}/cover.png": Resource(200, {"Content-Type": "image/png"}),
        f"{SHOP}/cart": Resource(302, {"Location": "/login"}),
        f"{SHOP}/login": Resource(302, {"Location": "/cart"}),
        "http://ferry.example/old-routes": Resource(301, {"Location": "/routes/archive"}),
    }
    web |= {url: _html(url, replace(page, **FAULTS.get(url, {})), edition) for url, page in pages.items()}
    return web | {
        url: Resource(status, {"Content-Type": "text/plain"}, f"{HTTPStatus(status).phrase}.")
        for url, (status, editions) in FAILING.items()
        if edition in editions
    }


def _pages(site: Site, edition: int) -> dict[str, Page]:
    root = f"http://{site.host}/"
    pages = {root: Page(site, site.name)}
    for section, usual in site.sections.items():
        topics = listed(usual, TOPICS.get(folder := f"{root}{section}/", {}), edition)
        pages[folder] = Page(site, section.title(), topics)
        for topic in topics:
            hrefs = listed(site.outside.get(topic, []), HREFS.get(folder + topic, {}), edition)
            pages[folder + topic] = Page(site, topic.title(), hrefs)
    return pages


def _sitemap(site: Site, pages: dict[str, Page]) -> Resource:
    urls = (url for url, page in pages.items() if page.site is site and url.count("/") == 3)
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    return Resource(200, {"Content-Type": "application/xml"}, sitemap)


def _html(url: str, page: Page, edition: int) -> Resource:
    site, text = page.site, escape(page.text or TEXTS[page.site.lang].format(page.topic.lower()))
    menu = " ".join(f'<a href="/{section}/">{section.title()}</a>' for section in site.sections)
    items = "".join(f'<li><a href="{href}">{href.strip("/").rpartition("/")[2]}</a></li>' for href in page.hrefs)
    description = f'<meta name="description" content="{text.partition(".")[0]}.">' if page.has_description else ""
    title = latest(TITLES.get(url, {}), edition) or page.title or page.topic
    note = f"<p>{escape(sentence)}</p>" if (sentence := latest(NOTES.get(url, {}), edition)) else ""
    html = f"""<!doctype html>
<html lang="{page.lang or site.lang}">
<head><meta charset="utf-8"><title>{escape(title)}</title>{description}</head><body>
<nav><a href="/">{escape(site.name)}</a> {menu}</nav>
<main><h1>{escape(page.topic)}</h1><p>{text}</p>{note}{page.markup}<ul>{items}</ul></main>
<footer>{escape(site.name)}, {CLOCKS[edition]}</footer>
</body></html>"""
    return Resource(200, {"Content-Type": "text/html; charset=utf-8"}, html)
