"""A site without landmarks, where each language's menu is on a third of the pages."""

from support.web import Reply, page


def test_a_sections_menu_is_no_content(web, lake):
    site = web.site({"/": page("/docs/en/0", "/docs/de/0", "/docs/fr/0")})
    for language in ("en", "de", "fr"):
        for number in range(9):
            menu = f'<div><a href="index">Index {language}</a></div><div>Menu {language}</div>'
            text = f'<p>Text {number}</p><p><a href="{(number + 1) % 9}">Part {number + 1}</a></p>'
            site[f"/docs/{language}/{number}"] = Reply(menu + text)
        site[f"/docs/{language}/index"] = Reply(menu + f"<p>All in {language}</p>")
    lake.crawl(site)
    assert lake.sql(
        "select count(distinct text_hash), count(distinct main_hash) from pages where url similar to '.*/\\d'"
    ) == [(27, 9)]
    best = "select bool_and(url like '%index') from (from page_ranks order by {} limit 3)"
    assert lake.sql(best.format("pagerank desc")) == [(True,)]
    assert lake.sql("select count(*) from page_ranks where url like '%index' and content_pagerank > pagerank / 5") == [
        (0,)
    ]
