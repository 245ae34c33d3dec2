"""Calls a user's function, and turns whatever comes of it into rows of `records`."""

import traceback
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from linklake.scraping.loading import load
from linklake.scraping.page import Page
from linklake.settings.extractors import Extractor
from linklake.workers.limits import NoteFailed, ParseLimits, Unreadable

MAX_BYTES = 50_000_000  # of one page's results
MAX_ERROR = 10_000  # characters
PACKAGE = Path(__file__).parents[1]


def records_of(page: Page, extractor: Extractor, seconds: float, limits: ParseLimits) -> list[dict[str, Any]]:
    """A failure costs all of this extractor's results for the page, and nothing else."""
    function, row = load(extractor), {"url": page.url, "extractor": extractor.name, "position": 0}
    own = replace(page, headers=dict(page.headers))  # with a soup of its own, which it may change
    try:
        results = limits.call(seconds, partial(_as_json, partial(function, own)))
    except Unreadable as problem:
        return [row | {"error": str(problem)}]
    except NoteFailed:
        raise
    except BaseException as error:  # noqa: BLE001 - also sys.exit(), and the limit on time
        message = f"{type(error).__name__}: {error}".removesuffix(": ")
        return [row | {"error": _storable(message), "traceback": _storable(_traceback(error))}]
    return [row | {"position": position, "data": data} for position, data in enumerate(results)]


def _as_json(call: "partial[object]") -> list[str]:
    result, found, size = call(), [], 0
    is_several = isinstance(result, Iterable) and not isinstance(result, Mapping | str | bytes)
    for item in result if is_several and isinstance(result, Iterable) else [result]:
        if item is None:
            continue
        if not isinstance(item, Mapping):
            raise TypeError(f"an extractor gives a dict, several, or None, and not {type(item).__name__}")
        found.append(to_json(dict(item), inf_nan_mode="null", fallback=_plain).decode())
        if (size := size + len(found[-1])) > MAX_BYTES:
            raise ValueError(f"the results for one page pass the limit of {MAX_BYTES // 10**6} MB")
    return found


def _plain(value: Any) -> object:
    """For what JSON has no type for. numpy's values know their plain form."""
    if type(value).__module__.startswith("numpy"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be stored as JSON; give text, such as tag.get_text()")


def _traceback(error: BaseException) -> str:
    """Without linklake's own frames."""
    described = traceback.TracebackException.from_exception(error)
    described.stack[:] = [frame for frame in described.stack if not Path(frame.filename).is_relative_to(PACKAGE)]
    return "".join(described.format()).rstrip()


def _storable(text: str) -> str:
    return text[:MAX_ERROR].encode(errors="replace").decode()
