import nbformat
from nbclient import NotebookClient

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


def test_the_notebooks_make_the_demo_lake_and_draw_what_was_committed(tmp_path, prefect):
    (folder := tmp_path / "notebooks").mkdir()
    for path, cells in zip(NOTEBOOKS, run_all(folder), strict=True):
        assert all(cell.metadata.get("execution") for cell in cells if cell.cell_type == "code")
        assert charts(cells) == charts(nbformat.read(path, 4).cells) >= 2
    assert "/de/ is for German, but has English on 5 of its 7 pages" in str(cells)  # the last is the site audit


def test_the_notebooks_read_the_lake_that_is_named(tmp_path, monkeypatch):
    (tmp_path / "lake.json").write_text('{"format": 1}')
    monkeypatch.setenv("LINKLAKE_LAKE", str(tmp_path))
    cells = [cell for cells in run_all(tmp_path) for cell in cells]
    assert ("lakeside" in str([cell.get("outputs") for cell in cells]), charts(cells)) == (False, 0)
