import re
import runpy

import pytest

from linklake.analysis.summary import REASONS
from support.processes import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert path.read_text() == text, "run: uv run python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_reason_for_a_skip_is_explained():
    text = (ROOT / "docs/promises.md").read_text()
    assert [reason for reason in REASONS if f"| `{reason}` |" not in text] == []


def test_the_files_that_the_architecture_page_names_exist():
    files = re.findall(r"`(\w+/\w+\.py)`", (ROOT / "docs/architecture.md").read_text())
    assert files
    assert [file for file in files if not ((ROOT / file).exists() or (ROOT / "src/linklake" / file).exists())] == []
