"""Flags and config files, from the settings model."""

import argparse
import tomllib
import typing
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from linklake.errors import UsageError
from linklake.inputs.lists import read_text
from linklake.settings import Settings, flag
from linklake.settings.groups import NETWORK, RUNNING, Group, as_typed, grouped, value_name

# Flags that are not settings. A header and a recipient may be secrets, and Prefect stores the settings of every run.
OTHER_FLAGS: dict[Group, dict[str, dict[str, Any]]] = {
    NETWORK: {
        "--header": {
            "action": "append",
            "metavar": "'NAME: VALUE'",
            "help": "Send it to the seeds' own hosts; never stored. Or lines of $LINKLAKE_HEADERS. Repeatable.",
        }
    },
    RUNNING: {
        "--notify": {
            "action": "append",
            "metavar": "URL",
            "help": "Tell this Apprise URL of changes, lost sites and failures; never stored. "
            "Or lines of $LINKLAKE_NOTIFY. Repeatable.",
        },
        "--config": {"type": Path, "metavar": "FILE", "help": "Settings from a TOML file. Flags override it."},
    },
}
VALUES_HELP = """values:
  DURATION  seconds, or with a unit: 0.5, 90s, 10m, 2h, 7d
  SIZE      bytes, or with a unit: 500kB, 10MB, 1MiB
  REGEX     a Python regular expression, which may match anywhere in the URL
  none      in place of a limit's value, removes it: --max-depth none"""


def add_seeds(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "seeds",
        nargs="*",
        metavar="SEED",
        help="A URL, a bare domain, or a list: text, CSV or a spreadsheet. With -, the list is standard input.",
    )


def add_judge_all(parser: argparse.ArgumentParser) -> None:
    text = f"{Settings.model_fields['judge_all'].description} Default: as the crawl had it."
    parser.add_argument("--judge-all", action=argparse.BooleanOptionalAction, help=text)


def add_save_baseline(parser: argparse.ArgumentParser) -> None:
    text = "Write today's findings to this file, for --baseline, and fail on none of them."
    parser.add_argument("--save-baseline", type=Path, metavar="FILE", help=text)


def without_old_baseline(chosen: dict[str, Any], new_baseline: Path | None) -> dict[str, Any]:
    """A new baseline has the old one's findings too. And a config file may name one that is yet to be written."""
    return chosen | {"baseline": None} if new_baseline else chosen


def add_setting(parser: argparse.ArgumentParser, name: str) -> None:
    """For a command that does not crawl."""
    field = Settings.model_fields[name]
    parser.add_argument(flag(name), help=describe(field), **_options(field))


def add_settings(
    parser: argparse.ArgumentParser,
    model: type[Settings] = Settings,
    defaults: Mapping[str, object] = {},
    without: Collection[str] = (),
    helps: Mapping[str, str] = {},
) -> None:
    """`defaults` and `helps` are the command's own, and `without` the settings that it fixes."""
    parser.set_defaults(model=model, defaults=defaults)
    parser.epilog = f"{VALUES_HELP}\n\n{parser.epilog}"
    for group, fields in grouped(model).items():
        if all(name in without for name in fields):
            continue
        section = parser.add_argument_group(group.title, group.value)
        for name, field in fields.items():
            if name not in without:
                text = helps.get(name) or _help(field, defaults.get(name, field.default))
                section.add_argument(flag(name), help=text.replace("%", "%%"), **_options(field))
        for name, options in OTHER_FLAGS.get(group, {}).items():
            if name.removeprefix("--") not in without:
                section.add_argument(name, **options)


def metavar(field: FieldInfo) -> str:
    """The name of a flag's value, or its choices. A switch has neither."""
    is_choice = typing.get_origin(field.annotation) is typing.Literal
    return "|".join(typing.get_args(field.annotation)) if is_choice else value_name(field)


def describe(field: FieldInfo) -> str:
    return f"{field.description}{' Repeatable.' if _is_repeatable(field) else ''}"


def _is_repeatable(field: FieldInfo) -> bool:
    return typing.get_origin(field.annotation) in (list, dict)


def _options(field: FieldInfo) -> dict[str, Any]:
    if field.annotation is bool:
        return {"action": argparse.BooleanOptionalAction}
    return {"action": "append" if _is_repeatable(field) else "store", "metavar": metavar(field)}


def _help(field: FieldInfo, default: object) -> str:
    if field.is_required():
        return f"{describe(field)} Required."
    shown = as_typed(field, default)
    is_obvious = shown == "off" or (shown == "none" and value_name(field) not in ("N", "DURATION"))
    return describe(field) if is_obvious or "Default:" in describe(field) else f"{describe(field)} Default: {shown}."


def chosen_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    names = [*arguments.model.model_fields, "header", "notify"]
    flags = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    return dict(arguments.defaults) | (read_config(arguments.config) if arguments.config else {}) | flags


def read_config(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads("\n".join(read_text(path).replace("\xa0", " ").splitlines()))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f'{path} is not valid TOML: {error}. Write lines such as max_time = "10m".') from None
    return {name.replace("-", "_"): value for name, value in values.items()}
