"""Turns the words about each domain of the demo's census into its site."""

from pathlib import Path

from linklake.demo.certificates import Authority
from linklake.demo.domains import FIRST_EDITION, SECOND_EDITION
from linklake.demo.server import NO_SUCH_HOST, NOT_FOUND, Web
from linklake.demo.sites import Resource
from linklake.demo.texts import TEXTS

HTML, PLAIN = {"Content-Type": "text/html; charset=utf-8"}, {"Content-Type": "text/plain"}
GENERATORS = {
    "wordpress": "WordPress 6.5",
    "drupal": "Drupal 10",
    "joomla": "Joomla! 3.9",
    "ghost": "Ghost 5.80",
    "hugo": "Hugo 0.125",
    "wix": "Wix.com Website Builder",
}
# A census reads these addresses, and requests none of them.
SCRIPTS = {
    "shopify": "/cdn/shop/t/1/theme.js",
    "jquery": "https://code.jquery.com/jquery-3.7.1.min.js",
    "analytics": "https://www.google-analytics.com/analytics.js",
    "tags": "https://www.googletagmanager.com/gtm.js",
    "matomo": "/matomo.js",
    "plausible": "https://plausible.io/js/script.js",
    "consent": "https://consent.cookiebot.com/uc.js",
    "stripe": "https://js.stripe.com/v3/",
    "ads": "https://banners.example/show.js",
    "video": "https://player.example/embed.js",
}
MARKUP = {
    **{word: f'<meta name="generator" content="{name}">' for word, name in GENERATORS.items()},
    **{word: f'<script src="{url}"></script>' for word, url in SCRIPTS.items()},
    "fonts": '<link rel="stylesheet" href="https://fonts.googleapis.com/css2?family=Lato">',
}
HEADERS = {
    **{name.lower(): ("Server", name) for name in ("nginx", "Apache", "Caddy", "cloudflare")},
    "hsts": ("Strict-Transport-Security", "max-age=31536000"),
}
AI_AGENTS = ("GPTBot", "ClaudeBot", "CCBot", "Google-Extended", "Bytespider")
FILES = {
    "no-ai": ("robots.txt", "".join(f"User-agent: {agent}\n" for agent in AI_AGENTS) + "Disallow: /\n"),
    "no-gptbot": ("robots.txt", "User-agent: GPTBot\nDisallow: /\n"),
    "private": ("robots.txt", "User-agent: *\nDisallow: /staff/\n"),
    "closed": ("robots.txt", "User-agent: *\nDisallow: /\n\nUser-agent: Googlebot\nAllow: /\n"),
    "llms": ("llms.txt", "# About this site\n\n> Opening times and prices.\n"),
    "security": (".well-known/security.txt", "Contact: mailto:security@lakeside.example\n"),
}
START_PAGES = {
    "parked": Resource(200, HTML, "<title>Domain for sale</title><p>This domain is for sale. Buy this domain.</p>"),
    "challenge": Resource(403, HTML | {"cf-mitigated": "challenge"}, "<title>Just a moment...</title>"),
    "failing": Resource(500, PLAIN, "The database is away."),
    "looping": Resource(302, {"Location": "/"}),
    "empty": NOT_FOUND,
}
TIMED_OUT = Resource(504, PLAIN, "The host did not answer.")


def build_census(second_edition: bool, folder: Path) -> tuple[Web, Path]:
    """The sites, and a file in this folder with the authorities to trust."""
    large, small, stranger = map(Authority, ("Lakeside Trust", "Harbour Certificates", "Homemade"))
    (bundle := folder / "authorities.pem").write_bytes(large.pem + small.pem)
    web = Web({}, default=NO_SUCH_HOST)
    for domain, description in (SECOND_EDITION if second_edition else FIRST_EDITION).items():
        words = description.split()
        host = f"www.{domain}" if "www" in words else domain
        if "slow" in words:
            web.hosts |= dict.fromkeys((host, f"www.{host}"), TIMED_OUT)
        elif "dead" not in words:
            _add_site(web, host, words)
            if "http" not in words:
                authority = stranger if "untrusted" in words else small if "apache" in words else large
                days = -20 if "expired" in words else 9 if "ending" in words else 60
                web.tls[host] = authority.context("hosting.example" if "wrong-name" in words else host, days, folder)
    return web, bundle


def _add_site(web: Web, host: str, words: list[str]) -> None:
    root = f"{'http' if 'http' in words else 'https'}://{host}/"
    web.hosts[host] = NOT_FOUND
    web.urls[f"http://{host}/"] = Resource(301, {"Location": root})
    web.urls[root] = _start_page(host, words)
    for path, text in (FILES[word] for word in words if word in FILES):
        web.urls[root + path] = Resource(200, PLAIN, text)


def _start_page(host: str, words: list[str]) -> Resource:
    for word in words:
        if word.startswith("to:"):
            return Resource(301, {"Location": f"http://{word.removeprefix('to:')}/"})
        if word in START_PAGES:
            return START_PAGES[word]
    name, lang = host.split(".")[-2].title(), words[0] if words[0] in TEXTS else "en"
    head = f"<title>{name}</title>" + "".join(MARKUP.get(word, "") for word in words)
    html = (
        f'<!doctype html><html lang="{lang}"><head>{head}</head><body><p>{TEXTS[lang].format(name)}</p></body></html>'
    )
    return Resource(200, HTML | dict(HEADERS[word] for word in words if word in HEADERS), html)
