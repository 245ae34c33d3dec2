"""One crawl of sites with a planted fault and a near miss for each rule. All findings are listed here."""

import csv
import random
import re
import ssl
from collections import defaultdict

import openpyxl
import pytest
import trustme

import linklake
from linklake.analysis.audit.rulebook import rules
from support.listings import sitemap
from support.processes import ROOT, cli
from support.web import Reply, plain, redirect

WORDS = [
    "the",
    "a",
    "of",
    "and",
    "to",
    "in",
    "that",
    "with",
    "for",
    "from",
    "house",
    "river",
    "garden",
    "morning",
    "people",
    "water",
    "children",
    "street",
    "window",
    "market",
    "walk",
    "bring",
    "think",
    "write",
    "found",
    "would",
    "never",
    "often",
    "small",
    "green",
    "quiet",
    "every",
    "about",
    "under",
    "again",
    "their",
    "which",
    "there",
]
GERMAN = "Die Fähre zur Insel fährt jede Stunde und nimmt auch Fahrräder mit, solange dafür noch genug Platz ist. " * 8
ENGLISH = "The ferry to the island leaves every hour, and it also carries bicycles as long as there is room. " * 8
FORMULA = "=HYPERLINK(1) \x1b[31m"
PICTURE = plain("picture", media_type="image/png")


def prose(name, words=150):
    return " ".join(random.Random(name).choices(WORDS, k=words))


def good(name, body="", head="", text=None, lang="", **parts):
    """A page without faults, unless one of its parts is given."""
    parts = {
        "title": f"<title>{name}</title>",
        "description": f'<meta name="description" content="About {name}">',
        "h1": "<h1>Heading</h1>",
    } | parts
    html = f'<html lang="{lang}">{parts["title"]}{parts["description"]}{head}{parts["h1"]}<p>{text or prose(name)}</p>'
    return Reply(html + body, latency=parts.get("latency", 0))


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a> ' for href in hrefs)


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def versions(**hrefs):
    return "".join(f'<link rel="alternate" hreflang="{code}" href="{href}">' for code, href in hrefs.items())


def titled(title):
    return f"<title>{title}</title>"


NOINDEX = '<meta name="robots" content="noindex">'
SAME = {"title": titled("Same"), "description": '<meta name="description" content="Same">', "text": prose("same")}
PAGES = {
    "links": {
        "body": f'<a href="/gone">{FORMULA}</a>' + links("/gone", "/busy.pdf", "/secret", "/loop", "/one", "/two")
    },
    "assets": {"body": '<img src="/gone.png" alt=""><img src="/fine.png" alt=""><img src="/bare.png">'},
    "fragments": {"body": '<p id="here">' + links("#here", "#top", "#nowhere", "#nowhere")},
    "bad-canonical": {"head": canonical("/no-canonical")},
    "own-canonical": {"head": canonical("/own-canonical"), "title": titled(" ")},
    "no-description": {"description": '<meta name="description" content="">'},
    "no-h1": {"h1": "<h1> </h1>"},
    "logo-h1": {"h1": '<h1><img src="/fine.png" alt="Logo"></h1>'},
    "hidden": {"head": NOINDEX, "title": "", "description": "", "h1": "<h2>a</h2><h5>b</h5>", "text": "Short."},
    "moved": {"head": '<meta http-equiv="refresh" content="0; url=/">', "title": "", "text": "Moved."},
    "title-a": {"title": titled("Twice")},
    "title-b": {"title": titled("Twice")},
    "description-a": {"description": '<meta name="description" content="Twice">'},
    "description-b": {"description": '<meta name="description" content="Twice">'},
    "copy-a": {"text": prose("copy"), "body": "<nav>One menu</nav>"},
    "copy-b": {"text": prose("copy"), "body": "<nav>Another menu</nav>"},
    "near-a": {"text": prose("near", 300)},
    "near-b": {"text": prose("near", 300) + " and one more line at the end"},
    "half": {"text": prose("near", 200) + " " + prose("half", 100)},
    "menu-a": {"text": prose("a", 20), "body": f"<nav>{prose('menu', 600)}</nav>"},
    "menu-b": {"text": prose("b", 20), "body": f"<nav>{prose('menu', 600)}</nav>"},
    "original": SAME
    | {"text": prose("original"), "title": titled("Original"), "description": '<meta name="description" content="O">'},
    "print": SAME | {"text": prose("original"), "title": titled("Original"), "head": canonical("/original")},
    "us": SAME | {"head": versions(en="/us", en_GB="/uk", en_AU="/au")},
    "uk": SAME | {"head": versions(en="/us")},
    "au": SAME | {"head": versions(en="/us"), "text": prose("same") + " mate"},
    "names-one": {"head": versions(de="/names-none")},
    "names-none": {"text": GERMAN, "lang": "de-AT"},
    "untranslated": {"text": ENGLISH, "lang": "de"},
    "rare-language": {"text": f"{ENGLISH} {prose('rare')}", "lang": "rw"},
    "long-title": {"title": titled("é" * 61)},
    "full-title": {"title": titled("é" * 60)},
    "skips": {"body": "<h2>a</h2><h4>Too deep</h4>"},
    "climbs": {"body": "<h2>a</h2><h3>b</h3><h4>c</h4><h2>d</h2>"},
    "thin": {"text": prose("thin", 98)},
    "enough": {"text": prose("enough", 99)},
    "says-missing": {"title": titled("Page not found | Shop")},
    "on-errors": {"title": titled("What 404 Not Found means")},
    "1": {"body": links("/2")},
    "to-redirect": {"head": canonical("/one")},
    "to-noindex": {"head": canonical("/hidden")},
    "noindex-to-noindex": {"head": canonical("/hidden") + NOINDEX},
    "to-copy": {"head": canonical("/print")},
    "two-canonicals": {"head": canonical("/two-canonicals") + canonical("/original")},
    "one-canonical-twice": {"head": canonical("/one-canonical-twice") * 2},
    "bad-versions": {"head": versions(fr="/hidden", es="/print", **{"en-IE": "/to-irish", "x-default": "/to-version"})},
    "two-versions": {"head": versions(en="/two-versions", EN="/other-version")},
    "other-version": {"head": versions(en="/two-versions")},
    "mapped-en": {},
    "mapped-de": {"text": f"{GERMAN} {GERMAN[::-1]}", "lang": "de"},
    "mapped-alone": {},
    "popular": {"head": NOINDEX},
    "less-popular": {"head": NOINDEX},
    **{f"fan-{n}": {"body": links("/popular", "/less-popular" if n else "/")} for n in range(9)},
    "nofollow": {"body": links("/thin", "/hidden", "/unasked", "/cart?add=1").replace("<a ", "<a rel=nofollow ")},
    "icons": {"body": '<a href="/thin"><i></i></a><a href="/enough" aria-label="More"><i></i></a>'},
    "heavy": {"body": '<img src="/heavy.png" alt=""><img src="/light.png" alt="">' + links("/download.png")},
    "bad-data": {"head": '<script type="application/ld+json">{"name": "a",}</script>'},
    "good-data": {"head": '<script type="application/ld+json">{"name": "a"}</script>'},
}
MAPPED = {
    "/mapped-en": versions(de="/mapped-de", jp="/no-version", **{"en-US": "/mapped-alone"}),
    "/mapped-de": versions(en="/mapped-en"),
}
EXPECTED = {
    "broken_link": [("links", "gone"), ("links", "loop")],
    "broken_asset": [("assets", "gone.png"), ("outside:style.css", "outside:gone.png")],
    "redirect_loop": [("loop", "back")],
    "seed_failed": [("lost-seed", None)],
    "canonical_broken": [("bad-canonical", "no-canonical")],
    "mixed_content": [("secure:", "fine.png"), ("secure:", "secure:moved.png")],
    "broken_fragment": [("fragments", "fragments#nowhere")],
    "redirect_chain": [("two", "")],
    "soft_404": [("says-missing", None), ("lax:linklake-checks-for-404-5f0c2a9e", None), ("soft:lost", None)],
    "title_missing": [("own-canonical", None)],
    "title_duplicate": [("title-a", "title-b"), ("title-b", "title-a")],
    "description_missing": [("no-description", None)],
    "description_duplicate": [("description-a", "description-b"), ("description-b", "description-a")],
    "h1_missing": [("no-h1", None)],
    "image_alt_missing": [("assets", "bare.png")],
    "duplicate": [("copy-a", "copy-b"), ("copy-b", "copy-a")],
    "near_duplicate": [("near-a", "near-b"), ("near-b", "near-a")],
    "hreflang_no_return": [("names-none", "names-one"), ("mapped-alone", "mapped-en")],
    "language_mismatch": [("untranslated", None)],
    "sitemap_not_indexable": [("sitemap.xml", path) for path in ("gone", "hidden", "one", "print", "secret")],
    "needs_javascript": [("lax:app", None)],
    "orphan": [("alone", None)],
    "link_to_redirect": [
        ("", "outside:moved"),
        ("links", "one"),
        ("links", "two"),
        ("secure:", "secure:moved.png"),
        ("to-redirect", "one"),
        ("bad-versions", "to-irish"),
        ("bad-versions", "to-version"),
    ],
    "title_long": [("long-title", None)],
    "heading_skipped": [("skips", None)],
    "thin_content": [("thin", None)],
    "deep_page": [("5", None)],
    "slow_page": [("lax:", None)],
    "canonical_redirect": [("to-redirect", "one")],
    "canonical_noindex": [("to-noindex", "hidden")],
    "canonical_chain": [("to-copy", "print")],
    "canonical_conflict": [("two-canonicals", "two-canonicals")],
    "hreflang_invalid": [("us", "au"), ("us", "uk"), ("versions.xml", "no-version")],
    "hreflang_not_indexable": [
        *(("bad-versions", path) for path in ("hidden", "to-irish", "print")),
        ("versions.xml", "no-version"),
    ],
    "hreflang_conflict": [("two-versions", "two-versions")],
    "noindex_linked": [("popular", None)],
    "internal_nofollow": [("nofollow", "thin"), ("nofollow", "unasked")],
    "link_text_missing": [("icons", "thin")],
    "link_to_http": [("secure:", "")],
    "form_insecure": [("secure:", "send")],
    "image_heavy": [("heavy", "heavy.png")],
    "json_ld_invalid": [("bad-data", None)],
    "sitemap_invalid": [("versions.xml", None)],
    "sitemap_missing": [("lost.xml", None)],
}
IN_A_BROWSER = "script_error"  # flows/test_render_apps.py has its faults


@pytest.fixture(scope="module")
def sites(module_web, tmp_path_factory):
    site = module_web.site({f"/{name}": good(name, **parts) for name, parts in PAGES.items()})
    site.routes |= {f"/{n}": good(f"step {n}", links(f"/{n + 1}" if n < 5 else "/")) for n in range(2, 6)}
    outside = module_web.site({"/": Reply("<p>No title, but not ours." + links("/gone"))})
    outside.routes |= {"/moved": redirect("/", 301), "/today": redirect("/")}
    outside["/style.css"] = plain("p { background: url(gone.png) }", media_type="text/css")
    style = f'<link rel="stylesheet" href="{outside / "style.css"}">'
    site.routes |= {
        "/": good("home", links(*PAGES, outside.url, outside / "moved", outside / "today"), style),
        "/alone": good("alone", links("/links")),
        "/busy.pdf": Reply("", 429),
        "/loop": redirect("/back"),
        "/back": redirect("/loop"),
        "/one": redirect("/"),
        "/two": redirect("/one"),
        "/fine.png": PICTURE,
        "/bare.png": PICTURE,
        "/sitemap.xml": sitemap("/", "/5", "/alone", "/gone", "/hidden", "/one", "/print", "/secret", "/busy.pdf"),
    }
    entries = "".join(f"<url><loc>{path}</loc>{tags}</url>" for path, tags in MAPPED.items())
    site["/versions.xml"] = plain(
        f"<urlset>{entries}</urlset>", media_type="application/xml"
    )  # its links are left open
    site["/to-version"] = site["/to-irish"] = redirect("/bad-versions")
    sizes = {"/heavy.png": 500_001, "/light.png": 500_000, "/download.png": 600_000}
    site.routes |= {path: plain("x" * size, media_type="image/png") for path, size in sizes.items()}
    site.robots("User-agent: *\nDisallow: /secret\nSitemap: /sitemap.xml\nSitemap: /versions.xml\nSitemap: /lost.xml")
    soft = module_web.site({"/": good("soft", links("/lost", "/real"), latency=1), "/real": good("real")})
    soft.default = lambda hit: good("Sorry", text=f"{prose('sorry')} {hit.path}")
    lax = module_web.site({"/": good("lax", links("/app"), latency=2.1)})
    lax["/app"] = Reply('<div id="root"></div><script>start()</script>')
    lax.default = redirect("/")
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(bundle := tmp_path_factory.mktemp("tls") / "ca.pem")
    body = f'<img alt="" src="{site / "fine.png"}"><img alt="" src="/own.png"><img alt="" src="/moved.png">'
    body += f'<form action="{site / "send"}"></form><form action="/send"></form>'
    secure = module_web.site({"/": good("secure", body + links(site.url))}, host="127.0.0.1", tls=context)
    secure.routes |= {"/own.png": PICTURE, "/moved.png": redirect(site / "fine.png")}
    for each in (soft, lax):
        each.routes |= dict.fromkeys(("/robots.txt", "/sitemap.xml"), plain("", 404))
    return {"": site, "soft:": soft, "lax:": lax, "secure:": secure}, outside, bundle


@pytest.fixture(scope="module")
def lake(sites, module_lake):
    seeds, _, bundle = sites
    flags = dict.fromkeys(("assets", "sitemaps", "soft_404", "check_external", "allow_private"), True)
    return module_lake.crawl(*seeds.values(), seeds[""] / "lost-seed", retries=0, ca_bundle=bundle, **flags)


@pytest.fixture(scope="module")
def findings(lake):
    with linklake.connect(lake.path) as connection:
        return connection.sql("from audit").to_arrow_table().to_pylist()


def short(url, sites):
    named = sites[0] | {"outside:": sites[1]}
    return url and next(name + url.removeprefix(site.url) for name, site in named.items() if url.startswith(site.url))


@pytest.mark.parametrize("rule", [rule.name for rule in rules() if rule.name != IN_A_BROWSER])
def test_a_rule_finds_its_faults_and_nothing_else(rule, findings, sites):
    found = [(short(row["url"], sites), short(row["target_url"], sites)) for row in findings if row["rule"] == rule]
    assert sorted(found) == sorted(EXPECTED[rule])


@pytest.mark.parametrize(
    ("codes", "fault"),
    [
        ("x-default X-Default en EN-gb zh-Hant zh-Hans-TW es-419 fil sr-Latn de-CH-1901 iw", None),
        ("en_GB english en- en-GBR x", "is not written as en or en-GB"),
        ("jp cn dk eng gb-en", "names no language"),
        ("en-UK en-EU de-XX", "names no region"),
    ],
)
def test_hreflang_values(lake, codes, fault):
    assert lake.sql(f"select distinct _hreflang_fault(code) from (select unnest({codes.split()}) as code)") == [
        (fault,)
    ]


def test_every_rule_is_explained_and_checked_if_it_can_be(lake):
    found = lake.rows(f"from audit_rules where rule <> '{IN_A_BROWSER}'")
    assert {row["rule"] for row in found} == set(EXPECTED)
    assert [row for row in found if not (row["meaning"] and row["fix"]) or row["checked"] == bool(row["why_not"])] == []
    assert {row["rule"] for row in found if not row["checked"]} == {"orphan", "deep_page"}  # /app may hide links
    assert {row["rule"]: row["left_out"] for row in found}["title_missing"] == "Not judged: 11 pages of 79."


def test_the_manuals_queries_find_something(lake):
    manual = (ROOT / "docs/audit.md").read_text()
    assert [query for query in re.findall(r"```sql\n(.*?)```", manual, re.S) if not lake.sql(query)] == []


def test_findings_are_ranked_by_severity_and_then_by_the_pages_that_link(findings, lake):
    ranks = [(["error", "warning", "notice"].index(row["severity"]), -row["inlinks"]) for row in findings]
    assert ranks == sorted(ranks)
    inlinks = dict(lake.sql("select url, inlinks from page_ranks"))
    assert [row for row in findings if row["inlinks"] != inlinks.get(row["url"], row["inlinks"])] == []
    assert {row["rule"]: row["inlinks"] for row in findings if row["severity"] == "error"}["redirect_loop"] == 1


def test_each_site_is_asked_for_one_missing_page_which_is_no_page(lake, sites):
    seeds, outside, _ = sites
    asked = [sum("404" in path for path in site.requested) for site in (*seeds.values(), outside)]
    assert asked == [1, 1, 1, 1, 0]
    assert lake.column("select count(*) from requests where purpose = 'soft_404'") == [4]
    assert lake.sql("from urls where contains(url, 'checks-for-404')") == []


def test_the_command_writes_a_summary_sheet_and_a_sheet_a_rule(lake, findings, tmp_path):
    done = cli("audit", "--lake", lake.path, "--out", tmp_path / "a.xlsx", "--fail-on", "error", status=1)
    assert "error: broken_link, 2 findings on 1 page\n" in done.stdout
    assert "9 findings of severity error" in done.stderr
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert (book.sheetnames[0], set(book.sheetnames[1:])) == ("summary", set(EXPECTED))
    counts = {row[0]: row[2] for row in list(book["summary"].values)[1:] if row[0] != IN_A_BROWSER}
    assert counts == {rule: len(found) for rule, found in EXPECTED.items()}
    by_rule = defaultdict(list)
    for row in findings:
        by_rule[row["rule"]].append((row["url"], row["detail"]))
    assert {rule: [row[:2] for row in list(book[rule].values)[1:]] for rule in EXPECTED} == by_rule
    assert (book["broken_link"]["E2"].value[:10], book["broken_link"]["E2"].data_type) == (FORMULA[:10], "s")


def test_the_command_writes_all_findings_as_csv(lake, findings, tmp_path):
    cli("audit", "--lake", lake.path, "--out", tmp_path / "a.CSV")
    with (tmp_path / "a.CSV").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [(row["url"], row["rule"]) for row in rows] == [(row["url"], row["rule"]) for row in findings]
    assert rows[0]["text"] == f"'{FORMULA}"
    assert ".xlsx or .csv" in cli("audit", "--lake", lake.path, "--out", tmp_path / "a.txt", status=2).stderr
