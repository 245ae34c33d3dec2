"""trafilatura's choice of main text, which is the strongest evidence for a block's score."""

import logging
import warnings

from linklake.parse.content.blocks import Page

with warnings.catch_warnings(action="ignore"):  # urllib3 warns that trafilatura's downloader lacks SOCKS
    import trafilatura

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # it logs each page in which it finds nothing

MAX_ELEMENTS = 20_000  # its time grows faster than the page


def extract_text(html: str, page: Page) -> str:
    """A page that is too large, or that trafilatura finds nothing in, gives its blocks that are not mostly links."""
    text = trafilatura.extract(html, include_comments=False) if len(page.elements) <= MAX_ELEMENTS else None
    return text or "\n".join(block.text for block in page.blocks if block.link_share < 0.5)
