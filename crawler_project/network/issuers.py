"""Fetch the intermediate certificates that a site does not send (RFC 5280, 4.2.2.1)."""

import asyncio
import io
from contextlib import closing, suppress
from http.client import HTTPException, parse_headers
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from scrapy.utils.datatypes import LocalCache

from crawler_project.errors import PageError
from crawler_project.network.dial import UpstreamProxy, dial, environment_proxy
from crawler_project.network.guard import AddressGuard
from crawler_project.web.urls import host_of, resolve, split_origin

FETCH_SECONDS = 10
MAX_BYTES = 64 * 1024
MAX_REDIRECTS = 3
MAX_URLS = 2
"""Of one certificate."""

_RETRY_SECONDS = 30
_CACHED_URLS = 256


class IssuerFetcher:
    """Downloads each URL once. What it gives comes over plain HTTP, and proves nothing."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._fetches: LocalCache[str, asyncio.Task[list[x509.Certificate]]]
        self._fetches = LocalCache(_CACHED_URLS)

    async def issuers_of(
        self, certificate: x509.Certificate, upstream: UpstreamProxy | None, *, by_environment: bool
    ) -> list[x509.Certificate]:
        """Empty if the certificate names none, or none can be had.

        They are fetched through ``upstream``, or else as the environment says for each URL.
        """
        for url in _issuer_urls(certificate)[:MAX_URLS]:
            if url not in self._fetches:
                self._fetches[url] = asyncio.create_task(self._fetch(url, upstream, by_environment))
            found = await asyncio.shield(self._fetches[url])
            if issuers := [one for one in found if one.subject == certificate.issuer]:
                return issuers
        return []

    async def _fetch(
        self, url: str, upstream: UpstreamProxy | None, by_environment: bool
    ) -> list[x509.Certificate]:
        target: str | None = resolve(url, url)
        with suppress(PageError, OSError, EOFError, ValueError, HTTPException):
            async with asyncio.timeout(FETCH_SECONDS):
                for _ in range(MAX_REDIRECTS + 1):
                    if not (target and target.startswith("http://")):
                        break
                    if by_environment:
                        host = urlsplit(target).hostname or ""
                        upstream = environment_proxy(self._guard, "http", host)
                    location, body = await self._get(target, upstream)
                    if location is None:
                        return _certificates(body)
                    target = resolve(target, location)
        asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._fetches.pop, url, None)
        return []

    async def _get(self, url: str, upstream: UpstreamProxy | None) -> tuple[str | None, bytes]:
        """The ``Location`` and the body. HTTP/1.0 rules out chunks."""
        parts, login = urlsplit(url), b""
        host, port, target = parts.hostname or "", parts.port or 80, split_origin(url)[1] or "/"
        if upstream and upstream.scheme == "http":
            await self._guard.screen(host, port)
            sock, target = await upstream.connect(self._guard.source), url
            if upstream.authorization:
                login = b"Proxy-Authorization: %s\r\n" % upstream.authorization
        else:
            sock = await dial(host, port, self._guard, upstream)
        reader, writer = await asyncio.open_connection(sock=sock)
        with closing(writer):
            head = f"GET {target} HTTP/1.0\r\nHost: {host_of(url)}\r\nUser-Agent: tiercrawl\r\n"
            writer.write(head.encode() + login + b"Connection: close\r\n\r\n")
            try:
                reply = await reader.readexactly(MAX_BYTES)
            except asyncio.IncompleteReadError as ended:
                reply = ended.partial
        rest = io.BytesIO(reply.partition(b"\n")[2])
        return parse_headers(rest)["Location"], rest.read()


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    try:
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    except x509.ExtensionNotFound:
        return []
    return [
        one.access_location.value
        for one in access.value
        if one.access_method == AuthorityInformationAccessOID.CA_ISSUERS
        and isinstance(one.access_location, x509.UniformResourceIdentifier)
        and one.access_location.value.lower().startswith("http://")
    ]


def _certificates(body: bytes) -> list[x509.Certificate]:
    """The standard has DER and PKCS #7, and some authorities serve PEM."""
    with suppress(ValueError):
        return [x509.load_der_x509_certificate(body)]
    with suppress(ValueError):
        return x509.load_pem_x509_certificates(body)
    return pkcs7.load_der_pkcs7_certificates(body)
