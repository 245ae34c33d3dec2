"""Tells a server that omits its intermediate certificate, which browsers fetch for it, from one with a bad certificate.

OpenSSL stops at the missing issuer, before it looks at names and dates. The certificates of a failed handshake can
be read only through `_sslobj`, and only until the socket is closed.
"""

import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from urllib3.util.ssl_match_hostname import match_hostname

from linklake.fetch.http.connection import exchange

UNKNOWN_ISSUER = 20  # X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY
NO_INTERMEDIATE = "the server sends no intermediate certificate"  # views/_lacks_intermediate.sql looks for these words


class TlsSocket(ssl.SSLSocket):
    def do_handshake(self, block: bool = False) -> None:
        with _explaining(self):
            super().do_handshake(block)


class TlsObject(ssl.SSLObject):
    """For TLS inside the TLS of a proxy."""

    def do_handshake(self) -> None:
        with _explaining(self):
            super().do_handshake()


@contextmanager
def _explaining(connection: Any) -> Iterator[None]:
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        chain = [certificate.get_info() for certificate in connection._sslobj.get_unverified_chain() or ()]
        if chain:
            exchange.peer = exchange.peer.with_certificate(chain[0])
        if chain and error.verify_code == UNKNOWN_ISSUER and (cause := _cause(chain, connection.server_hostname)):
            error.verify_message += f", and {cause}"
        raise


def _cause(chain: list[Any], host: str | None) -> str | None:
    """None if the server sends its issuer's certificate, so that the fault is with the authority."""
    own, *others = chain
    if not ssl.cert_time_to_seconds(own["notBefore"]) <= time.time() <= ssl.cert_time_to_seconds(own["notAfter"]):
        return "the certificate has expired or is not yet valid"
    try:
        match_hostname(own, host or "")
    except ValueError:
        return f"the certificate is not valid for {host!r}"
    return None if any(other["subject"] == own["issuer"] for other in others) else NO_INTERMEDIATE
