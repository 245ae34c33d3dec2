"""Runs the examples in the docs. Named hosts are served by a loopback proxy, over plain HTTP."""

import json
import os
import re
import shutil
import subprocess

import pytest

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
    environment |= {"PATH": f"{BIN}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.fixture
def project(web, tmp_path, prefect):
    script = "<script>onload = () => document.body.innerHTML += '<a href=/late>x</a>'</script>"
    web.site({"/": page("/a", "/gone", "//shop.co.rw/", head=script), "/a": page()}, name="example.com")
    shutil.copytree(ROOT / "data", tmp_path / "data", ignore=lambda _, names: [n for n in names if ".toml" not in n])
    for name in ("seeds", "sites", "rw-seeds"):
        (tmp_path / f"data/{name}.txt").write_text("http://example.com/")
    return tmp_path


def test_the_recipes(project, web, chromium):
    follow("".join(blocks("recipes.md", "sh")), project, LINKLAKE_PROXY=web.proxy)
    assert json.loads((project / "sites.json").read_text()) == ["shop.co.rw"]
    assert sorted(path.name for path in project.glob("pages/*.html")) == ["0.html", "1.html"]
    plain, rendered = (set((project / name).read_text().split()) for name in ("urls.txt", "rendered/done.txt"))
    assert (len(plain), rendered - plain) == (3, {"http://example.com/late"})
    assert (project / "broken.xlsx").exists()


def test_the_examples_of_analysis_and_monitoring(project, web):
    follow("".join(blocks("analysis.md", "sh")), project)
    for code in blocks("analysis.md", "python"):
        assert "│" in cli("-c", code, program="python", cwd=project).stdout
    for query in blocks("analysis.md", "sql"):
        assert Crawled(project / "data/lake").sql(query), query
    follow("".join(blocks("monitoring.md", "sh")), project, LINKLAKE_PROXY=web.proxy)
    assert Crawled(project / "data/monitor").column("select kind from crawls order by crawl_id") == ["full", "visit"]
