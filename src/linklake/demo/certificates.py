"""Certificates for the demo's census. Their keys are made afresh for each run."""

import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM
SIGNS_CERTIFICATES = x509.KeyUsage(False, False, False, False, False, True, True, False, False)


class Authority:
    def __init__(self, name: str) -> None:
        self.name, self.key = name, ec.generate_private_key(ec.SECP256R1())
        self.pem = self._sign(name, 365, x509.BasicConstraints(ca=True, path_length=0), SIGNS_CERTIFICATES)

    def context(self, host: str, days: int, folder: Path) -> ssl.SSLContext:
        """For a server whose certificate ends in so many days. `ssl` reads a key only from a file."""
        key = self.key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        path = folder / "server.pem"
        path.write_bytes(key + self._sign(host, days, x509.SubjectAlternativeName([x509.DNSName(host)])))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path)
        path.unlink()
        return context

    def _sign(self, subject: str, days: int, *extensions: x509.ExtensionType) -> bytes:
        now, key = datetime.now(UTC), self.key.public_key()
        start, end = now - timedelta(days=90), now + timedelta(days=days)
        builder = x509.CertificateBuilder(
            _name(self.name), _name(subject), key, x509.random_serial_number(), start, end
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=True)
        # Python 3.13 and later refuse a chain without these.
        builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key), critical=False)
        builder = builder.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(key), critical=False)
        return builder.sign(self.key, hashes.SHA256()).public_bytes(PEM)


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.ORGANIZATION_NAME, text)])
