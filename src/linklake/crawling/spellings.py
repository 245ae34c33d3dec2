"""Version 0.1 kept percent escapes in lower case. A crawl that it began keeps those URLs, so that none is doubled."""

import json
from pathlib import Path

from linklake.lake.layout import Lake
from linklake.parse.document import Document

STORED_SPELLINGS = """
    select _upper_escapes(url) as usual, min(url)
    from (
        select url from _live_urls where crawl_id = $1
        union all
        select target_url from _live_links where crawl_id = $1
    )
    where contains(url, '%')
    group by usual
    having not list_contains(list(distinct url), usual)
"""


class OldSpellings:
    """For each URL that the crawl knows in another spelling only, that spelling."""

    def __init__(self, lake: Lake, crawl_id: int) -> None:
        path = self._path(lake, crawl_id)
        self.known: dict[str, str] = json.loads(path.read_bytes()) if path.exists() else {}

    @classmethod
    def save(cls, lake: Lake, crawl_id: int, known: dict[str, str]) -> None:
        """Before any page is parsed. `known` holds the rows of STORED_SPELLINGS."""
        cls._path(lake, crawl_id).write_text(json.dumps(known))

    def apply(self, document: Document) -> None:
        if known := self.known:
            document.links = [link._replace(target_url=known.get(link[0], link[0])) for link in document.links]
            urls = {name: document.columns.get(name) for name in ("redirect_url", "canonical_url")}
            document.columns |= {name: known[url] for name, url in urls.items() if url in known}

    @staticmethod
    def _path(lake: Lake, crawl_id: int) -> Path:
        return lake.work_folder(crawl_id) / "spellings.json"
