"""What kind of page it is, by what it states and by its markup. The rules for its text differ by kind."""

import re
from typing import Literal

from linklake.parse.content.blocks import Page
from linklake.parse.content.statements import Statements

Kind = Literal["thread", "listing", "product", "article", "other"]

THREADS = frozenset(("discussionforumposting", "qapage"))
ARTICLES = ("article", "blogposting")
FORUM_PATH = re.compile(r"/(?:forums?|[\w-]+-forum|threads?|discussions?|(?:view|show)(?:topic|thread))\b", re.I)
FORUM_CLASS = re.compile(r"(?<!\S)(?:bbp-reply-content|postbody|postbit\w*|message-userContent|cooked|commtext)(?!\S)")
FORUM_POSTS = 2
LISTINGS = frozenset(("collectionpage", "searchresultspage", "product.group"))
LISTING_PATH = re.compile(r"/(?:collections?|categor(?:y|ies)|c|tags?)/(?!.*\bproducts/)", re.I)
PRODUCT_PATH = re.compile(r"/(?:products?|dp|itm)/.", re.I)


def kind_of(page: Page, stated: Statements) -> Kind:
    """Forums and shops often call every page an article, so that comes last."""
    posts = sum(bool(FORUM_CLASS.search(each.classes)) for each in page.holders if each.classes)
    is_news = any(name.endswith(("newsarticle", "blogposting")) for name in stated.types)
    if stated.types & THREADS or (not is_news and (posts >= FORUM_POSTS or FORUM_PATH.search(stated.address))):
        return "thread"
    if not is_news and (stated.types & LISTINGS or LISTING_PATH.search(stated.address)):
        return "listing"
    is_sold = any(name.startswith(("product", "og:product")) for name in stated.types)
    if not is_news and (is_sold or PRODUCT_PATH.search(stated.address)):
        return "product"
    return "article" if any(name.endswith(ARTICLES) for name in stated.types) else "other"
