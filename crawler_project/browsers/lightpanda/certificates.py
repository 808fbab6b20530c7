"""The root certificates that Lightpanda is told to trust."""

import os
from pathlib import Path

import certifi

_SYSTEM_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


def root_files(ca_file: str | None) -> list[str]:
    """Files for ``--ca-cert``, which take the place of the system's store.

    With none, Lightpanda reads that store's hundreds of files: three quarters of its start-up.
    """
    system = [_SYSTEM_BUNDLE] if _has_roots(_SYSTEM_BUNDLE) else []
    named = (os.getenv("SSL_CERT_FILE"), ca_file)
    own = [path for path in named if path and path not in system and _has_roots(path)]
    return [*system, certifi.where(), *own] if own else system


def _has_roots(path: str) -> bool:
    """Lightpanda refuses to start with a file that has none."""
    try:
        return b"CERTIFICATE-----" in Path(path).read_bytes()
    except OSError:
        return False
