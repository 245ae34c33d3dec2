"""--render, in a real Chromium."""

import contextlib
import json

import psutil
import pytest

from support.listings import cached
from support.processes import alive, cli, descendants, start, until
from support.web import HTML, Reply, page, plain, redirect

APP = """
fetch("/api" + location.pathname).then(answer => answer.json()).then(data => {
    document.title = data.title;
    document.body.innerHTML += `<p>${data.title} é</p>` + data.links.map(href => `<a href="${href}">x</a>`).join("");
})"""
SHELL = '<script src="/app.js" defer></script><link rel="stylesheet" href="/a.css"><img src="/a.png"><body>'


pytestmark = pytest.mark.usefixtures("chromium")


def script(code):
    return Reply(f"<a href='/plain'>plain</a><script>{code}</script>")


def app(web):
    site = web.site(name="app.test")
    site.routes |= dict.fromkeys(["/", "/a", "/b"], cached(Reply(SHELL, headers=HTML | {"Set-Cookie": "visit=1"})))
    site["/app.js"], site["/v2/app.js"] = redirect("/v2/app.js"), plain(APP, media_type="text/javascript")
    for path, links in {"": '["/a", "/b"]', "a": "[]", "b": "[]"}.items():
        site[f"/api/{path}"] = plain(f'{{"title": "Page {path}", "links": {links}}}', media_type="application/json")
    return site


def test_links_and_text_come_from_the_rendered_page(web, lake):
    site = app(web)
    assert lake.crawl(site, proxy=web.proxy).column("select url from pages") == [site.url]
    site.hits.clear()
    lake.crawl(site, proxy=web.proxy, render=True, delay=0.1)
    assert lake.sql("select url, title, text, decode(body) from pages join bodies using (content_hash) order by 1") == [
        (site / path, f"Page {path}".strip(), f"Page {path} é".replace("  ", " ") + "\nxx" * (not path), SHELL)
        for path in ("", "a", "b")
    ]
    assert sorted(site.requested) == ["/", "/a", "/api/", "/api/a", "/api/b", "/app.js", "/b", "/v2/app.js"]
    assert min(site.gaps()) >= 0.1
    assert {hit.headers.get("cookie") for hit in site.hits if "api" in hit.path} == {"visit=1"}
    assert {hit.headers["user-agent"].partition("/")[0] for hit in site.hits} == {"linklake"}
    assert lake.column("select count(*) from urls") == [3]


def test_the_browser_keeps_to_the_rules(web, lake, tmp_path):
    private, blocked = web.site(), web.site(name="blocked.test")
    code = f"""
        for (const url of ["/secret", "/hop", "/logout", "/cart/add", "{blocked.url}", "{private.url}"])
            fetch(url).catch(() => 0);
        fetch("/form", {{method: "POST"}}).catch(() => 0); navigator.sendBeacon("{private.url}");
        new WebSocket("ws://{private.origin[7:]}/"); window.open("{private.url}");
        new Worker(URL.createObjectURL(new Blob(['fetch("{private.url}")'])));
        new SharedWorker(URL.createObjectURL(new Blob(['fetch("{private.url}")'])));
        document.write('<iframe sandbox=allow-scripts srcdoc="<script src={private.url}><\\/script>"></iframe>');
        document.write('<link rel=prefetch href="{private.url}"><iframe src="{private.url}"></iframe>');
    """
    site = web.site(
        {"/": script(code), "/hop": redirect("/secret"), "/plain": script("location = '/moved'")}, name="a.test"
    )
    site.robots("User-agent: *\nDisallow: /secret")
    (block := tmp_path / "block.txt").write_text("blocked.test")
    lake.crawl(site, proxy=web.proxy, render=True, block_list=block, exclude="/cart/", header="X-Key: k")
    assert (site.pages_requested, private.hits, blocked.hits) == (["/", "/hop", "/plain", "/moved"], [], [])
    assert lake.column("select error from pages where status = 200") == [None, None]


def test_a_page_that_never_settles_is_read_as_far_as_it_got(web, lake):
    made = "document.write('<a href=/' + 'made>x</a>');"
    codes = {
        "while (true);": "plain HTML",
        "setInterval(() => fetch('/poll'), 50)": "it was then",
        "fetch('/hang')": "it was then",
    }
    sites = [web.site({"/": script(made + code), "/hang": page(latency=60)}) for code in codes]
    lake.crawl(*sites, render=True, timeout=6, workers=2)
    errors = dict(lake.sql("select url, error from pages where depth = 0"))
    for site, how in zip(sites, codes.values(), strict=True):
        assert errors[site.url] == f"render: not settled within 6 s, so read as {how}"
        assert ("/plain" in site.requested, "/made" in site.requested) == (True, how == "it was then")


def test_a_crashed_browser_is_replaced_and_none_is_left_behind(web, tmp_path, prefect):
    site = web.site({"/": script("fetch('/slow')"), "/slow": page(latency=2)})
    site["/plain"] = script("document.write('<a href=/' + 'made>x</a>')")
    with start("urls", site.url, "--out", tmp_path, "--render", "--delay", 0) as process:
        until(lambda: "/slow" in site.requested)
        for child in descendants(process):
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill() if "chrom" in child.name() else None
        until(lambda: "/made" in site.requested)
        children = descendants(process)
        assert process.communicate()[0].split() == [site.url, site / "plain", site / "made"]
    until(lambda: not alive(children), 30)


def test_without_a_chromium_the_message_says_how_to_get_one(tmp_path):
    refused = cli("crawl", "http://127.0.0.1:9/", "--render", "--lake", tmp_path, env={"PATH": str(tmp_path)}, status=2)
    assert "install chromium" in refused.stderr


def test_a_rendered_page_is_stored_for_extract_and_reuse(web, lake, chromium):
    site = web.site({"/": page(head="<script>document.title = 'late'</script>")})
    before = lake.crawl(site, render=True).snapshot()
    assert lake.crawl(site, render=True, reuse="1h").snapshot() == before
    cli("extract", "--select", "title=title", "--lake", lake.path)
    assert (lake.column("select fields['title'] from pages"), site.pages_requested) == ([["late"]], ["/"])
    assert lake.crawl(site, reuse="1h").column("select title from pages") == ["t"]


def asking(target, hop, home):
    """A script that tries each way to read `target`, and tells `home` what it got. WHO names where it runs."""
    return f"""
        const tell = (way, text) => fetch(`{home}told/${{WHO}}/${{way}}/${{text}}`, {{mode: "no-cors"}});
        const read = (way, url, options) =>
            fetch(url, options).then(reply => reply.text()).then(text => text && tell(way, text), () => 0);
        read("fetch", "{target}data"); read("include", "{target}data", {{credentials: "include"}});
        read("no-cors", "{target}data", {{mode: "no-cors", credentials: "include"}});
        read("preflight", "{target}data", {{headers: {{"X-Any": "1"}}}});
        read("redirect", "{hop}"); read("shared", "{target}shared");
        const xhr = new XMLHttpRequest();
        xhr.open("GET", "{target}data"); xhr.onload = () => tell("xhr", xhr.responseText); xhr.send();
        self.got = text => tell("script", text);
        if (self.document) document.head.append(Object.assign(document.createElement("script"), {{src: "{target}js"}}));
        else importScripts("{target}js");
    """


def running(code, *places):
    """A page that runs the code in each of these places."""
    starts = {
        "page": "Function(code('page'))()",
        "worker": "Function(worker('worker'))()",
        "blank": "frame({srcdoc: html(code('blank'))})",
        "sandbox": "frame({sandbox: 'allow-scripts', srcdoc: html(code('sandbox'))})",
        "data": "frame({src: 'data:text/html,' + encodeURIComponent(html(code('data')))})",
        "data-worker": "frame({src: 'data:text/html,' + encodeURIComponent(html(worker('data-worker')))})",
        "nested": "frame({src: 'data:text/html,' + encodeURIComponent(nest(html(code('nested'))))})",
    }
    return Reply(f"""<body><script>
        const code = who => `const WHO = "${{who}}";` + {json.dumps(code)};
        const html = code => `<body><script>${{code}}<\\/script>`;
        const nest = inner => `<iframe srcdoc="${{inner.replaceAll('"', "&quot;")}}"></iframe>`;
        const worker = who => `new Worker(URL.createObjectURL(new Blob([${{JSON.stringify(code(who))}}])))`;
        const frame = values => document.body.append(Object.assign(document.createElement("iframe"), values));
        {";".join(starts[place] for place in places)}
    </script>""")


def members_site(web):
    def word(hit):
        return "private" if {"x-key", "authorization", "cookie"} & set(hit.headers) else "public"

    site = web.site()
    site["/data"] = lambda hit: plain(word(hit))
    site["/js"] = lambda hit: plain(f"got('{word(hit)}')", media_type="text/javascript")
    site["/shared"] = lambda hit: Reply(word(hit), headers={"Access-Control-Allow-Origin": "*"})
    return site


def told(site):
    return {tuple(path.split("/")[2:]) for path in site.requested if path.startswith("/told/")}


LOGIN = {"header": ["X-Key: k", "Cookie: id=1"], "render": True, "timeout": 60}


@pytest.mark.parametrize("is_seed", [False, True])
def test_only_a_sites_own_pages_use_its_login_and_read_its_answers(web, lake, is_seed):
    members, other = members_site(web), web.site()
    members["/hop"] = other["/hop"] = redirect(members / "data")
    places = ("page", "worker", "blank")
    members["/"] = running(asking(members.url, members / "hop", members.url), *places)
    members.routes["/"].body += f"<a href={other.url}>x</a>"
    other["/"] = running(asking(members.url, other / "hop", other.url), *places)
    lake.crawl(members.url.replace("//", "//me:pw@"), *[other] * is_seed, scope="any", **LOGIN)
    ways = ("fetch", "include", "no-cors", "preflight", "redirect", "shared", "xhr", "script")
    assert told(members) == {(place, way, "private") for place in places for way in ways}
    assert told(other) == {(place, way, "public") for place in places for way in ("shared", "script")}
    with_login = [hit for hit in members.hits if {"x-key", "authorization", "cookie"} & set(hit.headers)]
    assert [hit.path for hit in with_login].count("/data") * 2 == members.requested.count("/data")


def test_a_frame_of_another_origin_does_not_get_the_login_of_the_page_around_it(web, lake):
    members, other = members_site(web), web.site()
    other["/hop"] = redirect(members / "data")
    other["/frame"] = running(code := asking(members.url, other / "hop", other.url), "page")
    members["/"] = running(code, "sandbox", "data", "data-worker", "nested")
    members.routes["/"].body += f"<iframe src={other / 'frame'}></iframe>"
    lake.crawl(members.url.replace("//", "//me:pw@"), **LOGIN)
    assert {(way, word) for _, way, word in told(other)} == {("shared", "public"), ("script", "public")}
    assert {place for place, *_ in told(other)} >= {"data", "nested"}
    assert {hit.path for hit in members.hits if {"x-key", "authorization"} & set(hit.headers)} == {"/robots.txt", "/"}
