"""What a start page says about its site."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from babel import Locale
from requests.utils import parse_header_links
from turbohtml import Element

from linklake.parse.document import tidy
from linklake.parse.tree import Tree, attribute
from linklake.parse.url_attributes import link_kind
from linklake.urls.normalize import normalize

MAX_TITLE, MAX_DESCRIPTION, MAX_KEYWORD, MAX_ITEMS = 200, 1_000, 100, 50
KEPT_METAS = re.compile(
    r"author|generator|application-name|robots|copyright|publisher|(og|twitter|dc|dcterms|geo)[:.].+"
)
LANGUAGE_METAS = ("content-language", "language", "dc.language", "dcterms.language", "og:locale")
# ISO 639-1 codes, by themselves and by the language's English name.
LANGUAGES = {
    key: code for code, name in Locale("en").languages.items() if len(code) == 2 for key in (name.lower(), code)
} | {"iw": "he", "jw": "jv", "in": "id", "fil": "tl", "bengali": "bn"}  # withdrawn codes, and other names


class StartPage(NamedTuple):
    url: str
    headers: Mapping[str, str]
    declarations: str
    title: str | None
    declared_lang: str | None
    lang: str | None


def read_profile(page: StartPage) -> dict[str, Any]:
    """The page's share of a row in `sites`."""
    tree = Tree(page.declarations)
    metas = _metas(tree.tags("meta"))
    base = (tree.declared_base and normalize(tree.declared_base, page.url)) or page.url
    declared = [{name: attribute(tag, name) for name in tag.attrs} for tag in tree.select("[rel][href]")]
    declared += [link | {"href": link["url"]} for link in parse_header_links(page.headers.get("link", ""))]
    declared += [{"rel": "pingback", "href": href} for href in [page.headers.get("x-pingback")] if href]
    links = [link | {"href": url} for link in declared if (url := normalize(link["href"], base))]

    def first(*names: str) -> str:
        return next((metas[name][0] for name in names if name in metas), "")

    def of_kind(kind: str) -> list[dict[str, str]]:
        return [link for link in links if link_kind(link.get("rel", "").lower(), link.get("type")) == kind]

    keywords = re.split("[,;]", ",".join(metas.get("keywords", []) + metas.get("article:tag", [])))
    spoken = [page.declared_lang, *map(first, LANGUAGE_METAS), page.headers.get("content-language"), page.lang]
    alternates = {link["hreflang"].lower()[:35]: link["href"] for link in of_kind("alternate") if link.get("hreflang")}
    return {
        "title": (page.title or first("og:title", "twitter:title", "og:site_name"))[:MAX_TITLE] or None,
        "description": first("description", "og:description", "twitter:description")[:MAX_DESCRIPTION] or None,
        "keywords": _few(word.strip()[:MAX_KEYWORD] for word in keywords),
        "languages": _few(map(language_code, ",".join(filter(None, spoken)).split(","))),
        "canonical_url": next((link["href"] for link in of_kind("canonical")), None),
        "alternate_languages": {code: alternates[code] for code in _few(alternates)},
        "feeds": _few(link["href"] for link in of_kind("feed")),
        "linkbacks": _few(link["href"] for link in links if re.search("(?i)pingback|webmention", link.get("rel", ""))),
        "meta": {name: first(name)[:MAX_DESCRIPTION] for name in _few(n for n in metas if KEPT_METAS.fullmatch(n))},
    }


def language_code(text: str) -> str | None:
    """`de` for de, de-AT, de_DE and German."""
    return LANGUAGES.get(re.split("[-_]", text.strip().lower())[0])


def _metas(tags: Iterable[Element]) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for tag in tags:
        name = tag.attr("property") or tag.attr("name") or tag.attr("http-equiv")
        if name and (content := tidy(tag.attr("content"))):
            metas.setdefault(name.strip().lower()[:MAX_KEYWORD], []).append(content)
    return metas


def _few(values: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))[:MAX_ITEMS]
