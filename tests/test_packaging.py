import shutil
import subprocess
import zipfile
from pathlib import Path

from support.lakes import Crawled
from support.processes import ROOT, cli

FOLDERS = {"src/linklake": "linklake", "flows": "linklake/flows", "tasks": "linklake/tasks"}


def test_the_wheel_holds_all_code_and_its_demo_runs_with_the_embedded_server(tmp_path):
    source, home = tmp_path / "source", tmp_path / "home"
    for name in FOLDERS:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        f"{package}/{file.relative_to(source / folder)}"
        for folder, package in FOLDERS.items()
        for file in (source / folder).rglob("*.*")
    }
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path], cwd=source, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert expected <= set(wheel.namelist())
        wheel.extractall(installed := tmp_path / "installed")

    # A user's own `flows` and `tasks` must not get in the way.
    for name in ("flows", "tasks"):
        (home / name).mkdir(parents=True)
        (home / name / "__init__.py").write_text("raise SystemExit(9)")
    env = {"PYTHONPATH": str(installed), "PREFECT_API_URL": None, "PREFECT_HOME": str(tmp_path / "prefect")}
    where = cli("-c", "import linklake; print(linklake.__file__)", program="python", cwd=home, env=env).stdout
    assert Path(where.strip()).is_relative_to(installed)
    demo = cli("-m", "linklake", "demo", program="python", cwd=home, env=env)
    assert all(
        line[:2].isdigit() and "refect" not in line[9:].replace(str(tmp_path), "") for line in demo.stderr.splitlines()
    )
    ((pages, hosts, faults),) = Crawled(home / "data/lake").sql(
        "select count(*), count(distinct host), count(*) filter (status >= 400) from pages"
    )
    assert (pages >= 20, hosts >= 3, faults >= 2) == (True, True, True)
