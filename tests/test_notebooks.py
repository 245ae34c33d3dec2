import nbformat
import pytest
from nbclient import NotebookClient

from support.processes import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def charts(notebook):
    return sum("image/png" in output.get("data", ()) for cell in notebook.cells for output in cell.get("outputs", ()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, prefect):
    (folder := tmp_path_factory.mktemp("project") / "notebooks").mkdir()
    return folder


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_makes_the_demo_lake_and_draws_what_was_committed(path, folder):
    notebook = nbformat.read(path, 4)
    committed = charts(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    assert charts(notebook) == committed >= 2


def test_a_notebook_reads_the_lake_that_is_named(tmp_path, monkeypatch):
    (tmp_path / "lake.json").write_text('{"format": 1}')
    monkeypatch.setenv("LINKLAKE_LAKE", str(tmp_path))
    for path in NOTEBOOKS:
        done = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": tmp_path}}).execute()
        assert "lakeside" not in str([cell.get("outputs") for cell in done.cells])
