"""The JSON schema that Prefect builds its form from, and checks a deployment's parameters against.

The form shows a tab for each branch of an `anyOf`, and opens the first one that has the value's type. A number box
drops typed letters silently, so a value with a unit has a text tab first, and its default is text.

The form shows the validator's own message. For a failed `anyOf` that is "not valid under any of the given schemas",
so its branches hold only types, and every other condition stands beside it. Prefect's first UI does not check those
itself, and leaves it to the server when the form is submitted.
"""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

from linklake.settings.groups import as_typed, grouped, value_name
from linklake.settings.values import NUMBER, SIZE_UNITS, TIME_UNITS

Schema = dict[str, Any]
FLAG = re.compile(r"(?<![^\s(`])--([a-z]+(?:-[a-z]+)*)")
MARKUP = re.compile(r"`[^`]*`|[^\s`]*[\\*][^\s`]*?(?=[.,]?(?:\s|$))")  # code, or a word with \ or *
BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")

# By the name of the value: its units, what a bare number counts, and examples.
MEASURES = {
    "DURATION": (TIME_UNITS, "seconds", "0.5s, 90s, 10m, 2h or 7d"),
    "SIZE": (SIZE_UNITS, "bytes", "500kB or 10MB"),
}
EXAMPLES = {
    "REGEX": r"Give one for each item, such as \.pdf$ or /blog/.",
    "FILE.py:FUNCTION": "Give one for each item, such as shop.py:price.",
    "SQL": "For example: select url from pages where status >= 500",
    "NAME=CSS": "Give a name and a selector for each item, such as price=span.price.",
}
LIST = {"type": "array", "items": {"type": "string"}, "title": "list"}
TEXT = {"type": "string", "title": "text"}

Seeds = Annotated[
    list[str],
    Field(
        description="Where to start: a URL, a bare domain or a file of them for each item, such as "
        "https://example.com/, example.com or data/seeds.txt. A password in one is removed when the run starts. "
        "For a schedule, put it under `login` in a Secret block, and name that in Secret Block."
    ),
]
Domains = Annotated[
    list[str], Field(description="A domain, a URL or a file of them for each item, such as data/domains.txt.")
]
CrawlNumber = Annotated[int | None, Field(description="The crawl to read, such as 3. Default: the latest.")]
Suffix = Annotated[str, Field(description="Look for domains under this suffix, such as rw or co.uk.")]
DomainsFile = Annotated[Path, Field(description="The JSON file that the domains are added to, such as sites.json.")]
PagesToSave = Annotated[int, Field(description="How many HTML pages to save, such as 100.")]
PagesFolder = Annotated[Path, Field(description="The folder for the numbered pages, such as data/pages.")]
ListsFolder = Annotated[Path, Field(description="The folder for done.txt and todo.txt, such as data/urls.")]
# The parameter's own default would fill the form with numbers. Without it, each field shows its default as text.
FIELD_DEFAULTS = Field(json_schema_extra={"default": {}})


def label(name: str) -> str:
    """What the form calls a setting, given its name or its flag without the leading dashes."""
    return re.sub("[-_]", " ", name).title()


def lay_out(schema: Schema, model: type[BaseModel]) -> None:
    """The form sorts by `position`, since Prefect's database may not keep the order of a JSON object's keys."""
    fields = [member for members in grouped(model).values() for member in members.items()]
    schema["properties"] = {
        name: _described(_bounds_outside(_widened(schema["properties"][name], field)), field) | {"position": position}
        for position, (name, field) in enumerate(fields)
        if name in schema["properties"]
    }


def _widened(schema: Schema, field: FieldInfo) -> Schema:
    """Accept what the command line does, besides the numbers and tables that programs pass."""
    labels: Schema = {key: schema[key] for key in ("title", "default", "group", "value_name") if key in schema}
    first, *others = schema.get("anyOf") or [
        {key: value for key, value in schema.items() if key not in (*labels, "description")}
    ]
    kind = value_name(field)
    if kind in MEASURES:
        units, counted, examples = MEASURES[kind]
        text = {"type": "string", "title": "with a unit"}
        labels |= _expecting({"pattern": _pattern(units, or_none=bool(others))}, f"A value such as {examples}")
        default = None if field.default is None else as_typed(field, field.default)
        return labels | {"anyOf": [text, first | {"title": counted}, *others], "default": default}
    if kind == "REGEX":  # the message would double a backslash
        fix = "A regular expression, such as [.]pdf$ in place of *.pdf"
        return schema | {"items": schema["items"] | _expecting({"format": "regex"}, fix)}
    if kind == "NAME=CSS":
        return labels | {"anyOf": [LIST, TEXT, first | {"title": "JSON table"}], "default": []}
    return labels | {"anyOf": [LIST, TEXT]} if kind == "CODES" else schema


def _expecting(condition: Schema, fix: str) -> Schema:
    """A value that fails the condition gets the message "FIX was expected". No other keyword shows a text of ours."""
    return {"if": condition, "else": {"const": fix}}


def _bounds_outside(schema: Schema) -> Schema:
    """A bound applies to numbers alone, so it means the same there."""
    if not (branches := schema.get("anyOf")):
        return schema
    bounds = {key: branch[key] for branch in branches for key in BOUNDS if key in branch}
    types = [{key: value for key, value in branch.items() if key not in BOUNDS} for branch in branches]
    return schema | bounds | {"anyOf": types}


def _described(schema: Schema, field: FieldInfo) -> Schema:
    kind = value_name(field)
    example = f"Write it with a unit, such as {MEASURES[kind][2]}." if kind in MEASURES else EXAMPLES.get(kind, "")
    description = FLAG.sub(lambda flag: label(flag[1]), field.description or "")
    return schema | {"description": MARKUP.sub(_as_code, f"{description} {example}".strip())}


def _as_code(match: re.Match[str]) -> str:
    """Prefect's first UI reads help as Markdown, and its second shows it as it is. Code is right in both."""
    return f"`{match[0].strip('`')}`"


def _pattern(units: dict[str, int], or_none: bool) -> str:
    """JSON Schema's regular expressions have no flag that ignores case."""

    def any_case(word: str) -> str:
        return "".join(f"[{letter}{letter.upper()}]" for letter in word)

    amount = rf"{NUMBER}\s*({'|'.join(map(any_case, units))})?"
    return rf"^\s*({amount}|{any_case('none')})\s*$" if or_none else rf"^\s*{amount}\s*$"
