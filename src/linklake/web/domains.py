"""Registered domains, by the copy of the Public Suffix List that tldextract ships."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract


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
