"""Reading the rules for technologies: the bundled ones, and those of --technologies."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

from linklake.errors import UsageError
from linklake.fingerprints.places import PLACES
from linklake.fingerprints.signs import Rules

BUNDLED = Path(__file__).with_suffix(".toml")
KEYS = ("category", "implies", *PLACES)


def read_rules(extra: Path | None) -> Rules:
    try:
        status = extra.stat() if extra else None
    except OSError as error:
        raise _refusal(extra, f"cannot read it: {error.strerror}") from None
    return _read_rules(extra, status and (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=8)
def _read_rules(extra: Path | None, edition: object) -> Rules:
    """The edition makes a notebook or a worker read a file again once it is edited."""
    rules = Rules()
    for file in filter(None, (BUNDLED, extra)):
        entries = _entries(file)
        known = {*rules.categories, *entries}
        for name, entry in entries.items():
            try:
                _add(rules, name, entry, known)
            except ValueError as error:
                raise _refusal(file, f"entry {name!r}: {error}") from None
    return rules


def _entries(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise _refusal(file, f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise _refusal(file, "it is not UTF-8 text") from None
    except tomllib.TOMLDecodeError as error:
        raise _refusal(file, f"it is not valid TOML: {error}. Put patterns in 'single quotes'") from None


def _add(rules: Rules, name: str, entry: object, known: set[str]) -> None:
    if not isinstance(entry, dict) or not name.strip():
        raise ValueError('keys belong under a technology\'s name, such as ["My Shop"]')
    for key, value in entry.items():
        if key not in KEYS:
            hint = 'Put a name with a dot in "quotes"' if isinstance(value, dict) else f"Use {', '.join(KEYS)}"
            raise ValueError(f"unknown key {key!r}. {hint}")
    category = entry.get("category", rules.categories.get(name))
    if not isinstance(category, str) or not category:
        raise ValueError('a new technology needs a category, such as category = "shop"')
    rules.categories[name] = category
    for implied in _texts(entry, "implies"):
        if implied not in known:
            raise ValueError(f"it implies {implied!r}, which has no entry")
        rules.implies.setdefault(name, []).append(implied)
    for place in PLACES:
        for pattern in _texts(entry, place):
            try:
                rules.add_sign(name, place, pattern)
            except (re.error, OverflowError) as error:
                raise ValueError(f"{place} {pattern!r} is a bad regular expression: {error}") from None


def _texts(entry: dict[str, Any], key: str) -> list[str]:
    value = entry.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and text for text in values):
        raise ValueError(f"{key} takes a text that is not empty, or a list of them")
    return values


def _refusal(file: Path | None, cause: str) -> UsageError:
    return UsageError(f"--technologies {file}: {cause}.")
