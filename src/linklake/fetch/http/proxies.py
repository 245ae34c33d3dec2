"""Which proxy a URL goes through: the one that the user named, or else the environment's, as in requests."""

from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from linklake.credentials import Credentials, parse_proxy
from linklake.urls.normalize import host_of


class Proxies:
    """Not a dataclass, since a proxy's URL may hold a password."""

    def __init__(self, credentials: Credentials) -> None:
        variables = {} if credentials.proxy else credentials.proxy_variables or {}
        self.by_scheme = dict.fromkeys(("http", "https"), credentials.proxy) if credentials.proxy else {}
        for scheme in ("http", "https"):
            name = scheme if scheme in variables else "all"
            if name in variables and variables.get("no") != "*":
                self.by_scheme[scheme] = parse_proxy(variables[name], f"${name.upper()}_PROXY")
        # requests' own test reads and writes the environment of its process, which under Dask is not the flow's.
        self.exempt_names = {entry.strip().lstrip(".").lower() for entry in variables.get("no", "").split(",")} - {""}
        self.exempt_networks: list[IPv4Network | IPv6Network] = []
        for entry in self.exempt_names:
            with suppress(ValueError):
                self.exempt_networks.append(ip_network(entry.strip("[]"), strict=False))

    def for_url(self, url: str) -> str | None:
        proxy = self.by_scheme.get(url.partition(":")[0])
        return None if not proxy or self._is_exempt(url) else proxy

    def is_direct(self, host: str) -> bool:
        """Whether no proxy serves this host, so that its name is ours to look up."""
        return not (self.for_url(f"http://{host}/") or self.for_url(f"https://{host}/"))

    def _is_exempt(self, url: str) -> bool:
        """NO_PROXY holds names, which cover their subdomains and may have a port, addresses and networks."""
        if not self.exempt_names:
            return False
        host = host_of(url)
        with suppress(ValueError):
            address = ip_address(host.strip("[]"))
            if any(address in network for network in self.exempt_networks):
                return True
        for name in (host, url.split("/", 3)[2]):
            while name:
                if name in self.exempt_names:
                    return True
                name = name.partition(".")[2]
        return False
