"""Users' own selectors, run by BeautifulSoup."""

import warnings
from collections.abc import Mapping

from bs4 import BeautifulSoup


def soup_of(html: str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore"):  # it warns of pages that look like XML or like a URL
        return BeautifulSoup(html, "lxml")


def select_fields(html: str, selectors: Mapping[str, str]) -> dict[str, list[str]]:
    soup = soup_of(html)
    return {name: [" ".join(tag.get_text().split()) for tag in soup.select(css)] for name, css in selectors.items()}
