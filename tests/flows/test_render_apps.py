"""Single-page apps, in a real Chromium. One crawl serves most of the cases."""

import gzip

import pytest

from support.listings import cached
from support.web import Reply, page, plain, redirect

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]

SHADOWS = """
const host = (parent, mode, html) =>
    Object.assign(parent.appendChild(document.createElement("div")).attachShadow({mode}), {innerHTML: html});
const outer = host(root, "open", "<h1>1 &lt; 2</h1><a href=/open>x</a><slot></slot><a href='/q?a=1&amp;b=\\"'>x</a>");
outer.host.innerHTML = "<a href=/slotted>x</a>";
host(outer, "open", "<a href=/nested>x</a>");
host(root, "closed", "<a href=/closed>x</a>");
"""
ROUTER = """
const views = {
    "": "<a href=#/about>x</a><a href=#!/old>x</a><a href=#/>x</a><a href=#!>x</a><a href=/static#/slide>x</a>",
    "#/about": "<p id=team><a href=#team>x</a><a href='#/é 1'>x</a><a href=/behind>x</a><a href=#/?utm_id=1>x</a>",
};
root.innerHTML = `<h1>View ${location.hash}</h1>` + (views[location.hash] ?? "");
"""
SHOW_HEADERS = """
fetch("/api").then(async answer => root.innerHTML = `<h1>${await answer.text()} ${answer.headers.get("x-total")}
    ${answer.headers.get("link")} ${answer.headers.get("set-cookie")}</h1>`)
"""
# None of this throws in a browser.
CORRECT = """
root.innerHTML = "<h1>Fine</h1>";
navigator.serviceWorker.register("/sw.js").then(registration => registration.scope);
Object.assign(new Image(), {src: "/a.png"}).decode();
new Promise((onload, onerror) => Object.assign(new Image(), {onload, onerror, src: "/b.png"}));
new FontFace("a", "url(/a.woff2)").load();
const frame = Object.assign(document.createElement("iframe"), {src: "/f", onload: () => frame.contentWindow.document});
root.append(frame);
const xhr = Object.assign(new XMLHttpRequest(), {onloadend: () => JSON.parse(xhr.responseText)});
xhr.open("POST", "/form"); xhr.send();
"""


def shell(code="", attributes=""):
    return Reply(f"<!doctype html><title>App</title><body><div id=root></div><script {attributes}>{code}</script>")


def js(code):
    return plain(code, media_type="text/javascript")


@pytest.fixture(scope="module")
def crawled(module_web, module_lake):
    headers = {
        "X-Total": "7",
        "Link": "next",
        "Set-Cookie": "a=1",
        "Content-Encoding": "gzip",
        "X-Odd": "\x01",
    }
    site = module_web.site(
        {
            "/shadow": shell(SHADOWS),
            "/router": shell(ROUTER),
            "/headers": shell(SHOW_HEADERS),
            "/api": Reply(gzip.compress(b"items"), headers=headers),
            "/module": shell(attributes="type=module src=/latest.js"),
            "/latest.js": redirect("/v2/main.js"),
            "/v2/main.js": js("import {word} from './word.js'; root.innerHTML = `<h1>${word}</h1>`"),
            "/v2/word.js": js("export const word = 'Imported'"),
            "/faulty": shell(
                "Promise.reject(new Error('late\\n\\ud800')); try { a.b } catch {}; console.error(1); nil.x"
            ),
            "/refused": shell("fetch('/form', {method: 'POST'}); lib.start()", "defer"),
            "/late": shell("setTimeout(() => root.innerHTML = '<h1>Late</h1>', 1500)"),
            "/moves": shell("history.replaceState(0, '', '/docs/intro'); root.innerHTML = '<a href=setup>x</a>'"),
            "/static": page(text="Plain", head="<script>document.title = 'ran'</script>"),
        }
    )
    site.routes["/refused"].body = "<script src=/secret.js></script>" + site.routes["/refused"].body
    site.robots("User-agent: *\nDisallow: /secret\nDisallow: /router?")
    site["/"] = page("/shadow", "/router", "/headers", "/module", "/faulty", "/refused", "/late", "/moves")
    local = module_web.site({"/": shell(CORRECT)}, host="127.0.0.1")  # only there may it have a service worker
    app = module_web.site({"/robots.txt": plain("", 404)})
    app.default = shell(
        "root.innerHTML = {'/': '<h1>Home</h1><a href=/lost>x</a><a href=/real>x</a>', '/real': '<h1>Real</h1>'}"
        "[location.pathname] ?? '<h1>Nothing here</h1>'"
    )
    module_lake.crawl(site, app, local, auto_render=True, soft_404=True, timeout=120)
    return module_lake.by_url("pages"), module_lake, site, app


def test_links_and_text_in_shadow_dom_are_found_in_their_order(crawled):
    pages, lake, site, _ = crawled
    found = lake.column(f"select target_url from links where source_url = '{site / 'shadow'}' order by position")
    assert found == [site / path for path in ("open", "slotted", "q?a=1&b=%22", "nested", "closed")]
    assert pages[site / "shadow"]["h1"] == "1 < 2"


def test_each_hash_route_is_a_page(crawled):
    pages, lake, site, _ = crawled
    routes = ["", "#/about", "#!/old", "#/%C3%A9%201"]
    assert {url: row["h1"] for url, row in pages.items() if "/router" in url} == {
        site / f"router{route}": f"View {route}".strip() for route in routes
    }
    assert "/behind" in site.requested
    assert not [path for path in site.requested if "#" in path]
    assert lake.column("select target_url from links where fragment = 'team'") == [site / "router#/about"]


def test_scripts_see_the_headers_that_a_browser_shows_them(crawled):
    pages, _, site, _ = crawled
    assert pages[site / "headers"]["h1"] == "items 7 next null"


def test_a_redirected_module_imports_from_its_final_url(crawled):
    pages, _, site, _ = crawled
    assert pages[site / "module"]["h1"] == "Imported"


def test_links_lead_from_the_path_that_a_router_has_set(crawled):
    _, lake, site, _ = crawled
    assert lake.column(f"select target_url from links where source_url = '{site / 'moves'}'") == [site / "docs/setup"]


def test_an_empty_page_is_waited_for_and_is_not_judged_if_it_may_lack_what_was_refused(crawled):
    pages, lake, site, _ = crawled
    assert pages[site / "late"]["h1"] == "Late"
    assert lake.sql("select url, why_not from audit_pages where not judged") == [(site / "refused", "incomplete")]


def test_only_empty_pages_are_rendered(crawled):
    pages, _, site, _ = crawled
    assert (pages[site / "static"]["title"], pages[site / "static"]["script_errors"]) == ("t", None)


def test_the_audit_has_the_pages_own_errors_and_the_apps_missing_page(crawled):
    _, lake, site, app = crawled
    rules = "rule in ('script_error', 'soft_404', 'needs_javascript')"
    assert lake.sql(f"select url, rule, if(rule = 'soft_404', '', detail) from audit where {rules} order by 2") == [
        (site / "faulty", "script_error", "Error: late ? (and 1 more)"),
        (app / "lost", "soft_404", ""),
    ]


def test_a_recrawl_renders_what_was_empty_and_revalidates_the_rest(web, lake):
    site = web.site({"/": cached(page("/app")), "/app": cached(shell("root.innerHTML = '<h1>Made</h1>'; nil.x"))})
    assert "--auto-render" in str(lake.crawl(site).summary)
    query = "select h1, not_modified, script_errors from pages order by depth"
    rendered = ("Made", False, ["ReferenceError: nil is not defined"])
    assert "--auto-render" not in str(lake.crawl(site, auto_render=True, timeout=120).summary)
    assert lake.sql(query) == [(None, True, None), rendered]
    assert lake.crawl(site, auto_render=True, reuse="1h").sql(query)[1] == rendered
    assert site.requested.count("/app") == 2
