"""For linklake's own processes: leave out work that Python and pyarrow would do for nothing."""

import gc
import sys


class ModuleHider:
    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self.names:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def hide_modules(*libraries: str) -> None:
    """pyarrow loads numpy and pandas if it finds them, at half a second and 60 MB."""
    sys.meta_path.insert(0, ModuleHider(libraries))
    gc.set_threshold(100_000)  # at the usual 700, collecting is a quarter of the time that importing Prefect takes


def show_modules(*libraries: str) -> None:
    """Those that --content needs, or all, for a user's code."""
    for finder in sys.meta_path:
        if isinstance(finder, ModuleHider):
            finder.names = tuple(name for name in finder.names if libraries and name not in libraries)
