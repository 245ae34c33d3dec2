"""A page's main content, as text and as Markdown, with its author and date."""

from datetime import datetime
from typing import NamedTuple

from linklake.parse.content.author import find_author
from linklake.parse.content.blocks import split_page
from linklake.parse.content.dates import find_date
from linklake.parse.content.extraction import extract_text
from linklake.parse.content.features import Describer
from linklake.parse.content.rendering import render
from linklake.parse.content.selection import select
from linklake.parse.content.statements import read_statements
from linklake.parse.content.tables import data_tables
from linklake.parse.microdata import base_url
from linklake.parse.nesting import within_limits
from linklake.parse.tree import Tree


class Content(NamedTuple):
    main_text: str
    markdown: str
    author: str | None
    published_at: datetime | None


def read_content(url: str, html: str) -> Content:
    html = within_limits(html.encode(errors="replace").decode())[0]  # a lone surrogate would stop the parsers
    tree = Tree(html)
    stated, page = read_statements(tree), split_page(tree.body)
    text = markdown = ""
    kept: list[bool] = []
    if page.blocks:
        tables = data_tables(page)
        kept = select(Describer(page, extract_text(html, page), stated), tables)
        text, markdown = render(page, kept, tables, base_url(tree, url))
    return Content(text, markdown, find_author(stated, page, kept), find_date(url, stated, page, kept))
