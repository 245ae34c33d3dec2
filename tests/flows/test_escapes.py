"""Version 0.1 stored percent escapes as they were written."""

import pyarrow as pa
import pyarrow.parquet as pq

from support.formats import copy_fixture, site_of_the_fixtures
from support.listings import cached
from support.web import page, redirect


def respell(lake, old, new):
    """Replace a piece of every stored URL."""
    for path in lake.path.glob("*/*/*.parquet"):
        table = pq.read_table(path)
        table = table.select([name for name in table.column_names if name != "parse_key"])  # as that version has none
        for index, field in enumerate(table.schema):
            if field.name.endswith("url"):
                urls = [url and url.replace(old, new) for url in table[index].to_pylist()]
                table = table.set_column(index, field, pa.array(urls, field.type))
        pq.write_table(table, path)


def test_escapes_in_lower_case_are_no_change_and_revalidate(web, lake):
    canonical = '<link rel=canonical href="/caf%c3%a9">'
    site = web.site({
        "/": page("/caf%c3%a9", "/caf%C3%a9", "/moved", "/%d0%b0"),
        "/caf%C3%A9": cached(page(head=canonical)),
        "/moved": redirect("/caf%c3%a9"),
        "/%D0%B0": redirect("/%d0%b0"),  # a server that insists on its spelling
        "/%d0%b0": page(),
    })  # fmt: skip
    assert lake.crawl(site).summary.statuses == {"ok": 3, "redirected": 1}
    respell(lake, "%C3%A9", "%c3%a9")
    assert lake.crawl(site).sql("from changes") == []
    assert lake.column("select url from pages where not_modified") == [site / "caf%C3%A9"]


def test_a_resumed_crawl_keeps_its_spellings(web, lake):
    copy_fixture("format-1", lake)
    respell(lake, "old.test/1", "old.test/%c3%a91")
    site = site_of_the_fixtures(web)
    site.routes |= {f"/{n}": page("/%c3%a91", "/%C3%A91") for n in range(2, 9)}
    lake.crawl(site, proxy=web.proxy)
    assert lake.column("select url from pages where url ilike '%a91'") == [site / "%c3%a91"]
    targets = lake.column("select target_url from links where target_url ilike '%a91'")
    assert len(targets) > 2 and set(targets) == {site / "%c3%a91"}
