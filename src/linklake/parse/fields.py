"""Users' own selectors, run by BeautifulSoup."""

import warnings
from collections.abc import Mapping

from bs4 import BeautifulSoup
from bs4.filter import SoupStrainer


def soup_of(html: str, only: list[str] | None = None) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore"):  # it warns of pages that look like XML or like a URL
        return BeautifulSoup(html, "lxml", parse_only=SoupStrainer(only) if only else None)


def select_fields(html: str, selectors: Mapping[str, str]) -> dict[str, list[str]]:
    soup = soup_of(html)
    return {name: [" ".join(tag.get_text().split()) for tag in soup.select(css)] for name, css in selectors.items()}
