"""Seeds as people give them: URLs, bare domains, and files of either."""

import base64
import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote_to_bytes

from ada_url import URL

from linklake.errors import UsageError
from linklake.inputs.lists import SCHEME, read_list, require_url, with_scheme
from linklake.urls.normalize import host_of

Seed = str | os.PathLike[str]


def read_seeds(seeds: Iterable[Seed], logins: dict[str, str], keep_session_ids: bool = False) -> list[str]:
    """The distinct URLs, in order. A password in one moves to `logins`, as an Authorization value by host."""
    urls: dict[str, None] = {}
    for seed in seeds:
        for where, text in read_list(Path(seed)) if is_file(seed) else [("The seed", str(seed).strip())]:
            urls[url := require_url(where, text, keep_session_ids)] = None
            if "@" in text and (typed := URL(with_scheme(text))).username:
                login = unquote_to_bytes(f"{typed.username}:{typed.password}")
                logins[host_of(url)] = "Basic " + base64.b64encode(login).decode()
    if not urls:
        raise UsageError("There is no seed. Give a URL, a domain, or a file with one on each line.")
    return list(urls)


def is_file(seed: Seed) -> bool:
    return not isinstance(seed, str) or (seed.lower().endswith((".txt", ".csv", ".tsv")) and not SCHEME.match(seed))
