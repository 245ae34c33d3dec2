"""Carries a call, or its result, to a machine that lacks the writer's cache, with the files that it needs."""

import io
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from linklake.lake.bucket.paths import new_cache
from linklake.lake.storage import atomic


class Parcel(NamedTuple):
    """Paths are relative to the cache, so that they mean the same in the one that it is unpacked in."""

    value: bytes
    files: list[tuple[str, int, bytes]]  # path, size and compressed content, in the order in which they are to appear

    @classmethod
    def pack(cls, cache: Path, value: object, files: Iterable[Path] = (), with_named: bool = False) -> "Parcel":
        """`with_named` adds the files that the value names."""
        named: list[Path] = []

        class Pickler(pickle.Pickler):
            def persistent_id(self, part: object) -> str | None:
                if not (isinstance(part, Path) and part.is_relative_to(cache)):
                    return None
                named.append(part)
                return str(part.relative_to(cache))

        Pickler(buffer := io.BytesIO()).dump(value)
        paths = [*files, *filter(Path.is_file, named if with_named else ())]
        contents = ((str(path.relative_to(cache)), path.read_bytes()) for path in paths)
        return cls(buffer.getvalue(), [(name, len(data), pa.compress(data, "zstd", True)) for name, data in contents])

    def unpack(self, cache: Path) -> Any:
        """Write the files, and return the value."""

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, name: str) -> Path:
                (cache / name).parent.mkdir(parents=True, exist_ok=True)
                return cache / name

        for name, size, data in self.files:
            (cache / name).parent.mkdir(parents=True, exist_ok=True)
            with atomic(cache / name) as temporary:
                temporary.write_bytes(pa.decompress(data, size, "zstd"))
        return Unpickler(io.BytesIO(self.value)).load()


@contextmanager
def scratch_cache(parent: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder, new_cache().name)
