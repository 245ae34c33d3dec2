"""Where a lake is: a folder, or a URL such as s3://BUCKET/PREFIX."""

import os
import re
from pathlib import Path

from linklake.errors import UsageError

Location = Path | str  # a string is a URL
URL = re.compile(r"([a-z][a-z0-9+.-]+):/+(.*)", re.I | re.S)  # a Path makes one slash of the two
BUCKET = re.compile(r"[a-z0-9][\w.-]{1,253}[a-z0-9]", re.I | re.A)


def read_location(given: str | os.PathLike[str]) -> Location:
    if match := URL.fullmatch(os.fspath(given)):
        return f"{match[1].lower()}://{match[2].rstrip('/')}"
    path = Path(given)
    return path.absolute() if URL.fullmatch(str(path)) else path  # a Path drops the ./ that marked it as a folder


def split_url(url: str) -> tuple[str, str]:
    """The bucket and the prefix."""
    scheme, _, rest = url.partition("://")
    bucket, _, prefix = rest.partition("/")
    if scheme != "s3":
        raise UsageError(f"A lake cannot be at a {scheme}:// address. Give --lake a folder, or s3://BUCKET/PREFIX.")
    if "@" in bucket or ":" in bucket:  # not shown, since it may hold a secret
        raise UsageError(
            "--lake takes s3://BUCKET/PREFIX, without a login or a port. "
            "Set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL instead."
        )
    if not BUCKET.fullmatch(bucket):
        raise UsageError(f"{bucket!r} is no bucket's name. Give --lake as s3://BUCKET/PREFIX.")
    if prefix and ({"", ".", ".."} & set(prefix.split("/")) or not prefix.isprintable()):
        raise UsageError(f"{prefix!r} is no prefix for a lake. Give plain names with one slash between them.")
    return bucket, prefix


def require_local(path: Path) -> None:
    """For a file or folder of results, which would else end up in a folder named after the scheme."""
    if isinstance(url := read_location(path), str):
        raise UsageError(f"Only --lake can be in a bucket. Give a path on this machine in place of {url}.")
