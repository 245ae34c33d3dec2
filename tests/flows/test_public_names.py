"""Prefect is used by its public names, and is left as it was found."""

import ast
import re

from support.processes import ROOT, cli

NOT_PUBLIC = re.compile(r"prefect\.(server|utilities)\b|prefect\b.*\._|ctypes\.pythonapi")
# Prefect's own first run fills some of its globals, so the attributes are noted after a flow that is not ours.
PROGRAM = """
import sys
import prefect, prefect.events.worker, prefect.logging.handlers
from prefect.context import SyncClientContext

def attributes(client):
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == "prefect"]
    classes = [value for module in modules for value in vars(module).values() if issubclass(type(value), type)]
    owners = [*modules, *(kind for kind in classes if kind.__module__.startswith("prefect")), client]
    return {
        (owner, name): value for owner in owners for name, value in vars(owner).items()
        if not name.startswith(("__pydantic_", "__signature__"))  # pydantic builds a model when it is first used
    }

@prefect.flow
def theirs():
    return prefect.task(lambda: 1).submit().result()

with SyncClientContext() as context:
    theirs()
    before = attributes(context.client)
    import linklake
    linklake.crawl(sys.argv[1], lake=sys.argv[2], delay=0)
    after = attributes(context.client)
owners = {owner for owner, _ in before}
changed = [key for key in before if after.get(key) is not before[key]]
added = [key for key in after.keys() - before.keys() if key[0] in owners and callable(after[key])]
print(len(before) > 10_000, changed, added)
"""


def test_a_run_changes_no_attribute_of_prefects(web, lake):
    site = web.site().tree(2)
    assert cli("-c", PROGRAM, site.url, lake.path, program="python").stdout == "True [] []\n"


def names_in(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (".".join(filter(None, [getattr(node, "module", None), name.name])) for name in node.names)
        elif isinstance(node, ast.Attribute):
            yield ast.unparse(node)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value  # a logger's name, or a module to import


def test_the_source_names_no_private_or_server_module():
    paths = [path for folder in ("src", "flows", "tasks") for path in (ROOT / folder).rglob("*.py")]
    names = {name for path in paths for name in names_in(path)}
    assert "prefect.Flow" in names
    assert [name for name in names if NOT_PUBLIC.match(name)] == []
