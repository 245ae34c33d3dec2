"""What a connection has shown of the server at its other end."""

import ssl
from typing import Any, NamedTuple


class Peer(NamedTuple):
    """Columns of `requests`."""

    address: str | None = None
    ipv6: bool | None = None
    tls_version: str | None = None
    cert_issuer: str | None = None
    cert_expires_at: int | None = None  # microseconds

    def with_certificate(self, certificate: Any, tls_version: str | None = None) -> "Peer":
        """`certificate` is as from SSLSocket.getpeercert."""
        issuer = dict(pair for part in certificate.get("issuer", ()) for pair in part)
        try:
            expires_at = ssl.cert_time_to_seconds(certificate["notAfter"]) * 10**6
        except (KeyError, ValueError):  # only a bad certificate lacks a date
            expires_at = None
        name = issuer.get("organizationName") or issuer.get("commonName")
        return self._replace(tls_version=tls_version, cert_issuer=name, cert_expires_at=expires_at)

    def behind_proxy(self, url: str) -> "Peer":
        """The address is the proxy's, and so is any TLS, unless a tunnel leads on."""
        return self._replace(address=None, ipv6=None) if url.startswith("https:") else Peer()
