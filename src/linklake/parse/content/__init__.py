"""A page's main content, as text and as Markdown, with its author and date."""

from datetime import datetime
from typing import NamedTuple

from linklake.parse.content.author import find_author
from linklake.parse.content.blocks import split_page
from linklake.parse.content.dates import find_date
from linklake.parse.content.features import Describer
from linklake.parse.content.inline import Targets
from linklake.parse.content.rendering import render
from linklake.parse.content.selection import select
from linklake.parse.content.statements import read_statements
from linklake.parse.content.tables import data_tables
from linklake.parse.microdata import base_url
from linklake.parse.relative_urls import made_up_url, relative_urls
from linklake.parse.tree import Tree


class Content(NamedTuple):
    main_text: str
    markdown: str
    author: str | None
    published_at: datetime | None
    relative_links: list[str | None] | None


def read_content(url: str, tree: Tree, whole: bool = False) -> Content:
    """`whole` is for a file, which has no menus to leave out."""
    stated, page = read_statements(tree), split_page(tree)
    text = markdown = ""
    kept: list[bool] = []
    relative = None
    if page.blocks:
        tables = data_tables(page)
        kept = [True] * len(page.blocks) if whole else select(Describer(page, stated), tables)
        targets = Targets(base_url(tree, url))
        text, numbered = render(page, kept, tables, targets)
        markdown = targets.fill(numbered, targets.base)
        relative = relative_urls(markdown, targets.fill(numbered, base_url(tree, made_up_url(url))), "](", ")")
    return Content(text, markdown, find_author(stated, page, kept), find_date(url, stated, page, kept), relative)
