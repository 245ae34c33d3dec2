import re

import nbformat
from nbclient import NotebookClient

from linklake.demo.editions import EDITIONS, FAILING
from support.processes import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def charts(cells):
    return sum("image/png" in output.get("data", ()) for cell in cells for output in cell.get("outputs", ()))


def run_all(folder):
    """Each notebook's cells. They share a kernel, which is slow to start, but no names."""
    notebooks = [nbformat.read(path, 4) for path in NOTEBOOKS]
    cells = [cell for notebook in notebooks for cell in [nbformat.v4.new_code_cell("%reset -f"), *notebook.cells]]
    for number, cell in enumerate(cells):
        cell.id = str(number)
        cell.metadata.pop("execution", None)
    together = nbformat.v4.new_notebook(metadata=notebooks[0].metadata)
    together.cells = cells
    NotebookClient(together, resources={"metadata": {"path": folder}}).execute()
    return [notebook.cells for notebook in notebooks]


def printed(cells, name):
    """What the cell shows that fills this variable."""
    (cell,) = (cell for cell in cells if re.search(f"^{name} = ", cell.source, re.M))
    return cell.outputs[0].data["text/plain"]


def check_histories(cells):
    """Against the demo's own account of its editions. Crawls are numbered from 1."""
    breaks = {tuple(row[1:4] + row[5:]) for line in printed(cells, "longest").splitlines() if (row := line.split("  "))}
    for url, (status, editions) in FAILING.items():
        outcome = "still broken" if editions[-1] == EDITIONS - 1 else "target fixed"
        assert ((url, str(editions[0] + 1), str(editions[-1] + 1), outcome) in breaks) == (status < 500)
    assert {last for *_, last, outcome in breaks if outcome == "link removed"} == {"2", "4"}


def test_the_notebooks_import_only_what_is_public():
    for path in NOTEBOOKS:
        code = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
        assert re.findall(r"^(?:from|import) linklake.*", code, re.M) == ["from linklake import charts"]


def test_the_notebooks_make_the_demo_lake_and_draw_what_was_committed(tmp_path, prefect):
    (folder := tmp_path / "notebooks").mkdir()
    for path, cells in zip(NOTEBOOKS, run_all(folder), strict=True):
        assert all(cell.metadata.get("execution") for cell in cells if cell.cell_type == "code")
        assert charts(cells) == charts(nbformat.read(path, 4).cells) >= 2
        assert "Lake: ../data/demo (the demo" in printed(cells[:2], "lake")
        if path.stem == "changes-over-time":
            check_histories(cells)
        if path.stem == "domain-statistics":
            assert "The newest census is crawl 2 (finished), with 70 domains." in str(cells)
    assert "/de/ is for German, but has English on 5 of its 7 pages" in str(cells)  # the last is the site audit


def test_the_notebooks_read_the_lake_that_is_named(tmp_path, monkeypatch):
    (tmp_path / "lake.json").write_text('{"format": 1}')
    monkeypatch.setenv("LINKLAKE_LAKE", str(tmp_path))
    cells = [cell for cells in run_all(tmp_path) for cell in cells]
    assert ("lakeside" in str([cell.get("outputs") for cell in cells]), charts(cells)) == (False, 0)
    assert "This lake has no census." in str([cell.get("outputs") for cell in cells])
