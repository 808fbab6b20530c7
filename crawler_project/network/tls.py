"""TLS to a site: it accepts what browsers accept, and says why when it does not."""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

import certifi
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from OpenSSL import crypto
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.ssl import _make_ssl_context

from crawler_project.errors import UnreachableError
from crawler_project.job.run import JobRun, shared
from crawler_project.network.dial import CONNECT_SECONDS, UpstreamProxy, follows_environment
from crawler_project.network.guard import CACHE_HOSTS, AddressGuard, guard_of
from crawler_project.network.issuers import IssuerFetcher
from crawler_project.network.roots import bundle_files
from crawler_project.reasons import Reason

T = TypeVar("T")

MAX_INTERMEDIATES = 4

_OP_LEGACY_SERVER_CONNECT = 0x4  # The ssl module names it from Python 3.12 on.
# OpenSSL's X509_V_ERR codes.
_NO_ISSUER = (20, 21)
_UNTRUSTED = (2, 18, 19, *_NO_ISSUER)
_TRUST_IT = "to trust its issuer, set http.ca_file or SSL_CERT_FILE"
_ACCEPT_ANY = "http.verify_tls=false accepts any certificate"
_WEAK_CIPHERS = "DOWNLOADER_CLIENT_TLS_CIPHERS=DEFAULT:@SECLEVEL=0"
_OLD_TLS = (
    "the site may have only TLS 1.0 or 1.1; to accept those, use the settings "
    f"DOWNLOAD_TLS_MIN_VERSION=TLSv1.0 and {_WEAK_CIPHERS}"
)
_WEAK = (
    f"the site's key or ciphers may be too weak; to accept them, use the setting {_WEAK_CIPHERS}"
)
_ADVICE = {
    "UNSUPPORTED_PROTOCOL": _OLD_TLS,
    "ALERT_PROTOCOL_VERSION": _OLD_TLS,
    "KEY_TOO_SMALL": _WEAK,
    "SIGNATURE": _WEAK,
    "ALERT_HANDSHAKE_FAILURE": _WEAK,
    "WRONG_VERSION_NUMBER": "the port does not seem to speak TLS",
}
_BAD_CERTIFICATE = (ValueError, UnsupportedAlgorithm, x509.InvalidVersion, x509.DuplicateExtension)


class TlsClient:
    """Makes handshakes, and completes the chain of a site that sends no intermediate."""

    def __init__(self, settings: BaseSettings, guard: AddressGuard, ca_file: Path | None) -> None:
        self._settings = settings
        self._guard = guard
        self._ca_file = ca_file
        self._issuers = IssuerFetcher(guard)
        self._chains: LocalCache[str, bytes] = LocalCache(CACHE_HOSTS)
        self._context_with = lru_cache(maxsize=32)(self._new_context)

    def has_completed(self, host: str) -> bool:
        """Whether the host's intermediates had to be fetched."""
        return host in self._chains

    async def connect(
        self,
        host: str,
        upstream: UpstreamProxy | None,
        dial: Callable[[], Awaitable[socket.socket]],
        start: Callable[..., Awaitable[T]],
    ) -> T:
        """What ``start(sock=, ssl=, server_hostname=)`` gives for a socket from ``dial``.

        Raises ``UnreachableError`` if TLS refuses the site, and ``OSError`` for a lost connection.
        """

        async def shake(start: Callable[..., Awaitable[T]], context: ssl.SSLContext) -> T:
            sock = await dial()
            async with asyncio.timeout(CONNECT_SECONDS):
                return await start(sock=sock, ssl=context, server_hostname=host.rstrip("."))

        try:
            try:
                return await shake(start, self._context_with(self._chains.get(host)))
            except ssl.SSLCertVerificationError as error:
                if error.verify_code not in _NO_ISSUER:
                    raise
                # A failed handshake does not give up the certificate.
                leaf = await self._peek(host, await dial())
                if not (chain := await self._complete(leaf, host, upstream)):
                    raise
            self._chains[host] = chain
            return await shake(start, self._context_with(chain))
        except ssl.SSLError as error:
            raise UnreachableError(Reason.TLS, f"{host}: {_explain(error)}") from None

    def _new_context(self, chain: bytes | None) -> ssl.SSLContext:
        context = _make_ssl_context(self._settings)
        context.set_alpn_protocols(["http/1.1"])
        # Browsers, too, connect to a server that lacks secure renegotiation (RFC 5746).
        context.options |= _OP_LEGACY_SERVER_CONNECT
        # Python from python.org has no certificates of its own on macOS.
        context.load_verify_locations(certifi.where())
        for path in bundle_files():
            if str(path) != ssl.get_default_verify_paths().cafile:
                with suppress(OSError):
                    context.load_verify_locations(path)
        if self._ca_file:
            context.load_verify_locations(self._ca_file)
        if chain:
            context.load_verify_locations(cadata=chain)
        else:
            # The user's CA need not be a root. This flag would make a fetched chain an anchor too.
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    async def _peek(self, host: str, sock: socket.socket) -> bytes:
        """The site's certificate, from a handshake after which nothing is sent."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.options |= _OP_LEGACY_SERVER_CONNECT
        context.set_ciphers("DEFAULT")
        async with asyncio.timeout(CONNECT_SECONDS):
            _, writer = await asyncio.open_connection(
                sock=sock, ssl=context, server_hostname=host.rstrip(".")
            )
        with closing(writer):
            return writer.get_extra_info("ssl_object").getpeercert(True) or b""

    async def _complete(self, der: bytes, host: str, upstream: UpstreamProxy | None) -> bytes:
        """The certificates from the leaf's issuer up to a trusted root, as DER, or nothing.

        The ssl module takes no untrusted certificates, so it is given only a verified chain.
        """
        by_environment = follows_environment(self._guard, "https", host, upstream)
        fetched: list[crypto.X509] = []
        with suppress(crypto.Error, x509.UnsupportedGeneralNameType, *_BAD_CERTIFICATE):
            last = x509.load_der_x509_certificate(der)
            leaf = crypto.X509.from_cryptography(last)
            for _ in range(MAX_INTERMEDIATES):
                found = await self._issuers.issuers_of(
                    last, upstream, by_environment=by_environment
                )
                if not found:
                    break
                last = found[0]
                fetched += map(crypto.X509.from_cryptography, found)
                with suppress(crypto.X509StoreContextError):
                    chain = crypto.X509StoreContext(self._roots, leaf, fetched).get_verified_chain()
                    return b"".join(
                        crypto.dump_certificate(crypto.FILETYPE_ASN1, one) for one in chain[1:]
                    )
        return b""

    @cached_property
    def _roots(self) -> crypto.X509Store:
        store, system = crypto.X509Store(), ssl.get_default_verify_paths()
        files = (certifi.where(), system.cafile, *bundle_files(), self._ca_file)
        for path in dict.fromkeys(map(str, filter(None, files))):
            with suppress(crypto.Error):
                store.load_locations(path)
        if system.capath:
            store.load_locations(None, system.capath)
        return store


def _explain(error: ssl.SSLError) -> str:
    if not isinstance(error, ssl.SSLCertVerificationError):
        cause = error.reason or str(error)
        advice = next((text for words, text in _ADVICE.items() if words in cause), None)
        return f"{cause}: {advice}" if advice else cause
    cause = error.verify_message.rstrip(".")
    if error.verify_code in _NO_ISSUER:
        cause += " (an unknown authority, or a missing intermediate that could not be fetched)"
    if error.verify_code in _UNTRUSTED:
        return f"{cause}; {_TRUST_IT}; {_ACCEPT_ANY}"
    return f"{cause}; {_ACCEPT_ANY}"


def tls_of(crawler: Crawler) -> TlsClient:
    """The run's one client, so that the browsers have what the HTTP tier has fetched."""
    return shared(crawler, _new_client)


def _new_client(crawler: Crawler) -> TlsClient:
    ca_file = JobRun.of(crawler).options.http.ca_file
    return TlsClient(crawler.settings, guard_of(crawler), ca_file)
