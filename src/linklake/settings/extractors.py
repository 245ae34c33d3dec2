"""A user's function, in a form that can travel to a worker on any machine."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer, PlainValidator, WithJsonSchema

from linklake.settings.values import OneOrMany

NAMED = re.compile(r"(?P<place>.+\.py|\w+(\.\w+)*):(?P<function>\w+(\.\w+)*)")


@dataclass(frozen=True)
class Extractor:
    """`written` is FILE.py:FUNCTION or MODULE:FUNCTION. A file's source comes along, and so does a pickled function."""

    written: str
    source: bytes | None = field(default=None, repr=False)
    pickled: bytes | None = field(default=None, repr=False)
    import_path: tuple[str, ...] = field(default=(), repr=False)

    @property
    def name(self) -> str:
        """Without the file's folder, so that it is the same wherever the command is run."""
        return Path(self.written).name


def _extractor(value: object) -> Extractor:
    if isinstance(value, Extractor):
        return value
    import_path = tuple(map(os.path.abspath, [".", *sys.path]))
    if callable(value):
        named = getattr(value, "func", value)  # of a partial
        written = f"{named.__module__}:{getattr(named, '__name__', type(named).__name__)}"
        return Extractor(written, pickled=_pickled(value, named.__module__), import_path=import_path)
    if not (match := NAMED.fullmatch(str(value).strip())):
        raise ValueError("write it as FILE.py:FUNCTION or MODULE:FUNCTION, such as shop.py:price")
    if not match["place"].endswith(".py"):
        return Extractor(match[0], import_path=import_path)
    path = Path(match["place"]).expanduser().absolute()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot read {path} ({error.strerror}); check the path") from None
    return Extractor(f"{path}:{match['function']}", source, import_path=(str(path.parent), *import_path))


def _pickled(function: Callable[..., object], module_name: str) -> bytes:
    """With its code, since a worker cannot import a notebook. If its globals cannot be pickled, by its name."""
    import cloudpickle

    if module := sys.modules.get(module_name):
        cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(function))
        except Exception:  # noqa: BLE001 - an object's own pickling may raise anything
            pass
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:  # noqa: BLE001
        raise ValueError(f"cannot be sent to a worker ({error}); put it in a file, as in shop.py:price") from None


def _distinct(extractors: list[Extractor]) -> list[Extractor]:
    distinct = list(dict.fromkeys(extractors))
    names = [extractor.name for extractor in distinct]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"two are named {repeated}, so their records could not be told apart; rename one")
    return distinct


Written: Any = PlainSerializer(lambda extractor: extractor.written, return_type=str)
Extractors = Annotated[
    list[Annotated[Extractor, PlainValidator(_extractor), Written, WithJsonSchema({"type": "string"})]],
    AfterValidator(_distinct),
    OneOrMany,
]
