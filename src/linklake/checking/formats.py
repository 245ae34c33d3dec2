"""A check's result as text, as JSON, or as workflow commands of GitHub Actions."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from linklake.checking.places import Located

LOG_COMMAND = re.compile(r"(##\w*)\[")


class Result(NamedTuple):
    not_checked: list[str]
    findings: list[Located]
    skipped: dict[str, int]  # by flag
    fixed: list[str]  # entries of the baseline
    summary: list[str]


def as_text(result: Result) -> Iterator[str]:
    yield from map(_inert, result.not_checked)
    yield from (_inert(f"{each.file}:{each.line}: {each.rule}: {each.detail}") for each in result.findings)
    yield from map(_inert, result.summary)


def as_json(result: Result) -> Iterator[str]:
    fields = result._asdict() | {"findings": [finding._asdict() for finding in result.findings]}
    yield LOG_COMMAND.sub(r"\1\\u005b", json.dumps(fields, indent=2))


def as_github(result: Result) -> Iterator[str]:
    """The message repeats the place, which the job's log would not show."""
    yield from map(_inert, result.not_checked)
    for each in result.findings:
        place = "" if each.file == each.url and "://" in each.url else f"file={_property(each.file)},line={each.line},"
        message = _data(f"{each.file}:{each.line}: {each.rule}: {each.detail}")
        yield f"::{each.severity} {place}title={each.rule}::{message}"
    yield from map(_inert, result.summary)


FORMATS: dict[str, Callable[[Result], Iterator[str]]] = {"text": as_text, "json": as_json, "github": as_github}


def _inert(line: str) -> str:
    """A CI runner obeys a line that begins with ::, and ##[ or ##vso[ anywhere in one."""
    line = LOG_COMMAND.sub(r"\1%5B", line.replace("\n", "\\n"))
    return f"./{line}" if line.lstrip().startswith("::") else line


def _data(text: str) -> str:
    """As escapeData and escapeProperty in actions/toolkit."""
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
