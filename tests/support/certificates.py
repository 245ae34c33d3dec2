"""A certificate authority for sites on loopback."""

import ssl
from datetime import UTC, datetime, timedelta

import trustme


class Authority:
    def __init__(self, folder, name="Test Authority"):
        self.ca, self.bundle = trustme.CA(organization_name=name), folder / f"{name}.pem"
        self.ca.cert_pem.write_to_path(self.bundle)

    def context(self, *names, days=90):
        """For a server whose certificate ends in so many days."""
        context, now = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), datetime.now(UTC)
        leaf = self.ca.issue_cert(*names, not_before=now - timedelta(days=100), not_after=now + timedelta(days=days))
        leaf.configure_cert(context)
        return context
