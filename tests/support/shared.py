"""Public test files, which live beside the project and not in it."""

import pytest

from support.processes import ROOT

SHARED = ROOT.parent / "shared"


def public(path):
    if not (file := SHARED / "data" / path).exists():
        pytest.skip(f"the public test file {path} is not in ../shared/data")
    return file
