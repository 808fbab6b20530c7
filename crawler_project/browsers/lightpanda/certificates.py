"""The root certificates that Lightpanda is told to trust."""

import ssl
from pathlib import Path

import certifi

from crawler_project.network.roots import certificates_in, named_roots

_SYSTEM_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")


def trusted_roots(ca_file: str | None) -> bytes:
    """A bundle for ``--ca-cert``, which takes the place of the system's store.

    With none, Lightpanda reads that store's hundreds of files: three quarters of its start-up.
    """
    usual = certificates_in(_SYSTEM_BUNDLE) | certificates_in(Path(certifi.where()))
    own = named_roots() | (certificates_in(Path(ca_file)) if ca_file else set())
    return b"\n".join([*usual, *filter(_is_readable, own - usual), b""])


def _is_readable(pem: bytes) -> bool:
    """Lightpanda refuses to start with a bundle that has one broken certificate."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem.decode())
    except ssl.SSLError:
        return False
    return True
