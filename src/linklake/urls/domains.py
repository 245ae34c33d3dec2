"""Registered domains, by the copy of the Public Suffix List that tldextract ships."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from linklake.errors import UsageError
from linklake.urls.normalize import host_of, normalize

if TYPE_CHECKING:
    from tldextract import TLDExtract

UNLISTED = "not-in-the-list"  # a label that no rule names; x.se and x.bg are suffixes


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    # No URLs, so no download. With the private section, each site on github.io is a domain.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=20_000)
def split_host(host: str) -> tuple[str, str | None]:
    """A host's registered domain (the host itself if it has none) and its public suffix."""
    *front, last = host.split(".")
    if not front or last.isdigit() or host[0] == "[":
        return host, None
    parts = _suffix_list()(host)
    if not parts.suffix:
        return f"{front[-1]}.{last}", last  # the list's default rule: any last label is a suffix
    return parts.top_domain_under_public_suffix or host, parts.suffix


def domain_of(host: str) -> str:
    return split_host(host)[0]


def read_suffix(text: str) -> str:
    """A public suffix as typed, in the form that hosts have."""
    name = text.strip().strip("*.")
    url = normalize(f"http://{UNLISTED}.{name}/") if re.fullmatch(r"[^\s/:@?#\\]+", name) else None
    host = host_of(url) if url else ""
    # Under a rule such as *.ck, the made-up name is a suffix itself.
    if not (suffix := host.partition(".")[2]) or split_host(host)[1] not in (suffix, host):
        raise UsageError(f"{text!r} is no public suffix. Give one such as rw or gov.rw.")
    return suffix


def is_under(host: str, suffix: str) -> bool:
    """Whether the host belongs to a registered domain under the suffix. A suffix itself, as co.rw, does not."""
    return host.endswith(f".{suffix}") and split_host(host)[0] != split_host(host)[1]
