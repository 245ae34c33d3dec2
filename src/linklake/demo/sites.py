"""The demo web's content. It has two editions, so that a second crawl finds changes."""

from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple


class Resource(NamedTuple):
    status: int
    headers: dict[str, str]
    body: str = ""


@dataclass
class Site:
    host: str
    name: str
    lang: str
    sentence: str  # about `{}`, and long enough for its language to be detected
    sections: dict[str, list[str]]
    outside: dict[str, list[str]] = field(default_factory=dict)  # topic -> further hrefs on its page


SITES = [
    Site(
        "www.lakeside.example",
        "Lakeside",
        "en",
        "Everything that visitors ask about {} is gathered on this page, with the opening times for each season.",
        {"visit": ["beaches", "ferries", "camping", "parking"], "nature": ["herons", "otters", "reeds", "trout"]},
        {
            "ferries": ["//ferry.example/", "/timetable", "/visit/parking#fees", "/map.pdf"],
            "camping": ["//shop.lakeside.example/", "/visit/cabins", "/visit/beaches"],
            "beaches": ["/visit/cabins", "//wetter.example/", "/visit/ferries"],
            "herons": ["//oiseaux.example/", "//wiki.example/Heron", "/nature/reeds"],
            "otters": ["/staff/rota", "/nature/trout", "//wiki.example/Otter"],
            "trout": ["/permits", "//pesca.example/", "/visit/ferries"],
        },
    ),
    Site(
        "shop.lakeside.example",
        "Lakeside Shop",
        "en",
        "Our {} are made nearby, and can be ordered here or picked up at the counter beside the harbour.",
        {"gear": ["tents", "paddles", "lanterns"], "books": ["maps", "guides"]},
        {"tents": ["//www.lakeside.example/visit/camping", "/cart"], "guides": ["//oiseaux.example/"]},
    ),
    Site(
        "ferry.example",
        "Lake Ferries",
        "en",
        "The boat to the {} leaves every hour in summer, and carries bicycles as long as there is room on deck.",
        {"routes": ["island", "lighthouse", "marsh"]},
        {"island": ["//www.lakeside.example/visit/ferries", "//wetter.example/"], "marsh": ["/old-routes"]},
    ),
    Site(
        "wetter.example",
        "Seewetter",
        "de",
        "Hier finden Sie die Vorhersage zum Thema {} für die nächsten Tage, damit Sie sicher auf den See kommen.",
        {"vorhersage": ["wind", "regen", "nebel", "eis"]},
        {"wind": ["//ferry.example/"], "eis": ["//www.lakeside.example/", "/archiv"]},
    ),
    Site(
        "oiseaux.example",
        "Oiseaux du lac",
        "fr",
        "Sur cette page, nous décrivons les {} que vous pouvez observer au bord du lac pendant toute l'année.",
        {"especes": ["cygnes", "canards", "grebes"]},
        {"cygnes": ["//www.lakeside.example/nature/herons", "//wiki.example/Swan"]},
    ),
    Site(
        "pesca.example",
        "Pesca en el lago",
        "es",
        "En esta página explicamos dónde y cuándo se pueden pescar {} en el lago, y qué permisos son necesarios.",
        {"peces": ["truchas", "lucios"]},
        {"truchas": ["//www.lakeside.example/nature/trout", "//wetter.example/"]},
    ),
]
SEEDS = [f"http://{site.host}/" for site in SITES]
HOME = "http://www.lakeside.example"


def build(second_edition: bool) -> dict[str, Resource]:
    """Every URL that is not a 404."""
    web = {url: resource for site in SITES for url, resource in _pages(site, second_edition).items()}
    web |= {
        f"{HOME}/robots.txt": Resource(200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /staff/\n"),
        f"{HOME}/map.pdf": Resource(200, {"Content-Type": "application/pdf"}, "%PDF-1.4"),
        f"{HOME}/timetable": Resource(301, {"Location": "/timetable/"}),
        f"{HOME}/timetable/": Resource(302, {"Location": "http://ferry.example/routes/"}),
        "http://ferry.example/old-routes": Resource(301, {"Location": "/routes/archive"}),
        "http://shop.lakeside.example/cart": Resource(302, {"Location": "/login"}),
        "http://shop.lakeside.example/login": Resource(302, {"Location": "/cart"}),
        "http://wetter.example/archiv": web["http://wetter.example/vorhersage/"],
        f"{HOME}/permits": Resource(500, {"Content-Type": "text/plain"}, "The database is away."),
    }
    if second_edition:
        web[f"{HOME}/permits"] = _page(SITES[0], "Permits", [], second_edition)
        web["http://ferry.example/routes/lighthouse"] = Resource(410, {"Content-Type": "text/plain"}, "Gone.")
        web[f"{HOME}/nature/reeds"] = _page(SITES[0], "Reeds and rushes", [], second_edition)
    return web


def _pages(site: Site, second_edition: bool) -> dict[str, Resource]:
    root = f"http://{site.host}/"
    pages = {root: _page(site, site.name, [], second_edition)}
    for section, topics in site.sections.items():
        if second_edition and section == "gear":
            topics = [*topics[:-1], "kayaks", "hammocks"]
        pages[f"{root}{section}/"] = _page(site, section.title(), topics, second_edition)
        for topic in topics:
            pages[f"{root}{section}/{topic}"] = _page(site, topic.title(), site.outside.get(topic, []), second_edition)
    if site is SITES[0]:
        pages[f"{root}winter-fair"] = _page(site, "Winter fair", [], second_edition)  # only the sitemap knows it
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in pages if url.count("/") == 3)
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    return pages | {f"{root}sitemap.xml": Resource(200, {"Content-Type": "application/xml"}, sitemap)}


def _page(site: Site, title: str, hrefs: list[str], second_edition: bool) -> Resource:
    menu = " ".join(f'<a href="/{section}/">{section.title()}</a>' for section in site.sections)
    items = "".join(f'<li><a href="{href}">{href.strip("/").rpartition("/")[2]}</a></li>' for href in hrefs)
    html = f"""<!doctype html>
<html lang="{site.lang}"><head><meta charset="utf-8"><title>{escape(title)}</title></head><body>
<nav><a href="/">{escape(site.name)}</a> {menu}</nav>
<main><h1>{escape(title)}</h1><p>{escape(site.sentence.format(title.lower()))}</p><ul>{items}</ul></main>
<footer>{escape(site.name)}, {"18:30" if second_edition else "09:00"}</footer>
</body></html>"""
    return Resource(200, {"Content-Type": "text/html; charset=utf-8"}, html)
