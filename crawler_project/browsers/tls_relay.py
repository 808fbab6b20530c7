"""TLS on a browser's behalf, for sites that it cannot verify by itself.

Chromium cannot be given a CA, and Lightpanda fetches no intermediates. So the browser proxy
verifies the site, and shows the browser a certificate from an authority made for its process.
"""

import ssl
import tempfile
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from ipaddress import ip_address
from pathlib import Path

import certifi
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

from crawler_project.network.guard import is_address
from crawler_project.network.roots import certificates_in, named_roots
from crawler_project.network.tls import TlsClient

_AUTHORITY = "tiercrawl proxy"


def has_private_roots() -> bool:
    """Whether the environment names a root that is not one of the web's usual ones."""
    roots = named_roots()
    return bool(roots and roots - certificates_in(Path(certifi.where())))


class TlsRelay:
    """Stands in for ``every_host``, or only for those whose intermediates had to be fetched."""

    def __init__(self, client: TlsClient, *, every_host: bool) -> None:
        self.client = client
        self.context_for = lru_cache(maxsize=256)(self._new_context)
        """Gives the context in which the proxy speaks to the browser as a host."""
        self._every_host = every_host
        self._key = ec.generate_private_key(ec.SECP256R1())

    def covers(self, host: str) -> bool:
        return self._every_host or self.client.has_completed(host)

    @property
    def fingerprint(self) -> str:
        """Of its key, in the form that Chromium's flag takes."""
        key = self._key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        return b64encode(sha256(key).digest()).decode()

    @property
    def root(self) -> bytes:
        """The authority's certificate, as PEM."""
        return self._certificate(_AUTHORITY, x509.BasicConstraints(ca=True, path_length=0))

    def _new_context(self, host: str) -> ssl.SSLContext:
        name = x509.IPAddress(ip_address(host)) if is_address(host) else x509.DNSName(host)
        key = self._key.private_bytes(
            Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.NamedTemporaryFile(buffering=0) as identity:
            identity.write(key + self._certificate("site", x509.SubjectAlternativeName([name])))
            context.load_cert_chain(identity.name)
        return context

    def _certificate(self, subject: str, extension: x509.ExtensionType) -> bytes:
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            x509.Name.from_rfc4514_string(f"CN={_AUTHORITY}"),
            x509.Name.from_rfc4514_string(f"CN={subject}"),
            self._key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=1),
            now + timedelta(days=365),
        ).add_extension(extension, critical=True)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(Encoding.PEM)
