"""What the frontier hands to a fetcher."""

from typing import NamedTuple


class Ticket(NamedTuple):
    """A URL to fetch, with its path."""

    url: str
    host: str
    depth: int
    parent_url: str | None
    place: int
    hops: int
    via: str
    listing: bool
