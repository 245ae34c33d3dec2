"""Runs the examples in the docs. Named hosts are served by a loopback proxy, over plain HTTP."""

import json
import os
import re
import shutil
import subprocess

import pytest

from support.forking import shell_function
from support.lakes import Crawled
from support.processes import BIN, ROOT, cli
from support.web import page


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / name).read_text(), re.S)
    assert found
    return found


def follow(script, folder, **environment):
    script = re.sub(r"uv run (--extra \w+ )?", "", script)
    script = re.sub(r" (https://)?example\.com", " http://example.com", script)
    script = re.sub(r"linklake (crawl|discover|save|urls|monitor)", r"\g<0> --delay 0", script)
    script = shell_function(BIN / "linklake") + script
    environment |= {"PATH": f"{BIN}:{os.environ['PATH']}"}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=os.environ | environment, **output)
    assert done.returncode == 0, done.stdout
    return done.stdout


def as_pattern(shown):
    """`...` stands for any text, and a time of day for any other."""
    return re.sub(r"\d\d:\d\d:\d\d", "[0-9:]{8}", re.escape(shown.strip())).replace(re.escape("..."), ".*")


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory, prefect):
    """The folder that the tutorial leaves, and each step's output as shown and as printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    steps = (block.removeprefix("$ ").split("\n", 1) for block in blocks("tutorial.md", "console"))
    return folder, [(shown, follow(command, folder)) for command, shown in steps]


@pytest.fixture
def project(web, tmp_path, prefect):
    script = "<script>onload = () => document.body.innerHTML += '<a href=/late>x</a>'</script>"
    product = page(title="Kettle", text='A kettle for <b class="price">$20</b>')
    web.site({"/": page("/a", "/gone", "//shop.co.rw/", head=script), "/a": product}, name="example.com")
    web.site({"/": page()}, name="shop.co.rw")
    shutil.copytree(ROOT / "data", tmp_path / "data", ignore=lambda _, names: [n for n in names if ".toml" not in n])
    for name in ("seeds", "sites", "rw-seeds"):
        (tmp_path / f"data/{name}.txt").write_text("http://example.com/")
    return tmp_path


def test_the_tutorial_shows_what_its_commands_print(tutorial):
    folder, steps = tutorial
    for shown, printed in steps:
        without_progress = re.sub(r".* pages/s, .*\n", "", printed)  # these lines come by the clock
        assert re.fullmatch(as_pattern(shown), without_progress.strip(), re.S), printed
    assert "/routes/lighthouse" in (folder / "report.html").read_text()


def test_the_tutorials_crawl_of_your_own_site(project, web):
    follow(blocks("tutorial.md", "sh")[0], project, LINKLAKE_PROXY=web.proxy)
    assert Crawled(project / "my-site").column("select status from pages order by url") == [200, 200, 404]


def test_the_recipes(project, web, chromium):
    printed = follow("".join(blocks("recipes.md", "sh")), project, LINKLAKE_PROXY=web.proxy)
    assert (project / "prices.csv").read_text().splitlines()[1] == '"http://example.com/a","Kettle","20.0"'
    assert "Reused 3 of them" in printed
    assert Crawled(project / "shop").column("select url from pages") == ["http://shop.co.rw/"]
    assert (
        "A kettle for"
        in Crawled(project / "manual").column(f"select markdown from '{project}/corpus.parquet' order by url")[1]
    )
    assert "2 titles" in printed
    assert json.loads((project / "sites.json").read_text()) == ["shop.co.rw"]
    assert sorted(path.name for path in project.glob("pages/*.html")) == ["0.html", "1.html", "2.html"]
    plain, rendered = (set((project / name).read_text().split()) for name in ("urls.txt", "rendered/done.txt"))
    assert (len(plain), rendered - plain) == (3, {"http://example.com/late"})


def test_the_examples_of_analysis_changes_and_monitoring(project, web, tutorial):
    script, two_crawls = "".join(blocks("analysis.md", "sh")), "uv run linklake demo\n" * 2
    assert script.startswith(two_crawls)  # which the tutorial has made already
    shutil.copytree(tutorial[0] / "data/lake", project / "data/lake")
    follow(script.removeprefix(two_crawls), project)
    for code in blocks("analysis.md", "python"):
        assert "│" in cli("-c", code, program="python", cwd=project).stdout
    for query in blocks("analysis.md", "sql") + blocks("changes.md", "sql"):
        assert Crawled(project / "data/lake").sql(query), query
    follow("".join(blocks("changes.md", "sh")), project)
    follow("".join(blocks("monitoring.md", "sh")), project, LINKLAKE_PROXY=web.proxy)
    assert Crawled(project / "data/monitor").column("select kind from crawls order by crawl_id") == ["full", "visit"]
