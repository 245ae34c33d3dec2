"""Imports a user's function, in whichever process needs it."""

import pickle
import sys
from collections.abc import Callable
from functools import lru_cache, reduce
from importlib import import_module
from importlib.util import decode_source
from linecache import cache as source_lines
from pathlib import Path
from types import ModuleType

from linklake.errors import UsageError
from linklake.settings.extractors import Extractor
from linklake.workers.imports import show_modules


@lru_cache(maxsize=32)
def load(extractor: Extractor) -> Callable[..., object]:
    show_modules()
    sys.path += [folder for folder in extractor.import_path if folder not in sys.path]
    try:
        function = _find(extractor)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's module may raise anything
        raise UsageError(f"--extractor {extractor.name} cannot be imported: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise UsageError(f"--extractor {extractor.name} is no function. Name one that takes a linklake.Page.")
    return function


def _find(extractor: Extractor) -> object:
    if extractor.pickled:
        return pickle.loads(extractor.pickled)
    place, _, name = extractor.written.rpartition(":")
    module = import_module(place) if extractor.source is None else _run_source(place, extractor.source)
    return reduce(getattr, name.split("."), module)


@lru_cache(maxsize=32)  # two functions of one file share its globals
def _run_source(path: str, source: bytes) -> ModuleType:
    """The file itself may not be on this machine, so a traceback gets its lines from here too."""
    module = ModuleType(f"extractor_{Path(path).stem}")
    module.__file__, sys.modules[module.__name__] = path, module
    source_lines[path] = len(source), None, decode_source(source).splitlines(keepends=True), path
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module
