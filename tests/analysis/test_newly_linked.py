"""A link is newly broken when it is new, even if its target was dead already."""

import pytest

from support.processes import free_port
from support.web import page, plain, redirect

pytestmark = pytest.mark.slow
DEAD = ["/direct", "/behind", "/turned", "/of-new-page", "/same", "/rerouted", "/of-unread", "/below-unread", "/twice"]


@pytest.fixture(scope="module")
def crawled(module_web, module_lake):
    """The home page links to every dead URL in both crawls."""
    known, unknown = (f"http://127.0.0.1:{free_port()}/{name}" for name in ("known", "unknown"))
    site = module_web.site({"/a": page(), "/b": page("/way", "/same"), "/c": page("/turns"), "/turns": page()})
    lasting = [*DEAD, known, "/a", "/b", "/c", "/unread", "/hop"]
    site.routes |= {
        "/": page(*lasting),
        "/hop": redirect("/behind"),
        "/way": redirect("/rerouted"),
        "/unread": plain("", 503),
        "/below": page("/below-unread"),
        "/new": page("/newer"),
        "/newer": page("/of-new-page"),
    }
    module_lake.crawl(site, retries=0, check_external=True)
    site.routes |= {
        "/": page(*lasting, "/new"),
        "/a": page("/direct", "/hop", "/twice", unknown),
        "/b": page("/rerouted", "/same", "/same#again", "/twice"),
        "/turns": redirect("/turned"),
        "/unread": page("/of-unread", "/below"),
    }
    module_lake.crawl(site, retries=0, check_external=True)
    with module_lake.unchanging():
        yield site, module_lake, unknown


def broken(site, lake, relation):
    found = lake.sql(f"select url, after from {relation} where change = 'broken'")
    return {url.removeprefix(site.origin): after.replace(site.origin, "") for url, after in found}


def test_only_a_new_way_to_a_dead_url_is_newly_broken(crawled):
    site, lake, unknown = crawled
    found = broken(site, lake, "changes")
    assert found.pop(unknown).endswith(", newly linked from /a")
    assert found == {
        "/direct": "status 404, newly linked from /a",
        "/behind": "status 404, newly linked from /a",
        "/turned": "status 404, newly linked from /c",
        "/of-new-page": "status 404, newly linked from /newer",
        "/twice": "status 404, newly linked from /a and 1 more page",
    }


def test_a_crawl_has_no_new_links_against_itself(crawled):
    site, lake, _ = crawled
    assert broken(site, lake, "changes_between(2, 2)") == {}


def test_the_end_of_a_broken_links_redirects_is_named(crawled):
    site, lake, _ = crawled
    mine = f"'{site / 'a'}' and target_url in ('{site / 'hop'}', '{site / 'direct'}') order by target_url"
    assert lake.column(f"select detail from audit where rule = 'broken_link' and url = {mine}") == [
        f"{site / 'direct'}: status 404",
        f"{site / 'hop'}: redirects to {site / 'behind'}: status 404",
    ]
