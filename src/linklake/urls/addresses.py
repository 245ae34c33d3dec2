"""Which addresses lie outside the public internet."""

import socket
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from itertools import compress

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, translated, compatible and NAT64.
EMBEDDING = [IPv6Network(net) for net in ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")]
GLOBAL_UNICAST = IPv6Network("2000::/3")


class PrivateAddress(Exception):
    """A request was about to go to a private address."""


def is_private(host: str) -> bool:
    """Whether a host is, as written, a private, loopback, link-local, multicast or reserved address."""
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")  # RFC 6761, 6.3
    if isinstance(address, IPv6Address):
        if any(address in network for network in EMBEDDING):
            address = IPv4Address(address.packed[-4:])
        elif address.sixtofour:
            address = address.sixtofour
        elif address not in GLOBAL_UNICAST:
            return True
    return not address.is_global or address.is_multicast


def private_names(hosts: Collection[str]) -> set[str]:
    """The hosts that resolve to private addresses alone."""
    with ThreadPoolExecutor(64) as pool:
        return set(compress(hosts, pool.map(_resolves_to_private, hosts)))


def _resolves_to_private(host: str) -> bool:
    try:
        return all(is_private(str(found[4][0])) for found in socket.getaddrinfo(host.strip("[]"), None))
    except (OSError, UnicodeError):
        return False
