import json

import pytest

from linklake import CrawlError, UsageError
from linklake.analysis.audit.baselines import Entry, baseline_text, entry_of, read_baseline
from support.builds import build, lines_of_links
from support.processes import cli
from support.web import Reply, page

ENTRIES = {
    Entry("/b", "title_missing"),
    Entry("/a?x=1,2;3", "broken_fragment", "/a#é"),
    entry_of("https://a.test/", "broken_fragment", "https://a.test/#two words\n#\u2028", str),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "  # until May\n\n\t"])
def test_a_baseline_is_read_however_it_was_saved(tmp_path, encoding, newline):
    lines = baseline_text(ENTRIES).splitlines()
    assert (len(lines), lines[1:]) == (4, sorted(lines[1:]))
    (path := tmp_path / "known.txt").write_bytes(newline.join(lines).encode(encoding))
    assert read_baseline(path) == ENTRIES


@pytest.mark.parametrize("line", ["<<<<<<< HEAD", "/a", "broken_link /a", "/a broken_link /b /c", '{"findings": []}'])
def test_a_line_that_is_no_entry_is_named(tmp_path, line):
    (path := tmp_path / "known.txt").write_text(f"/a title_missing\n{line}\n")
    with pytest.raises(UsageError, match="line 2"):
        read_baseline(path)


def test_a_baseline_outlasts_edits_and_names_only_what_is_fixed(web, tmp_path):
    other = web.site()
    files = {
        "index.html": lines_of_links("old", "soon", "#no", other / "gone", "drafts/x"),
        "b.html": "<img src=no.png>",
    }
    root, baseline = build(tmp_path / "site", files), tmp_path / "known.txt"
    (config := tmp_path / "links.toml").write_text(
        f"baseline = '{baseline}'\nskip-url = '^/drafts/'\nfail_on = 'warning'"
    )
    external = ("--check-external", "--allow-private", "--delay", 0)
    cli("check", root, "--config", config, "--save-baseline", baseline, *external)
    assert baseline.read_text().splitlines()[1:] == [
        "/b.html broken_asset /no.png",
        "/index.html broken_fragment /index.html#no",
        "/index.html broken_link /old",
        "/index.html broken_link /soon",
        f"/index.html broken_link {other / 'gone'}",
    ]

    (root / "b.html").unlink()
    build(root, {"index.html": "\n\n" + files["index.html"], "soon.html": "<p>"})
    done = cli("check", root, "--config", config, "--base-url", "https://a.test/docs/")
    assert done.stdout.splitlines()[1:-1] == [
        "Skipped 3 findings: 1 by --skip-url, 2 by --baseline.",
        "Fixed, and can leave the baseline: /b.html broken_asset /no.png",
        "Fixed, and can leave the baseline: /index.html broken_link /soon",
        "Not looked at this time: 1 line of the baseline.",
    ]

    build(root, {"new.html": lines_of_links("old")})
    flags = ("--skip-rule", "broken_fragment", "--no-assets", "--format", "json")
    result = json.loads(cli("check", root, "--config", config, *flags, status=1).stdout)
    assert [(each["url"], each["target_url"]) for each in result["findings"]] == [("/new.html", "/old")]
    assert result["skipped"] == {"--skip-rule": 1, "--skip-url": 1, "--baseline": 1}
    assert result["fixed"] == ["/index.html broken_link /soon"]


@pytest.mark.slow
def test_a_sites_baseline_holds_at_another_address_for_audit_and_fail_on(web, lake, tmp_path):
    routes = {"/": page("/gone", "/a", "/flaky"), "/a": page("/lost"), "/flaky": page("/lost")}
    first, second, baseline = web.site(routes), web.site(routes), tmp_path / "known.txt"
    with pytest.raises(CrawlError, match="2 findings of severity error"):
        lake.crawl(first, fail_on="error", skip_url="/gone$")
    (config := tmp_path / "crawl.toml").write_text(
        f"lake = '{lake.path}'\nnotify = []\nmax_depth = 3\nfail_on = 'error'\n"
        f"baseline = '{baseline}'\nskip_rule = ['thin_content']"
    )
    cli("audit", "--config", config, "--save-baseline", baseline)
    assert "/a broken_link /lost\n" in baseline.read_text()

    second["/a"], second["/flaky"] = page(), Reply("", 429)
    lake.crawl(second, fail_on="error", baseline=baseline, retries=0)
    output = cli("audit", "--config", config).stdout
    assert [line.split(": ")[1] for line in output.splitlines() if line.startswith("Fixed") and "broken" in line] == [
        "/a broken_link /lost"
    ]
    assert "2 by --skip-rule" in output
    assert "broken_link" not in output.partition("No findings:")[2].partition("\n")[0]
    config.write_text("skip_rules = []")
    assert "Did you mean skip_rule?" in cli("audit", "--config", config, status=2).stderr
