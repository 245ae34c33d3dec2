import csv
import io
import json
import os
import pty
import re

import pytest

from support.processes import cli, start
from support.web import page

NASTY = "\x1b]0;owned\x07\x9b2J[bold red]x[/] :smile: '); drop table pages; --"


@pytest.fixture(scope="module")
def site(module_web):
    site = module_web.site({"/": page("/a", "/staff", title=NASTY), "/a": page("/b")})
    site.robots("User-agent: *\nDisallow: /staff")
    return site


@pytest.fixture(scope="module")
def crawl(site, module_lake, tmp_path_factory):
    config = tmp_path_factory.mktemp("config") / "crawl.toml"
    config.write_text('\ufeffmax-depth = 0\r\ndelay = "0s"\r\n')
    return cli("crawl", site.url, "--config", config, "--max-depth", 1, env={"LINKLAKE_LAKE": str(module_lake.path)})


@pytest.fixture(scope="module")
def ask(crawl, module_lake):
    return lambda *arguments, **options: cli(*arguments, "--lake", module_lake.path, **options)


def test_a_pipe_gets_plain_lines_and_the_summary_goes_to_stdout(crawl):
    assert all(re.fullmatch(r"\d\d:\d\d:\d\d [ -~]+", line) for line in crawl.stderr.splitlines())
    assert "Fetched 2 pages" in crawl.stdout
    assert "1 robots: disallowed by robots.txt" in crawl.stdout
    assert "Try: linklake sql" in crawl.stdout


def test_a_terminal_gets_live_progress(web, lake):
    ours, theirs = pty.openpty()
    with start(
        "crawl", web.site().tree(9).url, "--delay", 0.2, "--lake", lake.path, stderr=theirs, env={"TERM": "xterm"}
    ):
        os.close(theirs)
        screen = b""
        with pytest.raises(OSError):  # the terminal closes
            while True:
                screen += os.read(ours, 4096)
    assert re.search(rb"\x1b\[2K.*level 2: \d+ done, \d+ queued, [\d.]+ pages/s, 0 errors, [\d:?]+ left", screen)


def test_sql_formats_keep_a_pages_text_as_it_is(ask, site):
    query = "select title, status, fetched_at, headers, anchor_ids from pages where depth = 0"
    (row,) = json.loads(ask("sql", query, "--format", "json").stdout)
    assert (row["title"], row["status"], row["anchor_ids"]) == (NASTY, 200, [])
    assert row["headers"]["content-type"].startswith("text/html")
    assert next(csv.DictReader(io.StringIO(ask("sql", query, "--format", "csv").stdout)))["title"] == NASTY
    assert json.loads(ask("sql", "from pages where false;", "--format", "json").stdout) == []


def test_a_table_shows_control_codes_without_obeying_them(ask):
    table = ask("sql", "select title from pages").stdout
    assert "[bold red]x[/] :smile:" in table
    assert not re.search("[\x1b\x07\x9b]", table)


def test_sql_can_list_the_tables(ask):
    assert "all_links" in ask("sql", "show tables").stdout


def test_why_gives_the_rule_and_the_path(ask, site):
    assert "robots.txt line 2: Disallow: /staff" in ask("why", site / "staff#top").stdout
    answer = ask("why", site / "b").stdout
    assert "skipped (max_depth)" in answer
    assert [line.split()[-1] for line in answer.splitlines()[-3:]] == [site.url, site / "a", site / "b"]
    assert "status 200" in ask("why", site.url).stdout
    assert "never seen" in ask("why", "example.com").stdout


@pytest.mark.parametrize("command", [["sql", "from pages"], ["status"], ["why", "example.com"], ["crawl", "--help"]])
def test_reading_commands_never_import_prefect(ask, command):
    imports = ask(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "linklake" in imports
    assert "prefect" not in imports


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["crawl", "not a url"], "'not a url'"),
        (["crawl", "ftp://example.com"], "ftp://example.com"),
        (["crawl", "missing.txt"], "missing.txt"),
        (["crawl", "example.com", "--config", "missing.toml"], "missing.toml"),
        (["crawl", "example.com", "--config", "unknown.toml"], "'max_dept'. Did you mean max_depth?"),
        (["crawl", "example.com", "--config", "broken.toml"], "line 1"),
        (["crawl", "example.com", "--exclude", "a("], "--exclude 'a('"),
        (["crawl", "example.com", "--select", "x=a[["], "'a[['"),
        (["crawl", "example.com", "--select", "a"], "NAME=CSS"),
        (["crawl", "example.com", "--max-time", "soon"], "10m"),
        (["crawl", "example.com", "--delay", "-1"], "--delay"),
        (["crawl", "example.com", "--per-host", "2"], "--delay 0"),
        (["crawl", "example.com", "--scope", "site"], "'host'"),
        (["crawl", "example.com", "--header", "a: b\r\nc: d"], "--header"),
        (["crawl", "example.com", "--user-agent", "a\nb"], "--user-agent"),
        (["crawl", "example.com", "--proxy", "socks5://me:hunter2@x"], "socks5://x"),
        (["crawl", "example.com", "--ca-bundle", "unknown.toml"], "PEM"),
        (["crawl", "example.com", "--lake", "unknown.toml"], "is a file"),
        (["crawl", "example.com", "--dealy", "1"], "--dealy"),
        (["sql", "select 1"], "is no lake"),
        (["fetch"], "'fetch'"),
    ],
)
def test_bad_input_gets_one_line_before_prefect_starts(tmp_path, arguments, named):
    (tmp_path / "unknown.toml").write_text("max_dept = 1")
    (tmp_path / "broken.toml").write_text("max_time = 10m")
    stderr = cli(*arguments, status=2, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    (message,) = [line for line in stderr.splitlines() if not line.startswith("import time:")]
    assert named in message
    assert "prefect" not in stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("query", ["selec 1", "select nope from pages", "from nowhere", "select title::int from pages"])
def test_bad_sql_gets_one_line(ask, query):
    (message,) = ask("sql", query, status=2).stderr.splitlines()
    assert query in message


def test_a_newer_lake_is_refused(tmp_path):
    (tmp_path / "lake.json").write_text('{"format": 99}')
    for command in (["sql", "select 1"], ["crawl", "example.com"]):
        assert "Upgrade linklake" in cli(*command, "--lake", tmp_path, status=2).stderr


def test_a_prefect_server_that_is_down_is_named(web, tmp_path):
    env = {"PREFECT_API_URL": "http://127.0.0.1:9/api"}
    assert "127.0.0.1:9" in cli("crawl", web.site().url, "--lake", tmp_path, env=env, status=1).stderr
