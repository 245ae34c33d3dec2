"""Drops a page that was fetched ahead, if its final path calls for another request than the one that was made."""

from linklake.frontier.request import saved_hop
from linklake.frontier.store import Frontier
from linklake.lake import parquet
from linklake.lake.compaction import remove_pages


def discard_unfit(frontier: Frontier, part: str, differing: list[tuple[str, bool]]) -> bool:
    """`differing` has each URL, and whether just one of its paths expects a listing. Returns whether any was unfit."""
    lake, work_folder = frontier.lake, frontier.lake.work_folder(frontier.crawl_id)
    rows = (
        row
        for group in parquet.read(lake.live / "pages" / part, ["url", "status", "kind"])
        for row in group.to_pylist()
    )
    unread = {row["url"] for row in rows if row["status"] == 200 and row["kind"] not in ("sitemap", "feed")}
    unfit = [url for url, listing in differing if (url in unread if listing else saved_hop(work_folder, url).exists())]
    if unfit:
        frontier.rename_parts([part], remove_pages(lake, part, unfit))
        frontier.forget_answers(unfit)
    return bool(unfit)
