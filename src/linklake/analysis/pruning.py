"""`prune`: the histories take what they need from the old crawls, and then those are dropped."""

from typing import NamedTuple

from linklake.analysis.changes.history import drop_old_versions, keep_texts, record_history
from linklake.analysis.plain_views import write_views
from linklake.lake.catalog import Catalog, open_database
from linklake.lake.contents import damage_error
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.pruning import drop_crawls, drop_unused, kept_crawls
from linklake.lake.publishing import sweep


class Pruned(NamedTuple):
    crawls: int
    bodies: int
    versions: int


def prune(lake: Lake, keep: int, keep_history: float | None = None) -> Pruned:
    """`keep_history` is in seconds. If this is cut short, running it again finishes the job."""
    with writing(lake.check()), open_database() as connection:
        if damage := lake.inventory.left_out():  # an older crawl may be the only good copy
            raise damage_error(lake, damage)
        sweep(lake)
        record_history(lake)
        kept = kept_crawls(catalog := Catalog(lake, connection), keep)
        versions = 0 if keep_history is None else drop_old_versions(catalog, keep_history, kept)
        keep_texts(catalog, kept)
        crawls = drop_crawls(catalog, kept)
        drop_unused(catalog, "contents")
        bodies = drop_unused(catalog, "bodies")
        write_views(lake)
    return Pruned(crawls, bodies, versions)
