import re

import pytest
from prefect.utilities.callables import parameter_schema

from linklake.cli.flags import metavar
from linklake.cli.main import COMMANDS, command_parser
from linklake.flows.crawl import crawl
from linklake.flows.discover import discover
from linklake.flows.monitor import monitor
from linklake.settings import DiscoverSettings, MonitorSettings, Settings, flag
from linklake.settings.groups import as_typed
from support.processes import ROOT

GROUPS = ["scope", "limits", "politeness", "network", "content", "running"]
FLOWS = [(crawl, Settings), (discover, DiscoverSettings), (monitor, MonitorSettings)]


def flags_in_help(command):
    return re.findall(r"^  (--[\w-]+)", command_parser(command).format_help(), re.M)


@pytest.mark.parametrize("command", ["crawl", "demo", "discover", "save", "urls", "monitor"])
def test_the_settings_are_grouped(command):
    headings = re.findall(r"^(\w+):$", command_parser(command).format_help(), re.M)
    assert headings == ["options", *["monitoring"] * (command == "monitor"), *GROUPS, "values", "example"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_a_lake_and_has_a_short_usage(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    assert flags_in_help(command).count("--lake") == 1
    assert len(command_parser(command).format_usage().splitlines()) == 1


@pytest.mark.parametrize("model", [Settings, DiscoverSettings, MonitorSettings])
def test_every_value_is_named_and_a_default_can_be_typed_as_it_is_shown(model):
    required = {"allow_list": __file__}
    for name, field in model.model_fields.items():
        assert bool(metavar(field)) != (field.annotation is bool), name
        if not field.is_required() and field.default:
            assert model.parse(required | {name: as_typed(field, field.default)}) == model.parse(required)


@pytest.mark.parametrize(("flow", "model"), FLOWS, ids=lambda value: value.__name__)
def test_prefects_form_has_the_order_of_the_help(flow, model):
    form = parameter_schema(flow.fn).definitions[model.__name__]["properties"]
    in_form = [flag(name) for name in sorted(form, key=lambda name: form[name]["position"])]
    assert in_form == [
        name for name in flags_in_help(flow.name) if name not in ("--out", "--header", "--notify", "--config")
    ]


def test_the_reference_page_has_the_order_of_the_help():
    page = (ROOT / "docs/settings.md").read_text().partition("## monitor")[0]
    assert re.findall(r"^\| `(--[\w-]+)", page, re.M) == flags_in_help("crawl")
