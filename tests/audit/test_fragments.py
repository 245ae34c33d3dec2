"""Which fragments are called broken, and what is said of a page that is empty without its scripts."""

import pytest

from support.listings import sitemap
from support.web import Reply, page, redirect

TEXT = "<h1>Notes</h1><p>Nothing yet.</p>"
SHELL = Reply("<title>App</title><body><div id=root></div><script src=/app.js></script>")
TARGETS = {
    "/static": Reply(TEXT),
    "/scripted": Reply(f"{TEXT}<script src=/site.js></script><script>box.id = 'made'</script>"),
    "/readme": Reply(f"{TEXT}<a id=user-content-setup></a><a name=user-content-größe></a>"),
    "/tabs": Reply(f"{TEXT}<script>show(location.hash)</script>"),
    "/app": SHELL,
    "/app2": SHELL,
    "/moved": redirect("/static"),
    "/moved-for-good": redirect("/static?from=old", 301),
    "/story": redirect("/zustimmung?ziel=%2Fstory", 301),
    "/paper": redirect("/wall?token=1"),
    "/members": redirect("/account/login"),
    "/auth/old": redirect("/auth/new"),
}
BROKEN = [
    "/static#gone", "/static#a=1", "/scripted#gone", "/readme#gone", "/moved#gone", "/moved-for-good#gone",
    "/auth/old#gone",
]  # fmt: skip
WORKING = [
    "/scripted#zoom=2&x=1", "/scripted#12/54.1/9.8", "/scripted#made", "/readme#setup", "/readme#Setup",
    "/readme#gr%C3%B6%C3%9Fe",
]  # fmt: skip
UNKNOWN = ["/tabs#prices", "/app#late", "/story#two", "/paper#two", "/members#two"]


@pytest.fixture(scope="module")
def crawled(module_web, module_lake):
    site, outside = module_web.site(TARGETS), module_web.site({"/": Reply(TEXT)})
    site["/"], site["/sitemap.xml"] = page(*BROKEN, *WORKING, *UNKNOWN, "/app2", outside / "#gone"), sitemap("/behind")
    site.robots("")
    site.default = Reply(TEXT)
    module_lake.crawl(site, check_external=True, sitemaps=True)
    with module_lake.unchanging():
        yield module_lake, site


def test_a_fragment_is_broken_only_where_a_browser_would_not_find_it(crawled):
    lake, site = crawled
    found = lake.column("select target_url || '#' || fragment from broken_fragments")
    assert sorted(found) == sorted(site.origin + href for href in BROKEN)


def test_the_audit_counts_what_it_could_not_judge(crawled):
    rules = dict(crawled[0].sql("select rule, coalesce(why_not, left_out) from audit_rules"))
    assert f"the anchors of {len(UNKNOWN) + 1} pages" in rules["broken_fragment"]
    assert rules["script_error"] == "Not run: the scripts of 4 pages. Crawl with --render."


def test_an_empty_page_has_one_finding_and_makes_no_orphan(crawled):
    lake, site = crawled
    found = lake.sql("select url, rule from audit where url like '%/app%' or rule = 'orphan' order by 1")
    assert found == [(site / "app", "needs_javascript"), (site / "app2", "needs_javascript")]
    assert f"Empty without JavaScript: 2 pages, such as {site / 'app'}" in str(lake.summary)
