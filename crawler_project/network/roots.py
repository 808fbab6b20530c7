"""The files of root certificates that the environment names."""

import os
import re
from pathlib import Path

_FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_LOCAL_ROOTS = Path("/usr/local/share/ca-certificates")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----")


def bundle_files() -> list[Path]:
    """The bundles that OpenSSL, Requests and curl are told to read. They may not exist."""
    return [Path(name) for name in dict.fromkeys(map(os.getenv, _FILE_VARIABLES)) if name]


def named_roots() -> set[bytes]:
    """The certificates, as PEM, that this machine's owner may have added to the usual ones."""
    files = bundle_files()
    for folder in filter(None, os.getenv("SSL_CERT_DIR", "").split(os.pathsep)):
        # OpenSSL finds a certificate there only by the hash of its subject.
        files += Path(folder).glob("[0-9a-f]" * 8 + ".[0-9]")
    if "SSL_CERT_FILE" not in os.environ:
        # Debian adds these to OpenSSL's store, which Chromium does not read.
        files += _LOCAL_ROOTS.rglob("*.crt")
    return {root for path in files for root in certificates_in(path)}


def certificates_in(path: Path) -> set[bytes]:
    """Empty for a file that cannot be read, which OpenSSL passes over too."""
    try:
        return set(_CERTIFICATE.findall(path.read_bytes().replace(b"\r", b"")))
    except OSError:
        return set()
