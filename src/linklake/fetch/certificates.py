"""Which certificate authorities are trusted: those of --ca-bundle, else of the environment, else certifi's."""

import os
import ssl
from functools import cache
from pathlib import Path

import certifi
import urllib3

from linklake.errors import UsageError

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
    except (OSError, ValueError):
        raise UsageError(f"{source} {path} holds no certificate. Give a PEM file.") from None
    return authorities


@cache
def tls_context(authorities: Authorities) -> ssl.SSLContext:
    context = urllib3.util.create_urllib3_context()
    if isinstance(authorities, str):
        context.load_verify_locations(cadata=authorities)
    elif authorities:
        context.load_verify_locations(capath=authorities)
    else:
        context.load_verify_locations(certifi.where())
    return context
