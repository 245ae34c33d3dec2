import json
import re
import shlex

import pytest

from support.builds import build, lines_of_links
from support.lakes import Crawled
from support.listings import urlset
from support.processes import ROOT, cli
from support.web import Reply, page, plain, redirect

FINDING = re.compile(r"^(\S+):(\d+): (\w+): (.*)", re.M)


def found(done):
    return [(file, int(line), rule) for file, line, rule, _ in FINDING.findall(done.stdout)]


def test_a_folders_faults_are_found_at_their_lines_with_no_request(web, tmp_path):
    site, other = web.site(), web.site()
    base = site / "docs/"
    good = ("guide/", "guide", "guide/index.html#start", "about", f"{base}about.html?x=1", "/docs", "index.html")
    bad = ("gone.html", "About.html", "bare/", "about#nowhere", "leak.html")
    files = {
        "index.html": lines_of_links(*bad, *good, other.url, "/beside", "../secret.html"),
        "about.html": "<link rel=stylesheet href=s.css>\n<img src=gone.png>\n<img src=/beside.png>\n<a href=#no>x</a>",
        "404.html": "<title>Page not found</title>",
        "guide/index.html": "<meta name=robots content=nofollow><p id=start>\n\n<a href=../lost>x</a>",
        "a/a/a/unlinked.html": lines_of_links("gone.html"),
        "moved.html": f'<meta http-equiv=refresh content="0; url={other.url}">',
        "bare/file.txt": "",
        "leak.html": ["../secret.html"],
        "s.css": "p {}\nb { background: url(no.png) }",
        "robots.txt": f"User-agent: *\nDisallow: /\nCrawl-delay: 99\nSitemap: {base}map.xml\nSitemap: {base}no.xml\n"
        f"Sitemap: {other / 'map.xml'}",
        "map.xml": urlset(base, f"{base}unlisted").replace("<url>", "\n<url>"),
        "sitemap.xml": urlset(f"{base}about", f"{base}removed"),
    }
    build(tmp_path, {"secret.html": lines_of_links("/docs/secret-link")} | {f"public/{n}": c for n, c in files.items()})
    (temporary := tmp_path / "tmp").mkdir()
    env = {"TMPDIR": str(temporary), "LINKLAKE_LAKE": str(tmp_path / "lake")}
    done = cli("check", "public", "--base-url", base[:-1], status=1, cwd=tmp_path, env=env, fork=False)
    assert found(done) == [
        ("public/a/a/a/unlinked.html", 2, "broken_link"),
        ("public/about.html", 2, "broken_asset"),
        ("public/about.html", 4, "broken_fragment"),
        ("public/guide/index.html", 3, "broken_link"),
        *(("public/index.html", line, "broken_fragment" if line == 5 else "broken_link") for line in range(2, 7)),
        ("public/map.xml", 4, "sitemap_not_indexable"),
        ("public/s.css", 2, "broken_asset"),
        ("public/sitemap.xml", 2, "sitemap_not_indexable"),
    ]
    assert f"{base}About.html: status 404 (the letter case differs from about.html)" in done.stdout
    assert done.stdout.startswith("Not checked: 3 URLs on the site but outside the folder")
    assert f"Not read as a sitemap: 1 URL, such as {base}no.xml (status 404)." in done.stdout
    assert done.stdout.endswith("Checked 6 pages: 8 errors, 4 warnings.\n")
    assert site.hits == other.hits == []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["public", "secret.html", "tmp"]
    assert list(temporary.iterdir()) == []


def test_links_with_www_or_on_http_are_the_folders_too(tmp_path):
    links = ("https://www.a.test/gone", "http://a.test/b#no", "http://www.a.test/c", "https://www.a.test/b#yes")
    files = {"index.html": lines_of_links(*links), "b.html": "<p id=yes>", "c/index.html": "<p>"}
    files |= {"robots.txt": "Sitemap: http://www.a.test/map.xml", "map.xml": urlset("https://a.test/lost")}
    done = cli("check", ".", "--base-url", "https://a.test/", status=1, cwd=build(tmp_path, files))
    assert [(file, rule) for file, _, rule in found(done)] == [
        ("index.html", "broken_link"),
        ("index.html", "broken_fragment"),
        ("map.xml", "sitemap_not_indexable"),
    ]
    assert "Not checked" not in done.stdout


def test_a_check_says_what_scripts_hide_and_which_parameters_fill_it(web):
    filters = [f"/sails?colour={number}" for number in range(16)]
    site = web.site({"/": page("/app#part", *filters), "/app": Reply("<div id=root></div><script>start()</script>")})
    site.routes |= dict.fromkeys(filters, page(title="Sails"))
    done = cli("check", site.url, "--delay", 0, "--fail-on", "warning", status=1)
    assert found(done) == [(site / "app", 1, "needs_javascript")]
    assert done.stdout.startswith("Not checked: the anchors of 1 URL")
    assert ("--auto-render" in done.stdout, "add --drop-param colour\n" in done.stdout) == (True, True)


def test_external_links_are_requested_politely_and_lead_no_further(web, tmp_path):
    site, other = web.site({"/beside": page("/more")}), web.site({"/": page("/more"), "/busy": Reply("", 429)})
    other.robots("User-agent: *\nDisallow: /private")
    start = f'<meta http-equiv=refresh content="0; url={other.url}">'
    links = lines_of_links("/beside", other / "gone", other / "private", other / "busy", "index.html")
    build(tmp_path, {"index.html": start, "links.html": links})
    flags = ("--base-url", site / "docs/", "--check-external", "--delay", 0.2, "--retries", 0, "--format", "json")
    result = json.loads(cli("check", tmp_path, *flags, status=1).stdout)
    assert [(each["file"], each["line"], each["target_url"]) for each in result["findings"]] == [
        (str(tmp_path / "links.html"), 3, other / "gone")
    ]
    assert result["not_checked"][0].startswith("Could not be verified: 2 URLs")
    assert (site.requested, sorted(other.pages_requested)) == (["/robots.txt", "/beside"], ["/", "/busy", "/gone"])
    assert min(other.gaps()) >= 0.2


def test_a_site_is_checked_to_any_depth(web):
    site = web.site({f"/{n or ''}": page(f"/{n + 1}", title=str(n)) for n in range(4)})
    site["/4"] = Reply(lines_of_links("/", "/gone", "/loop") + "\n<img src=/gone.png>")
    site["/loop"], site["/sitemap.xml"] = redirect("/loop"), plain(urlset(site / "listed"), media_type="text/xml")
    done = cli("check", site.url, "--delay", 0, "--format", "github", status=1)
    assert re.findall(r"^::(\w+) title=(\w+)::(\S+): ", done.stdout, re.M) == [
        ("error", "broken_link", site / "4:3"),
        ("error", "broken_link", site / "4:4"),
        ("error", "broken_asset", site / "4:5"),
        ("error", "redirect_loop", site / "loop:1"),
        ("warning", "sitemap_not_indexable", site / "sitemap.xml:2"),
    ]


def test_a_site_that_cannot_be_seen_never_passes_and_gives_no_baseline(web, tmp_path):
    site = web.site()
    site.robots("User-agent: *\nDisallow: /")
    (baseline := tmp_path / "known.txt").write_text("/ broken_link /gone\n")
    done = cli("check", site.url, "--delay", 0, "--skip-rule", "seed_failed", "--baseline", baseline, status=1)
    assert (done.stdout[:9], "Fixed" in done.stdout) == ("Not seen:", False)
    assert "is not written" in cli("check", site.url, "--delay", 0, "--save-baseline", baseline, status=1).stderr
    assert baseline.read_text() == "/ broken_link /gone\n"


@pytest.mark.slow
def test_a_kept_lake_has_each_checks_crawl_and_the_other_rules_apply_on_request(tmp_path):
    files = {
        "index.html": lines_of_links("index.html", "a#no"),
        "a.html": "<title>A</title>",
        "b.html": "<title>B</title>",
    }
    root, lake = build(tmp_path / "site", files | {"sitemap.xml": urlset("/b.html")}), Crawled(tmp_path / "lake")
    assert [rule for _, _, rule in found(cli("check", root, "--lake", lake.path))] == ["broken_fragment"]
    (root / "a.html").write_text("<title>A</title><p id=no>")
    done = cli("check", root, "--lake", lake.path, "--all-rules", "--fail-on", "warning", status=1)
    rules = {rule for file, _, rule in found(done) if file.endswith("index.html")}
    assert rules == {"description_missing", "h1_missing", "thin_content"}  # no copy of itself under its other URL
    assert [file for file, _, rule in found(done) if rule == "orphan"] == [str(root / "b.html")]
    assert lake.column("select state from crawls") == ["finished"] * 2
    assert "page_history" in (lake.path / "views.sql").read_text()
    assert (lake.sql("from requests"), lake.column("select count(*) > 0 from page_ranks")) == ([], [True])
    cli("report", "--lake", lake.path, "--out", tmp_path / "r.html", "--skip-rule", "h1_missing")
    report = (tmp_path / "r.html").read_text()
    assert ("by --skip-rule" in report, "H1 missing" in report, "Description missing" in report) == (True, False, True)


def test_a_pattern_does_not_match_the_made_up_host_of_a_folder(tmp_path):
    build(tmp_path, {"index.html": lines_of_links("build/gone", "gone", "site/gone")})
    done = cli("check", ".", "--skip-url", "/build|^http|invalid", "--exclude", "build|site", status=1, cwd=tmp_path)
    assert found(done) == [("index.html", 3, "broken_link")]


def test_a_folder_without_a_start_page_is_broken_and_still_read(tmp_path):
    done = cli("check", ".", status=1, cwd=build(tmp_path, {"a.html": lines_of_links("b.html")}))
    assert found(done) == [("a.html", 2, "broken_link"), ("index.html", 1, "seed_failed")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "neither a folder nor a URL"),
        ("site/index.html", "neither a folder nor a URL"),
        ("empty", "holds no HTML file"),
        ("site --base-url /docs/", "--base-url '/docs/'"),
        ("http://127.0.0.1:9/ --base-url https://a.test/", "is for a folder"),
        ("site --skip-rule broken_links", "Did you mean broken_link?"),
        ("site --skip-url (", "not a regular expression"),
        ("site --baseline none.txt", "no such file"),
        ("site --baseline site/index.html", "line 1"),
        ("site --fail-on broken", "--fail-on 'broken'"),
        ("site --auto-render", "scripts are not run"),
        ("site --notify json://127.0.0.1:9/", "unrecognized arguments: --notify"),
        ("site --config notify.toml", "A check has no --notify"),
    ],
)
def test_bad_usage_has_status_2(tmp_path, arguments, message):
    build(tmp_path, {"site/index.html": "<p>", "empty/a.txt": "", "notify.toml": "notify = 'json://127.0.0.1:9/'"})
    assert message in cli("check", *arguments.split(), status=2, cwd=tmp_path).stderr


@pytest.mark.slow
def test_the_manuals_hook_and_ci_step_run(tmp_path):
    manual = (ROOT / "docs/link-check.md").read_text()
    build(tmp_path, {"public/index.html": lines_of_links("gone")})
    (tmp_path / "links.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.S)[1])
    save, hook, step = re.findall(r"linklake (check public --config .*)", manual)
    cli(*shlex.split(save), cwd=tmp_path)
    cli(*shlex.split(hook), cwd=tmp_path)
    build(tmp_path, {"public/new.html": lines_of_links("gone")})
    assert "::error file=public/new.html,line=2," in cli(*shlex.split(step), cwd=tmp_path, status=1).stdout
