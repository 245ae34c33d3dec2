"""Prefect's form: its schema against its help, and what a run that it starts says."""

import html
import re
from pkgutil import resolve_name

import pytest
from markdown_it import MarkdownIt
from prefect import get_client
from prefect.exceptions import ParameterTypeError
from prefect.flow_engine import run_flow
from prefect.logging.loggers import flow_run_logger
from prefect.utilities.schema_tools.validation import validate

import linklake
from linklake.flows.crawl import crawl
from linklake.settings import MonitorSettings, Settings
from linklake.settings.advice import for_form
from support.interface import FLOWS

FORM = MonitorSettings.model_json_schema()["properties"]
REQUIRED = {"allow_list": __file__}
JSON_TYPES = {"string": str, "integer": int, "number": float, "array": lambda text: [text]}


def flow_named(name):
    return resolve_name(f"linklake.flows.{name}:{name}")


def examples(field):
    found = re.findall(r"such as (.*?)\.(?: |$)", field["description"])
    return [example.strip("`") for phrase in found for example in re.split(", | or ", phrase)]


def typed(field, text):
    """What the field's first tab submits."""
    return JSON_TYPES[field.get("anyOf", [field])[0]["type"]](text)


def submit(**settings):
    """Through the server's check, and then the flow's."""
    flow, parameters = flow_named("monitor"), {"settings": REQUIRED | settings}
    assert validate(parameters, flow.parameters.model_dump_for_openapi()) == []
    return flow.validate_parameters(parameters)["settings"]


@pytest.mark.parametrize(("name", "text"), [(name, text) for name in FORM for text in examples(FORM[name])])
def test_an_example_means_in_the_form_what_it_does_as_a_flag(name, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.py").touch()
    room = {"full_interval": text} if name in ("min_interval", "max_interval") else {}  # it must lie between them
    assert submit(**room | {name: typed(FORM[name], text)}) == MonitorSettings.parse(REQUIRED | room | {name: text})


@pytest.mark.parametrize("name", FLOWS)
def test_every_field_has_help_that_names_no_flag(name):
    schema = flow_named(name).parameters.model_dump_for_openapi()
    (model,) = schema["definitions"].values()
    assert not schema["properties"].pop("settings").get("default")
    for field in [*schema["properties"].values(), *model["properties"].values()]:
        assert "--" not in field["description"]
    for field in schema["properties"].values():
        assert [typed(field, text) for text in examples(field)]


def test_a_value_with_a_unit_opens_as_text_and_the_untouched_form_gives_the_defaults():
    for field in FORM.values():
        if field["value_name"] in ("DURATION", "SIZE"):
            assert examples(field)
            assert isinstance(field["default"], str | None)
    assert submit(**{name: field["default"] for name, field in FORM.items() if "default" in field}) == submit()


def test_numbers_and_tables_are_still_valid():
    settings = submit(max_time=14400, delay=0.5, max_size=1000, select={"price": "b"}, languages=["de"])
    assert (settings.max_time, settings.delay, settings.max_size) == (14400, 0.5, 1000)
    assert submit(**settings.model_dump(mode="json")) == settings
    assert submit(max_size="4.1 Mb", max_time="None").max_size == 4_100_000


@pytest.mark.parametrize(
    ("bad", "fix"),
    [
        ({"delay": "2 hours"}, "such as 0.5s, 90s"),
        ({"delay": "none"}, "such as 0.5s, 90s"),
        ({"max_size": "1h"}, "such as 500kB"),
        ({"delay": -1}, "minimum of 0"),
        ({"max_pages": 0}, "minimum of 1"),
        ({"rate": 0}, "minimum of 0"),
        ({"exclude": ["/a/", "*.pdf"]}, "such as [.]pdf$"),
    ],
    ids=str,
)
def test_the_form_names_the_fix_for_a_bad_value(bad, fix):
    (error,) = validate({"seeds": [], "settings": bad}, crawl.parameters.model_dump_for_openapi())
    assert fix in error.message


@pytest.mark.parametrize("name", FLOWS)
def test_help_loses_nothing_when_it_is_read_as_markdown(name):
    schema = flow_named(name).parameters.model_dump_for_openapi()
    (model,) = schema["definitions"].values()
    for field in [*schema["properties"].values(), *model["properties"].values()]:
        shown = re.sub("<.*?>", "", MarkdownIt().renderInline(text := field.get("description", "")))
        assert html.unescape(shown) == text.replace("`", "")


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"exclude": "*.pdf"}, "Exclude"),
        ({"select": "price"}, "Select"),
        ({"retries": 99}, "Retries"),
        ({"block_list": "no.txt"}, "Block List"),
        ({"per_host": 2}, "Per Host, Delay"),
    ],
    ids=str,
)
def test_a_run_with_a_bad_setting_says_what_the_command_line_does(settings, field):
    with pytest.raises(linklake.UsageError) as as_flag:
        Settings.parse(settings)
    with pytest.raises(ParameterTypeError) as in_form:
        crawl.validate_parameters({"seeds": [], "settings": settings})
    assert str(in_form.value) == f"{as_flag.value} (In the form: {field}.)"


def test_a_missing_secret_block_is_told_from_one_with_the_wrong_keys(web, lake):
    from prefect.blocks.system import Secret

    Secret(value={"heading": "X-Key: hidden"}).save("wrong-keys", overwrite=True)
    for name, problem in {"not-saved": "has no Secret block named 'not-saved'", "wrong-keys": "holds any of"}.items():
        with pytest.raises(linklake.UsageError, match=f"{problem}.*In the form: Secret Block"):
            crawl([web.site().url], Settings(lake=lake.path, secret_block=name))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Pass --max-depth none, or --no-traps.",
            "Pass --max-depth none, or --no-traps. (In the form: Max Depth, Traps off.)",
        ),
        ("Run the same command.", "Run the same command or deployment."),
        ("https://example.com/a--scope", "https://example.com/a--scope"),
        ('Try: linklake sql "from pages" --lake x', 'Try: linklake sql "from pages" --lake x'),
    ],
)
def test_advice_names_the_fields(message, expected):
    assert for_form(message) == for_form(for_form(message)) == expected


def test_a_failure_is_logged_as_advice_without_a_traceback(web, lake, caplog, fork_workers):
    site = web.site().tree(30)
    lake.crawl(site, delay=0.2, max_time=1)
    with get_client(sync_client=True) as client:
        run = client.create_flow_run(crawl, parameters={"seeds": [site.url], "settings": {"exclude": ["*.pdf"]}})
    with pytest.raises(ParameterTypeError):
        run_flow(crawl, run, error_logger=flow_run_logger(run))  # as under a worker
    with pytest.raises(linklake.UsageError, match=rf"other seeds \(it has {site.url}\).*In the form: Restart"):
        crawl([site / "1"], Settings(lake=lake.path))
    logged = [record for record in caplog.records if record.name == "prefect.flow_runs"]
    assert [record.msg for record in logged if record.exc_info] == []
    assert all(any(part in record.getMessage() for record in logged) for part in ("'*.pdf'", "In the form: Restart"))
