"""`--ignore-changes`: both stored bodies are read again without those elements, so it also holds for earlier crawls."""

from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import turbohtml

from linklake.analysis.changes.edits import Edit, Item, Version
from linklake.parse.html import html_of, read_html
from linklake.settings import Settings

LINK_KINDS = ("a", "frame", "form", "refresh")  # as in the macro `_is_link`


def without(selectors: Sequence[str], version: Version, stored: Mapping[str, Any]) -> Version:
    """`stored` has the page's body in base64, its rendered HTML and its Content-Type."""
    headers, body = {"content-type": stored["content_type"] or ""}, b64decode(stored["body"])
    document = turbohtml.parse(html_of(version.url, headers, body, stored["rendered"])[1], positions=False)
    for node in document.select(", ".join(selectors)):
        node.extract()
    page = read_html(version.url, headers, body, Settings(), rendered=document.html)
    columns: Mapping[str, Any] = page.columns
    links = [
        Item("link", link.text, f"{link.target_url}#{link.fragment or ''}", link.region not in (None, "main"))
        for link in page.links
        if link.kind in LINK_KINDS
    ]
    return replace(
        version,
        facts=version.facts | {name: columns[name] for name in ("title", "description", "h1")},
        text=page.text,
        menu_text=columns["menu_text"],
        app_links=columns["app_links"],
        items=links + [item for item in version.items if item.part != "link"],
    )


def with_ignored(kept: list[Edit], all_edits: list[Edit]) -> Iterator[Edit]:
    """The edits that are left without those elements, and then the others as noise.

    The links that were read again still have the parameters that their crawl has dropped, which must add no edit.
    """
    edited_links = {edit.name for edit in all_edits if edit.part == "link"}
    yield from (edit for edit in kept if edit.part != "link" or edit.name in edited_links)
    known = {edit[:4] for edit in kept}
    yield from (edit._replace(noise="ignored") for edit in all_edits if edit[:4] not in known)
