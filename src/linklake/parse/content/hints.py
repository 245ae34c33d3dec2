"""What the words in an element's tag, role, class and id suggest about its text."""

import re
from functools import lru_cache

BOILERPLATE = {
    "menu": "nav navbar navigation navheader menu menubar submenu megamenu mainmenu dropdown breadcrumb breadcrumbs "
    "toolbar topbar skip",
    "footer": "footer navfooter contentinfo copyright colophon legal disclaimer disclosure",
    "header": "header banner masthead tagline logo",
    "aside": "aside sidebar complementary widget rail",
    "popup": "cookie cookies consent gdpr modal popup dialog overlay drawer tooltip cart minicart",
    "related": "related recommended recommendations similar popular trending recent latest upsell relatedposts also "
    "more next prev",
    "promotion": "ad ads advert advertisement promo sponsor cta newsletter subscribe signup login share sharing social "
    "sharedaddy addtoany outbrain taboola subscription",
    "comment": "comment comments commentlist disqus respond reply replies",
    "review": "review reviews testimonial testimonials rating",
    "byline": "author byline bio meta date time tags signature user profile avatar",
    "control": "form button btn label filter filters facet facets sort search pagination pager actions",
    "contents": "toc",
}
OTHER = {
    "caption": "figcaption caption",
    "figure": "figure credit credits photo image media video",
    "slides": "carousel slider swiper slick slide gallery",
    "card": "card item tile grid teaser excerpt",
    "panel": "faq faqs accordion tab tabs tabpanel details spec specs specifications features",
    "prose": "description desc rte richtext rich prose markdown wysiwyg entry body message text",
    "content": "content post",
    "product": "product products",
    "price": "price",
    "main": "main",
    "article": "article",
    "quote": "blockquote quote",
}
HINT_OF = {word: hint for hint, words in (BOILERPLATE | OTHER).items() for word in words.split()}
# Where classes are generated, these attributes still name a part.
LABELS = ("itemprop", "data-testid", "data-test", "data-component", "data-widget_type")
NAME_WORD = re.compile(r"[A-Z]?[a-z]+")
ROLE_TAGS = {
    "navigation": "nav", "contentinfo": "footer", "banner": "header", "complementary": "aside", "main": "main",
    "dialog": "dialog", "alertdialog": "dialog",
}  # fmt: skip


@lru_cache(maxsize=2_000)
def hints_in(text: str) -> frozenset[str]:
    return frozenset(HINT_OF[word] for word in map(str.lower, NAME_WORD.findall(text)) if word in HINT_OF)


def hints_of(tag: str, role: str, classes: str, name: str) -> frozenset[str]:
    """`name` is the element's id."""
    # Manuals make a section's id from its heading, so "cookie-objects" says nothing of the section's kind.
    is_titled = tag == "section" or tag[1:].isdigit() or classes.startswith("sect")
    is_anchor = tag in ("a", "dt", "span") or (is_titled and name not in ("comments", "footer"))
    return hints_in(f"{tag} {role} {classes} {'' if is_anchor else name}"[:500])
