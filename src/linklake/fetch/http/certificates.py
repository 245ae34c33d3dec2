"""Which certificate authorities are trusted: those of --ca-bundle, else of the environment, else certifi's."""

import os
import ssl
from functools import cache
from pathlib import Path

import certifi
import urllib3

from linklake.errors import UsageError
from linklake.fetch.http.chains import TlsObject, TlsSocket

VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")  # the first that is set counts
Authorities = Path | str | None  # a folder, the text of a PEM file, or certifi's


def read_authorities(ca_bundle: Path | None) -> Authorities:
    """A file is read here, since a Dask worker may not have it."""
    source = "--ca-bundle" if ca_bundle else next((f"${name}" for name in VARIABLES if os.environ.get(name)), None)
    if not source:
        return None
    path = ca_bundle or Path(os.environ[source[1:]])
    try:
        authorities = path.resolve() if path.is_dir() else path.read_text("ascii", "ignore")  # comments may be UTF-8
        tls_context(authorities)
    except (OSError, ValueError) as error:
        raise _unusable(source, path, error) from None
    return authorities


def check_tls_variables() -> None:
    """Prefect's client opens these files even for a server without TLS, and whichever authorities the crawl trusts."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for name in filter(os.environ.get, ("SSL_CERT_FILE", "PREFECT_API_SSL_CERT_FILE")):
        try:
            context.load_verify_locations(os.environ[name])
        except OSError as error:
            raise _unusable(f"${name}", os.environ[name], error) from None
    if path := os.environ.get("SSLKEYLOGFILE"):
        try:
            context.keylog_filename = path
        except OSError as error:
            raise UsageError(f"$SSLKEYLOGFILE {path} cannot be written ({error.strerror}). Unset it.") from None


def _unusable(source: str, path: Path | str, error: Exception) -> UsageError:
    cause = f" ({error.strerror})" if isinstance(error, OSError) and not isinstance(error, ssl.SSLError) else ""
    return UsageError(f"{source} {path} holds no certificate{cause}. Give a PEM file, or leave {source} out.")


@cache
def tls_context(authorities: Authorities) -> ssl.SSLContext:
    context = urllib3.util.create_urllib3_context()
    context.sslsocket_class, context.sslobject_class = TlsSocket, TlsObject
    if isinstance(authorities, str):
        context.load_verify_locations(cadata=authorities)
    elif authorities:
        context.load_verify_locations(capath=authorities)
    else:
        context.load_verify_locations(certifi.where())
    return context
