"""Flags and config files, from the settings model."""

import argparse
import tomllib
import typing
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from linklake.errors import UsageError
from linklake.inputs.lists import read_text
from linklake.settings import Settings, flag

HEADER_HELP = "'Name: value' to send to the seeds' own hosts; never stored. Or lines of $LINKLAKE_HEADERS."


def add_seeds(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seeds", nargs="+", metavar="SEED", help="A URL, a bare domain, or a .txt, .csv or .tsv file.")


def add_settings(
    parser: argparse.ArgumentParser,
    model: type[Settings] = Settings,
    defaults: Mapping[str, object] = {},
    without: Collection[str] = (),
) -> None:
    """`defaults` are the command's own, and `without` the settings that it fixes."""
    parser.add_argument("--config", type=Path, metavar="FILE.toml", help="Settings from a file. A flag beats it.")
    parser.set_defaults(model=model, defaults=defaults)
    for name, field in model.model_fields.items():
        if name == "lake" or name in without:
            continue
        usual = None if field.is_required() else field.default
        default, origin = defaults.get(name, usual), typing.get_origin(field.annotation)
        options: dict[str, Any] = {"help": f"{field.description} {describe_default(default)}".replace("%", "%%")}
        if field.annotation is bool:
            options["action"] = argparse.BooleanOptionalAction
        elif origin is typing.Literal:
            options["metavar"] = "|".join(typing.get_args(field.annotation))
        else:
            options |= {"action": "append" if origin in (list, dict) else "store", "metavar": "X"}
        parser.add_argument(flag(name), **options)
    parser.add_argument("--header", action="append", metavar="X", help=HEADER_HELP)


def describe_default(value: object) -> str:
    if (not value and value != 0) or value is False:
        return ""
    return f"Default: {'on' if value is True else f'{value:.10g}' if isinstance(value, float) else value}."


def chosen_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    names = [*arguments.model.model_fields, "header"]
    flags = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    return dict(arguments.defaults) | (read_config(arguments.config) if arguments.config else {}) | flags


def read_config(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads("\n".join(read_text(path).replace("\xa0", " ").splitlines()))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f'{path} is not valid TOML: {error}. Write lines such as max_time = "10m".') from None
    return {name.replace("-", "_"): value for name, value in values.items()}
