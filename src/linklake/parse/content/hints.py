"""What the words in an element's tag, role, class and id suggest about its text."""

import re
from functools import lru_cache

from linklake.parse.content.blocks import Element

BOILERPLATE = {
    "menu": "nav navbar navigation navheader menu menubar submenu megamenu mainmenu dropdown breadcrumb breadcrumbs "
    "toolbar topbar skip",
    "footer": "footer navfooter contentinfo copyright colophon legal disclaimer disclosure",
    "header": "header banner masthead tagline logo",
    "aside": "aside sidebar complementary widget rail",
    "popup": "cookie cookies consent gdpr modal popup dialog overlay drawer tooltip cart minicart",
    "related": "related recommended recommendations similar popular trending recent latest upsell also more next prev",
    "promotion": "ad ads advert advertisement promo sponsor cta newsletter subscribe signup login share sharing social",
    "comment": "comment comments respond reply replies",
    "review": "review reviews testimonial testimonials rating",
    "byline": "author byline bio meta date time tags signature user profile avatar",
    "control": "form button btn label filter filters facet facets sort search pagination pager actions",
    "contents": "toc",
}
OTHER = {
    "caption": "figcaption caption figure credit",
    "slides": "carousel slider swiper slick slide gallery",
    "card": "card item tile grid teaser",
    "panel": "faq faqs accordion tab tabs tabpanel details spec specs specifications features",
    "prose": "description desc rte richtext rich prose markdown wysiwyg entry body message text",
    "content": "content post",
    "product": "product products price",
    "main": "main",
    "article": "article",
    "quote": "blockquote quote",
}
HINT_OF = {word: hint for hint, words in (BOILERPLATE | OTHER).items() for word in words.split()}
NAME_WORD = re.compile(r"[A-Z]?[a-z]+")
ROLE_TAGS = {"navigation": "nav", "contentinfo": "footer", "banner": "header", "complementary": "aside", "main": "main"}


@lru_cache(maxsize=2_000)
def hints_in(text: str) -> frozenset[str]:
    return frozenset(HINT_OF[word] for word in map(str.lower, NAME_WORD.findall(text)) if word in HINT_OF)


def hints_of(element: Element) -> frozenset[str]:
    # Manuals make a section's id from its heading, so "cookie-objects" says nothing of the section's kind.
    is_titled = element.tag == "section" or element.tag[1:].isdigit() or element.get("class").startswith("sect")
    is_anchor = element.tag in ("a", "dt", "span") or (is_titled and element.get("id") not in ("comments", "footer"))
    name = "" if is_anchor else element.get("id")
    return hints_in(f"{element.tag} {element.get('role')} {element.get('class')} {name}"[:500])


def landmark(element: Element) -> str:
    """The tag, or the one that the element's role stands for."""
    return ROLE_TAGS.get(element.get("role"), element.tag)
