"""The audit reads a page as a browser and a search engine do. One crawl holds all the cases."""

import ssl

import pytest
import trustme

from support.listings import sitemap
from support.web import HTML, Reply, plain, redirect

CANONICAL = '<link rel="canonical" href="/gone">'
UPGRADE = "upgrade-insecure-requests"
POLICY = f'<meta http-equiv="Content-Security-Policy" content="img-src *; {UPGRADE}">'
INSECURE = '<img alt="" src="http://127.0.0.1:1/a.png"><img alt="" src="/moved.png">'
FORM = '<form action="http://127.0.0.1:1/send"></form>'
PICTURE = plain("picture", media_type="image/png")


def untitled(head="", body="", **headers):
    """So that it has the finding title_missing if it is judged."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(f"<!doctype html><html><head>{head}</head><body><p>Text.</p>{body}", headers=HTML | named)


def refresh(seconds):
    return f'<meta http-equiv="refresh" content="{seconds}; url=/elsewhere">'


JUDGED = {
    "canonical-in-body": untitled(body=CANONICAL),
    "canonical-after-a-div": untitled("<div></div>" + CANONICAL),
    "canonical-in-noscript": untitled(f"<noscript>{CANONICAL}</noscript>"),
    "refresh-in-noscript": untitled(f"<noscript>{refresh(0)}</noscript>"),
    "refresh-in-noscript-after-text": untitled(f"<NOSCRIPT><p>Turn scripts on.</p>{refresh(0)}</NOSCRIPT>"),
    "refresh-in-noscript-in-body": untitled(body=f"<noscript><div>{refresh(0)}</div></noscript>"),
    "late-refresh": untitled(refresh(600)),
    "late-refresh-header": untitled(Refresh="60;url=/elsewhere"),
    "refresh-by-name": untitled('<meta name="refresh" content="0; url=/elsewhere">'),
    "canonical-leads-back": untitled('<link rel="canonical" href="/back-2">'),
    "starts-a-download": untitled('<meta http-equiv="refresh" content="3; url=/a.png">'),
    "preview-none": untitled('<meta name="robots" content="max-image-preview: none">'),
    "other-bot": untitled('<meta name="googlebot-news" content="noindex">', X_Robots_Tag="otherbot: noindex"),
}
NOT_JUDGED = {
    "canonical": untitled(CANONICAL),
    "canonical-after-a-pixel": untitled('<noscript><img alt="" src="/a.png"></noscript>' + CANONICAL),
    "canonical-header": untitled(body='<link rel="canonical" href="/canonical-header">', Link="</>; rel=canonical"),
    "refresh": untitled(refresh(5)),
    "refresh-after-others": untitled(f"<noscript>{refresh(1)}</noscript>{refresh(900)}", refresh(0)),
    "googlebot": untitled('<meta name="GoogleBot" content="noindex, nofollow">', '<a href="/followed">on</a>'),
    "without-commas": untitled('<meta name="robots" content="max-snippet:-1 noindex">'),
    "googlebot-header": untitled(X_Robots_Tag="otherbot: nofollow, googlebot: none"),
}
MIXED = {
    "mixed": untitled('<link rel="stylesheet" href="/shared.css">', INSECURE),
    "policy-reports-only": untitled(body=INSECURE, Content_Security_Policy_Report_Only=UPGRADE),
    "policy-in-body": untitled(body=POLICY + INSECURE),
    "policy-names-a-path": untitled(body=INSECURE, Content_Security_Policy=f"report-uri /{UPGRADE}"),
}
UPGRADED = {
    "policy": untitled(
        f'{POLICY}<link rel="stylesheet" href="/own.css"><link rel="stylesheet" href="/shared.css">', INSECURE
    ),
    "policy-header": untitled(body=INSECURE, Content_Security_Policy=f"img-src *, {UPGRADE.upper()} ;"),
}
IMAGES = """
    <img src="/a.png" srcset="/b.png 2x, /c.png 3x">
    <picture><source srcset="/d.png"><img srcset="/e.png 1x, /f.png 2x"></picture>
    <img src="data:image/gif;base64,R0lGOD"> <img src="/g.png"> <img src="/g.png">
    <img src="data:," data-src="/h.png"><noscript><img src="/h.png"></noscript>
    <img src="/i.png" alt> <img src="/j.png" alt="J"> <img>
    <img src="/k.png" role="presentation"> <img src="/l.png" aria-label="L"> <img src="/m.png" width="1" height="1">
"""


@pytest.fixture(scope="module")
def site(module_web, tmp_path_factory):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    pages = JUDGED | NOT_JUDGED | MIXED | UPGRADED
    pages["images"] = untitled(body=IMAGES)
    pages["false-images"] = untitled(body="".join(f'<img alt="" src="/{n}">' for n in ("html.png", "away.png", "both")))
    pages["false-files"] = untitled('<script src="/app.js"></script><link rel="stylesheet" href="/old.css">')
    pages["prefetch"] = untitled('<link rel="prefetch" href="/app.js">')
    pages["form"] = untitled(body=FORM)
    pages["upgraded-form"] = untitled(POLICY, FORM)
    site = module_web.site({f"/{name}": reply for name, reply in pages.items()}, host="127.0.0.1", tls=context)
    authority.cert_pem.write_to_path(bundle := tmp_path_factory.mktemp("tls") / "ca.pem")
    links = "".join(f'<a href="/{name}">link</a>' for name in (*pages, "both", "late-refresh#end", "refresh#end"))
    faulty = untitled(body=f'<a href="/gone">a</a><a href="/#nowhere">b</a><a href="/moved.png">c</a>{INSECURE}')
    site.routes |= {
        "/": untitled(body=links),
        "/elsewhere": untitled(body='<p id="end">'),
        "/both": untitled(),
        "/back-2": redirect("/back-1"),
        "/back-1": redirect("/canonical-leads-back"),
        "/app.js": untitled("<title>Home</title>"),
        "/old.css": redirect("/app.js"),
        "/followed": untitled(),
        "/gone": plain("", 404),
        "/robots.txt": plain("".join(f"Sitemap: /{name}\n" for name in ("sitemap.xml", "lost.xml", "page.xml"))),
        "/lost.xml": plain("", 404),
        "/page.xml": untitled(),
        "/sitemap.xml": sitemap(*(f"/{name}" for name in JUDGED | NOT_JUDGED)),
        "/html.png": faulty,
        "/away.png": redirect("/away-again"),
        "/away-again": redirect("/sorry"),
        "/sorry": faulty,
        "/moved.png": redirect(module_web.site({"/a.png": PICTURE}) / "a.png"),
        "/shared.css": plain("@import '/inner.css';", media_type="text/css"),
    }
    for name in ("/own.css", "/inner.css"):
        site[name] = plain("p { background: url(http://127.0.0.1:1/a.png) }", media_type="text/css")
    site.default, site.bundle = PICTURE, bundle
    return site


@pytest.fixture(scope="module")
def found(site, module_lake):
    """By rule, the path and the detail of each finding."""
    module_lake.crawl(site, assets=True, sitemaps=True, retries=0, exclude=[":1/"], ca_bundle=site.bundle)
    by_rule = {}
    for rule, url, detail in module_lake.sql("select rule, url, detail from audit"):
        by_rule.setdefault(rule, []).append((url.removeprefix(site.url), detail.replace(site.url, "")))
    return by_rule


def paths(findings):
    return {path for path, _ in findings}


def test_only_what_a_search_engine_heeds_keeps_a_page_from_being_indexable(found):
    assert paths(found["title_missing"]) & {*JUDGED, *NOT_JUDGED, "followed"} == {*JUDGED, "followed"}
    assert {detail.partition(":")[0] for _, detail in found["sitemap_not_indexable"]} == set(NOT_JUDGED)
    assert paths(found["canonical_broken"]) == {"canonical", "canonical-after-a-pixel"}


def test_only_a_redirect_passes_a_fragment_on(found):
    assert found["broken_fragment"] == [("", "late-refresh#end: no such anchor")]


def test_what_a_policy_upgrades_is_no_mixed_content(found):
    assert sorted(path for path, _ in found["mixed_content"]) == sorted([*MIXED, *MIXED, "inner.css"])
    assert paths(found["form_insecure"]) == {"form"}


def test_html_that_only_comes_as_an_image_is_no_page(found):
    assert paths(finding for each in found.values() for finding in each) & {"html.png", "sorry", "both"} == {"both"}


def test_a_page_in_the_place_of_a_file_is_a_broken_asset(found):
    assert found["broken_asset"] == [
        ("false-files", f"{name}: an HTML page comes in its place") for name in ("app.js", "old.css")
    ]


def test_a_sitemap_that_robots_txt_names_must_be_one(found):
    assert paths(found["sitemap_missing"]) == {"lost.xml", "page.xml"}


def test_each_image_without_alt_is_one_finding(found):
    assert sorted(detail for _, detail in found["image_alt_missing"]) == [
        "a.png has no alt",
        "data:image/gif has no alt",
        "e.png has no alt",
        "g.png has no alt",
        "g.png has no alt (use 2 on this page)",
        "h.png has no alt",
    ]
