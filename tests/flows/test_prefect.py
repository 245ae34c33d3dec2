"""What a run looks like on a real Prefect server, and a deployment on a real worker."""

import contextlib
import json
import logging
import re
import shutil
import time
from datetime import UTC, datetime, timedelta

import psutil
import pytest
import yaml

from support.hooks import Hook
from support.lakes import Crawled
from support.processes import (
    ROOT,
    alive,
    await_prefect,
    background,
    belonging_to,
    cli,
    descendants,
    flow_run_into,
    prefect_api,
    prefect_server,
    until,
)
from support.web import page


@pytest.fixture(scope="module", autouse=True)
def full_server(prefect):
    with pytest.MonkeyPatch.context() as patch, contextlib.ExitStack() as stack:
        patch.setenv("PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS", "3")
        patch.setenv("PREFECT_API_URL", url := stack.enter_context(prefect_server()))
        await_prefect(url)
        yield


def test_a_run_shows_one_stage_a_level_with_progress_and_a_summary(web, lake):
    cli("crawl", web.site().tree(5).url, "--delay", 0, "--lake", lake.path)
    run = flow_run_into(lake)
    assert run["state_type"] == "COMPLETED"
    stages = {f"level {depth}{step}" for depth in range(3) for step in ("", ": fetch", ": extract", ": dedupe")}
    until(lambda: stages | {"seed", "publish"} <= {task["name"] for task in belonging_to(run, "task_runs")})
    tasks = {task["name"]: task for task in belonging_to(run, "task_runs")}
    for source, target in [("fetch", "extract"), ("extract", "dedupe")]:
        edges = tasks[f"level 1: {target}"]["task_inputs"]["crawl"]
        assert {edge["id"] for edge in edges} - {tasks["seed"]["id"]} == {tasks[f"level 1: {source}"]["id"]}
    artifacts = {artifact["key"]: artifact["data"] for artifact in belonging_to(run, "artifacts")}
    assert artifacts["crawl-progress"] == 100
    assert "Fetched 5 pages" in artifacts["crawl-summary"]
    lines = [line["message"] for line in belonging_to(run, "logs")]
    assert sum(line.startswith("Level ") for line in lines) == 3
    assert sum(line.startswith("Finished in state") for line in lines) == 1


def test_a_run_that_fetches_nothing_fails_and_says_why(web, lake):
    assert "status 404" in cli("crawl", web.site().url, "--lake", lake.path, status=1).stderr
    run = flow_run_into(lake)
    assert run["state_type"] == "FAILED"
    assert "status 404" in run["state"]["message"]


def test_the_manuals_automation_tells_of_a_change(web, lake, tmp_path):
    site, hook = web.site({"/": page(text="Costs 10")}), Hook(web)
    save = f"""
from prefect.blocks.notifications import CustomWebhookNotificationBlock as Block
text = {{"title": "{{{{subject}}}}", "message": "{{{{body}}}}"}}
print(Block(name="hook", url={hook.url.replace("json", "http", 1)!r}, json_data=text).save("hook"))
"""
    block = cli("-c", save, program="python").stdout.strip()
    (shown,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/scheduling.md").read_text(), re.S)
    (file := tmp_path / "automation.yaml").write_text(shown.replace("ID_OF_A_NOTIFICATION_BLOCK", block))
    cli("automation", "create", "--from-file", file, program="prefect")
    for price in (10, 12):
        site["/"] = page(text=f"Costs {price}")
        cli("crawl", site.url, "--delay", 0, "--lake", lake.path)
    assert until(hook.take) == [f"linklake: 1 changed\nChanged: {site.url}\n  text: “Costs 10” → “Costs 12”"]


def cancel_a_run_on_the_worker(web, folder, worker):
    site = web.site({"/": page("/slow"), "/slow": page(latency=100)})
    (deployment,) = prefect_api("/deployments/filter", deployments={"name": {"any_": ["crawl"]}})
    parameters = {"seeds": [site.url], "settings": {"lake": str(folder), "delay": 0}}
    run = prefect_api(f"/deployments/{deployment['id']}/create_flow_run", parameters=parameters)
    until(lambda: "/slow" in site.requested)
    processes = []
    for child in descendants(worker):
        with contextlib.suppress(psutil.Error):
            processes += [child] if child.environ().get("PREFECT__FLOW_RUN_ID") == run["id"] else []
    assert len(processes) >= 3  # the flow, a fetcher and a parser
    prefect_api(f"/flow_runs/{run['id']}/set_state", state={"type": "CANCELLING"})
    until(lambda: not alive(processes), 60)
    until(lambda: flow_run_into(Crawled(folder))["state_type"] == "CANCELLED", 60)
    tasks = until(lambda: [task for task in belonging_to(run, "task_runs") if task["name"] == "level 1"])
    until(lambda: prefect_api("/task_runs/filter", task_runs={"id": {"any_": [tasks[0]["id"]]}})[0]["end_time"])
    assert {task["state_name"] for task in belonging_to(run, "task_runs")} - {"Running", "Completed"} == {"Cancelled"}
    lines = belonging_to(run, "logs")
    assert [line["message"] for line in lines if line["level"] >= logging.ERROR] == []
    assert any("run it again to resume" in line["message"] for line in lines)
    assert Crawled(folder).sql("select state, stop_reason from crawls") == [("paused", "interrupted")]


def ask_the_lake_again_on_the_worker(site, folder):
    def run(name, **settings):
        (deployment,) = prefect_api("/deployments/filter", deployments={"name": {"any_": [name]}})
        parameters = {"settings": settings} | ({"seeds": []} if name == "crawl" else {})
        run_id = prefect_api(f"/deployments/{deployment['id']}/create_flow_run", parameters=parameters)["id"]
        final = {"id": {"any_": [run_id]}, "state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
        (run,) = until(lambda: time.sleep(0.5) or prefect_api("/flow_runs/filter", flow_runs=final), 240)
        assert run["state_type"] == "COMPLETED", run["state"]["message"]

    (folder / "mine.py").write_text("def status(page): return {'status': page.status}")
    entry = ["--no-prompt", "deploy", "linklake.flows.extract.extract", "--name", "extract", "--pool", "crawl"]
    cli(*entry, program="prefect", cwd=folder)
    site.hits.clear()
    run("crawl", seed_query="select url from pages where depth = 1", reuse="1d", select=["title=title"])
    run("extract", extractor=["mine.py:status"])
    found = "select url, reused, fields['title'], data from pages join records using (url)"
    assert (Crawled(folder / "data/lake").sql(found), site.hits) == ([(site / "1", True, ["t"], '{"status":200}')], [])


def test_the_deployments_run_on_a_process_worker(web, tmp_path, prefect):
    site = web.site().tree(2)
    site["/1"] = page(head='<link rel="canonical" href="//www.shop.co.rw/">')  # stored, and never requested
    config = yaml.safe_load((ROOT / "prefect.yaml").read_text())
    assert all(deployment["schedules"] for deployment in config["deployments"])
    for deployment in config["deployments"]:
        for schedule in deployment["schedules"]:
            schedule["active"] = False
    (tmp_path / "prefect.yaml").write_text(yaml.safe_dump(config))
    shutil.copytree(
        ROOT / "data",
        tmp_path / "data",
        ignore=shutil.ignore_patterns("lake", "monitor", "discover", "*census", "*.txt", "*.json"),
    )
    for listing in ("seeds", "sites", "rw-seeds", "domains"):
        (tmp_path / f"data/{listing}.txt").write_text(site.url)

    worker = ["--no-prompt", "worker", "start", "--pool", "crawl", "--type", "process", "--install-policy", "never"]
    with background(*worker, program="prefect", env={"PREFECT_WORKER_QUERY_SECONDS": "1"}) as process:
        until(lambda: prefect_api("/work_pools/filter"))
        cli("--no-prompt", "deploy", "--all", program="prefect", cwd=tmp_path)
        for deployment in prefect_api("/deployments/filter"):
            path = f"/deployments/{deployment['id']}"
            if deployment["name"] == "monitor":  # one scheduled run, since each costs a start of Prefect
                hourly = {"interval": 3600, "anchor_date": (datetime.now(UTC) + timedelta(seconds=30)).isoformat()}
                prefect_api(f"{path}/schedules", [{"schedule": hourly}])
            else:
                prefect_api(f"{path}/create_flow_run")
        done = {"state": {"type": {"any_": ["COMPLETED"]}}, "deployment_id": {"is_null_": False}}

        def one_run_of_each():
            time.sleep(1)
            runs = {run["deployment_id"]: run for run in prefect_api("/flow_runs/filter", flow_runs=done)}
            return len(runs) == 4 and runs.values()

        runs = until(one_run_of_each, 480)
        cancel_a_run_on_the_worker(web, tmp_path / "cancelled", process)
        assert sorted(Crawled(tmp_path / "data/lake").column("select url from pages")) == [site.url, site / "1"]
        ask_the_lake_again_on_the_worker(site, tmp_path)
    assert sorted(run["auto_scheduled"] for run in runs) == [False, False, False, True]
    assert Crawled(tmp_path / "data/census").column("select state from census") == ["live"]
    assert Crawled(tmp_path / "data/monitor").sql("select site, next_full_crawl > now() from sites") == [
        (site.origin, True)
    ]
    assert json.loads((tmp_path / "data/sites.json").read_text()) == ["shop.co.rw"]
    artifacts = {artifact["key"]: artifact["data"] for run in runs for artifact in belonging_to(run, "artifacts")}
    assert "shop.co.rw" in artifacts["new-domains"]
