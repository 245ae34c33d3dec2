"""A file's bytes as a short text. Each host's robots.txt stays in memory, and is stored as JSON."""

import zlib
from base64 import b64decode, b64encode


def pack(body: bytes) -> str:
    return b64encode(zlib.compress(body, 3)).decode()


def unpack(packed: str) -> bytes:
    return zlib.decompress(b64decode(packed))
