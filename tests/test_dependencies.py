import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.processes import ROOT

USED_BY_OTHERS = {"lxml", "pytz", "socksio"}  # pyproject.toml says by whom


def imported_modules():
    for path in (path for folder in ("src", "flows", "tasks") for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


def test_the_declared_packages_are_those_that_are_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lists = [project["dependencies"], *project["optional-dependencies"].values()]
    declared = {canonicalize_name(Requirement(line).name) for lines in lists for line in lines}
    modules = {name.partition(".")[0] for name in imported_modules()} - sys.stdlib_module_names - {"linklake"}
    packages = packages_distributions()
    assert {canonicalize_name(packages[module][0]) for module in modules} | USED_BY_OTHERS == declared
