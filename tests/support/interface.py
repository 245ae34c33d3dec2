"""What users' scripts, deployments, queries and notebooks can depend on, as one fact a line.

tests/fixtures/interface-VERSION.txt is what `python -m support.interface` printed under that release.
"""

import argparse
import contextlib
import dataclasses
import inspect
import tempfile
from pkgutil import resolve_name
from unittest import mock

import linklake
from linklake import charts
from linklake.analysis.connection import open_catalog
from linklake.analysis.dictionary import relations
from linklake.cli.main import COMMANDS, run
from linklake.lake.layout import Lake
from linklake.lake.lock import writing

FLOWS = ["census", "crawl", "discover", "monitor", "save", "urls"]
NOTEBOOK_IMPORTS = [
    *(f"linklake.charts.{name}" for name in charts.__all__),
    "linklake.demo.lake.your_lake_or_demo",
]
MACRO_CALLS = {"changes_between": "from changes_between(1, 2)", "site_of": "select site_of('') as site"}


def commands():
    for name in COMMANDS:
        yield f"command {name}"
        actions = _parser(name)._actions
        for position, action in enumerate(action for action in actions if not action.option_strings):
            yield from _argument(f"command {name} argument {position} {action.dest}", action)
        for action in actions:
            for flag in action.option_strings:
                yield from _argument(f"command {name} {flag}", action)


def _parser(command):
    """The command line builds a parser only to run it, so this asks it for help."""
    with (
        mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help,
        contextlib.suppress(SystemExit),
    ):
        run([command, "--help"])
    return print_help.call_args.args[0]


def _argument(name, action):
    counts = {0: ["no value"], "?": ["no value", "a value"], "+": ["a value", "values"]}
    counts["*"] = ["no value", *counts["+"]]
    yield from (f"{name} takes {count}" for count in counts.get(action.nargs, ["a value"]))
    yield from (f"{name} accepts {choice}" for choice in action.choices or ())
    if action.required:
        yield f"{name} is required"


def flows():
    for name in FLOWS:
        flow = resolve_name(entry_point := f"linklake.flows.{name}:{name}")
        yield f"flow {entry_point} is named {flow.name}"
        yield from _parameters(f"flow {entry_point}", flow.fn)
        yield from _fields(f"flow {entry_point} setting", inspect.signature(flow.fn).parameters["settings"].annotation)


def python():
    for path in [*(f"linklake.{name}" for name in linklake.__all__), *NOTEBOOK_IMPORTS]:
        yield f"import {path}"
        if inspect.isfunction(value := resolve_name(path)):
            yield from _parameters(f"function {path}", value)
    yield from _fields("Settings field", linklake.Settings)
    yield from (f"Summary field {field.name}" for field in dataclasses.fields(linklake.Summary))
    yield from (f"Summary attribute {name}" for name in dir(linklake.Summary) if not name.startswith("_"))


def _parameters(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is parameter.VAR_KEYWORD:
            yield f"{name} takes keywords"
            continue
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{name} takes {parameter.name} by name"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} at position {position}"
        if parameter.default is parameter.empty:
            yield f"{name} {parameter.name} is required"


def _fields(name, model):
    for field, info in model.model_fields.items():
        yield f"{name} {field}"
        if info.is_required():
            yield f"{name} {field} is required"


def tables():
    """The types are those that a query gets, whatever the schema declares."""
    with tempfile.TemporaryDirectory() as folder, writing(lake := Lake(folder)):
        catalog = open_catalog(lake)
        with catalog.connection:
            queries = {table.name: f"from {table.name}" for table in relations(catalog)} | MACRO_CALLS
            for name, query in queries.items():
                result = catalog.query(query)
                yield from (f"column {name}.{c} {kind}" for c, kind in zip(result.columns, result.types, strict=True))


def interface():
    return sorted({*commands(), *flows(), *python(), *tables()})


if __name__ == "__main__":
    print("\n".join(interface()))
