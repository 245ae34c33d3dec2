"""A bare domain is tried as https, then with www, and then both as http. Each try is a seed in the first's place."""

from linklake.lake.catalog import Catalog, statement

SILENT = """
    select url from {urls} left join (select url, status from {pages}) using (url)
    where depth = 0 and _is_silent(state, reason, detail, status)
"""


class Fallbacks:
    def __init__(self, catalog: Catalog, crawl_id: int) -> None:
        self.db = catalog.db
        ((self.count,),) = catalog.execute(statement("frontier/fallbacks", crawl_id=crawl_id)).fetchall()
        if self.count:
            pages = f"_live_pages where crawl_id = {crawl_id}"
            catalog.execute(f"create temp table silent as {SILENT.format(urls='frontier', pages=pages)}")

    def next_tries(self, pages: str) -> list[tuple[str, int]]:
        """With their turns, once the URLs in `_sources` have settled. `pages` is SQL that has their pages."""
        if not (self.count and self.db.rows(f"insert into silent {SILENT.format(urls='_sources', pages=pages)}")[0][0]):
            return []
        return self.db.rows(statement("frontier/next_tries"))
