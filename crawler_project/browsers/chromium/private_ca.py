"""A private CA for Chromium, which reads its roots only from the system and the user's home.

The browser proxy verifies the site against the CA, and shows Chromium a key made for this run.
"""

import ssl
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

import certifi
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

from crawler_project.browsers.proxy import TlsRelay


def relay_trusting(ca_file: str, folder: Path) -> tuple[TlsRelay, str]:
    """The relay, and the fingerprint of its key in the form that Chromium's flag takes."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "tiercrawl proxy")])
    now = datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=365)
    ).sign(key, hashes.SHA256())
    identity = folder / "proxy.pem"
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption())
    identity.write_bytes(pem + certificate.public_bytes(Encoding.PEM))
    to_browser = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    to_browser.load_cert_chain(identity)
    identity.unlink()

    to_site = ssl.create_default_context(cafile=certifi.where())
    to_site.load_verify_locations(ca_file)
    public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return TlsRelay(to_browser, to_site), b64encode(sha256(public).digest()).decode()
