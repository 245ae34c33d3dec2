"""What must never be stored or logged: extra headers, the proxy's password, passwords in seeds and --notify.

Prefect stores a flow's parameters, so these reach a flow beside them.
"""

import os
import re
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from urllib.request import getproxies_environment

from ada_url import URL

from linklake.errors import UsageError

HEADER = re.compile(r"\s*([!#$%&'*+.^_`|~0-9A-Za-z-]+)\s*:\s*([\t -~]*?)\s*")
REMOVED = "***"  # stands for a user and password


class Credentials:
    """Not a dataclass, so that neither a repr nor Prefect looks inside."""

    def __init__(
        self,
        header: str | Iterable[str] | Mapping[str, str] = (),
        proxy: str | None = None,
        notify: str | Iterable[str] = (),
    ) -> None:
        self.headers = _parse_headers(header)
        self.proxy = parse_proxy(proxy, "--proxy") if proxy else None
        self.notify = [
            url for given in ([notify] if isinstance(notify, str) else notify) if (url := str(given).strip())
        ]
        self.logins: dict[str, str] = {}  # origin -> Authorization
        self.proxy_variables: dict[str, str] | None = None  # HTTP_PROXY as "http", and so on; None if not read

    @classmethod
    def from_environment(cls) -> "Credentials":
        headers, recipients = (
            os.environ.get(name, "").splitlines() for name in ("LINKLAKE_HEADERS", "LINKLAKE_NOTIFY")
        )
        found = cls(headers, os.environ.get("LINKLAKE_PROXY"), recipients)
        found.proxy_variables = getproxies_environment()
        return found

    @property
    def header_names(self) -> set[str]:
        """In lower case. Unlike their values, these may be stored."""
        return {name.lower() for name in self.headers} | ({"authorization"} if self.logins else set())

    def update(self, other: "Credentials") -> None:
        self.headers |= other.headers
        self.logins |= other.logins
        self.notify = list(dict.fromkeys(self.notify + other.notify))
        self.proxy = other.proxy or self.proxy
        if other.proxy_variables is not None:
            self.proxy_variables = other.proxy_variables


# Set by whoever calls a flow in this process.
given: ContextVar[Credentials | None] = ContextVar("credentials", default=None)


def without_password(text: str) -> str:
    """The text with the user and password of any URL in it left out."""
    return re.sub(r"(^|//)[^/\s]*:[^/\s]*@", r"\1", text)


def without_proxy_login(proxy: str, stand_in: str = "") -> str:
    """A proxy has no path, so all before an @ is its login, whatever signs the password has."""
    return re.sub(r"^(\s*\w+://)?.*@", lambda login: (login[1] or "") + stand_in, proxy, flags=re.S)


def _parse_headers(header: str | Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(header, Mapping):
        header = [f"{name}: {value}" for name, value in header.items()]
    headers = {}
    for number, line in enumerate(filter(None, [header] if isinstance(header, str) else header), 1):
        if not (match := HEADER.fullmatch(line)):
            raise UsageError(f"--header number {number} is not one line of ASCII in the form 'Name: value'.")
        headers[match[1].title()] = match[2]
    return headers


def parse_proxy(proxy: str, source: str) -> str:
    try:
        url = URL(proxy if "://" in proxy else f"http://{proxy}")
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        raise UsageError(f"{source} {without_proxy_login(proxy)!r}: write it as http://HOST:PORT.")
    return url.href
