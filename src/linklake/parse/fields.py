"""Users' own selectors, run by BeautifulSoup."""

import warnings
from collections.abc import Iterator, Mapping

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString

from linklake.settings.selectors import Selector, read_selectors


def soup_of(html: str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore"):  # it warns of pages that look like XML or like a URL
        return BeautifulSoup(html, "lxml")


def select_fields(html: str, selectors: Mapping[str, str]) -> dict[str, list[str]]:
    soup = soup_of(html)
    return {
        name: [value for selector in read_selectors(written) for value in _values(soup, selector)]
        for name, written in selectors.items()
    }


def _values(soup: BeautifulSoup, selector: Selector) -> Iterator[str]:
    tags = soup.select(selector.css)
    if attribute := selector.attribute:
        return (" ".join(tag.get_attribute_list(attribute)) for tag in tags if tag.has_attr(attribute))
    if selector.text_nodes:
        return filter(None, map(_one_line, _text_nodes(soup, tags, selector.at_any_depth)))
    return (_one_line(tag.get_text()) for tag in tags)


def _text_nodes(soup: BeautifulSoup, tags: list[Tag], at_any_depth: bool) -> Iterator[str]:
    """In document order and each once, also where one match lies inside another."""
    owners = set(map(id, tags))
    for node in soup.descendants:
        if id(node.parent) not in owners:
            continue
        if at_any_depth and isinstance(node, Tag):
            owners.add(id(node))
        elif isinstance(node, NavigableString) and not isinstance(node, PreformattedString):  # such as a comment
            yield node


def _one_line(text: str) -> str:
    return " ".join(text.split())
