"""Connections to a host: straight to an address that the guard allows, or through a proxy."""

import asyncio
import errno
import re
import socket
from base64 import b64decode, b64encode
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self
from urllib.parse import unquote, urlsplit

import aiohappyeyeballs
from scrapy import exceptions
from twisted.internet.error import ConnectBindError, ConnectError, NoRouteError

from crawler_project.errors import PageError, ProxyRefusalError
from crawler_project.network.guard import AddressGuard, BindAddress
from crawler_project.reasons import Reason

CONNECT_SECONDS = 15
PROBE_SECONDS = 5

_PORTS = {"http": 80, "https": 443} | dict.fromkeys(
    ("socks4", "socks4a", "socks5", "socks5h"), 1080
)
_MAX_ANSWER = 64 * 1024
_ANSWER = re.compile(rb"HTTP/1\.. (\d{3})(.{,1000})")
# What a working proxy answers about a host that it cannot or may not reach.
_ABOUT_THE_HOST = {2, 3, 4, 5, 6, 91, 302, 303, 307, 403, 404, 408, 451, 500, 502, 503, 504}


class ProbeResult(StrEnum):
    """What a proxy does with a message that involves no site."""

    ANSWERS = "answers"
    HANGS_UP = "closes connections without an answer"
    SILENT = "does not answer"
    UNREACHABLE = "cannot be reached"


@dataclass(frozen=True)
class UpstreamProxy:
    """A proxy of the user's. It prints without its credentials."""

    scheme: str
    host: str
    port: int
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    header: str | None = field(default=None, repr=False)
    """A ``Proxy-Authorization`` that is sent as it is."""

    @classmethod
    def from_url(cls, url: str, *, tls: bool = False) -> Self:
        """``tls`` admits an https:// proxy, for a caller that can speak TLS to it."""
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            port = parts.port or _PORTS.get(parts.scheme)
        except ValueError:
            raise PageError(Reason.PROXY, "the proxy's URL is malformed") from None
        is_known = parts.scheme in _PORTS and (tls or parts.scheme != "https")
        if not (is_known and parts.hostname and port):
            raise PageError(Reason.PROXY, "a proxy must be an http:// or socks5:// URL")
        username = unquote(parts.username) if parts.username else None
        password = unquote(parts.password or "") if username else None
        return cls(parts.scheme, parts.hostname, port, username, password)

    def with_header(self, header: str | None) -> Self:
        """With the credentials in a ``Proxy-Authorization`` header, if there is one."""
        if not header:
            return self
        if self.forwards:
            return replace(self, header=header)
        username, _, password = b64decode(header.split()[-1]).decode("latin-1").partition(":")
        return replace(self, username=username, password=password)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"

    @property
    def forwards(self) -> bool:
        """Whether it is given plain requests whole. Most HTTP proxies refuse to tunnel those."""
        return self.scheme.startswith("http")

    @property
    def authorization(self) -> bytes | None:
        """The value of ``Proxy-Authorization``."""
        if self.header:
            return self.header.encode()
        if self.username is None:
            return None
        return b"Basic " + b64encode(f"{self.username}:{self.password}".encode())

    async def connect(self, source: BindAddress | None = None) -> socket.socket:
        """A connection to the proxy itself, which the user chose and the guard does not judge."""
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                loop = asyncio.get_running_loop()
                found = await loop.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
                return await _connect([str(entry[4][0]) for entry in found], self.port, source)
        except OSError as error:
            detail = f"{self}: {str(error) or 'timed out'}"
            raise PageError(Reason.PROXY, detail, scrapy_type=_scrapy_type(error)) from error
        except UnicodeError:
            raise ProxyRefusalError(f"{self}: that is no host name") from None

    async def probe(self) -> ProbeResult:
        """Any reply counts as an answer, an error too."""
        # Max-Forwards: 0 addresses the proxy itself (RFC 9110, 7.6.2).
        options = f"OPTIONS * HTTP/1.1\r\nHost: {str(self).partition('//')[2]}\r\nMax-Forwards: 0"
        message = f"{options}\r\n\r\n".encode() if self.forwards else b"\x05\x02\x00\x02"
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                with await self.connect() as sock:
                    # These two have no such message.
                    if self.scheme.startswith(("https", "socks4")):
                        return ProbeResult.ANSWERS
                    await loop.sock_sendall(sock, message)
                    answer = await loop.sock_recv(sock, _MAX_ANSWER)
        except PageError:
            return ProbeResult.UNREACHABLE
        except OSError as error:
            return ProbeResult.SILENT if isinstance(error, TimeoutError) else ProbeResult.HANGS_UP
        return ProbeResult.ANSWERS if answer else ProbeResult.HANGS_UP

    async def tunnel(self, host: str, port: int, source: BindAddress | None) -> socket.socket:
        """A connection to a host through the proxy."""
        if self.scheme == "https":
            detail = f"{self}: an https:// proxy cannot carry https requests; most take http://"
            raise ProxyRefusalError(detail, NotImplementedError)
        open_tunnel = self._by_http if self.forwards else self._by_socks
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                return await open_tunnel(host, port, source)
        except TimeoutError as error:
            raise PageError(Reason.TIMEOUT, f"connecting to {host} through {self}") from error
        except OSError as error:
            raise PageError(Reason.PROXY, f"{self}: {error}") from error

    async def _by_http(self, host: str, port: int, source: BindAddress | None) -> socket.socket:
        loop, answer = asyncio.get_running_loop(), b""
        target = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}").encode()
        lines = [b"CONNECT %s HTTP/1.1" % target, b"Host: " + target]
        if login := self.authorization:
            lines.append(b"Proxy-Authorization: " + b" ".join(login.splitlines()))
        with ExitStack() as stack:
            sock = stack.enter_context(await self.connect(source))
            await loop.sock_sendall(sock, b"\r\n".join([*lines, b"", b""]))
            while b"\r\n\r\n" not in answer and len(answer) < _MAX_ANSWER:
                if not (data := await loop.sock_recv(sock, _MAX_ANSWER)):
                    break
                answer += data
            if (status := _ANSWER.match(answer)) and status[1] == b"200":
                stack.pop_all()
                return sock
        from scrapy.core.downloader.handlers.http11 import TunnelError

        # Middlewares for proxy services look for the status in this form, which is Scrapy's.
        said = status and {"status": int(status[1]), "reason": status[2].strip()}
        words = f"Could not open CONNECT tunnel with proxy {self.host}:{self.port}"
        detail, code = f"{words} [{said or answer[:100]!r}]", status and int(status[1])
        if code in (401, 407):
            raise ProxyRefusalError(detail, TunnelError)
        # Some proxies report a host that they cannot reach by hanging up.
        is_hosts = code in _ABOUT_THE_HOST if answer else await self.probe() is ProbeResult.ANSWERS
        reason = Reason.CONNECTION if is_hosts else Reason.PROXY
        raise PageError(reason, detail, scrapy_type=TunnelError)

    async def _by_socks(self, host: str, port: int, source: BindAddress | None) -> socket.socket:
        from python_socks import ProxyError, ProxyType
        from python_socks.async_.asyncio import Proxy

        login = (self.username, self.password)
        version = ProxyType.SOCKS4 if self.scheme.startswith("socks4") else ProxyType.SOCKS5
        proxy = Proxy(version, self.host, self.port, *login, rdns=True)
        try:
            return await proxy.connect(host, port, local_addr=source)
        except ProxyError as error:
            if error.error_code in _ABOUT_THE_HOST:
                raise PageError(Reason.CONNECTION, f"{host} through {self}: {error}") from error
            if "authentication" in str(error).lower():
                raise ProxyRefusalError(f"{self}: {error}") from error
            raise PageError(Reason.PROXY, f"{self}: {error}") from error
        except UnicodeError:
            raise ProxyRefusalError(f"{self}: its name and credentials must be ASCII") from None


def environment_proxy(guard: AddressGuard, scheme: str, host: str) -> UpstreamProxy | None:
    """The proxy that the job's environment names for a host."""
    variable = guard.environment.proxy_for(scheme, host)
    return UpstreamProxy.from_url(variable.url, tls=True) if variable else None


def follows_environment(
    guard: AddressGuard, scheme: str, host: str, upstream: UpstreamProxy | None
) -> bool:
    """Whether a page's way out is the environment's, which then decides for what it loads too."""
    try:
        return str(environment_proxy(guard, scheme, host)) == str(upstream)
    except PageError:
        return False


async def dial(
    host: str,
    port: int,
    guard: AddressGuard,
    upstream: UpstreamProxy | None = None,
    source: BindAddress | None = None,
) -> socket.socket:
    """A connected, non-blocking socket. Raises only ``PageError``."""
    source = source or guard.source
    if upstream:
        await guard.screen(host, port)
        if upstream.scheme in ("socks4", "socks5"):  # Unlike socks4a and socks5h, given addresses.
            with suppress(PageError):
                host = min(await guard.resolve(host, port), key=lambda address: ":" in address)
        return await upstream.tunnel(host, port, source)
    addresses = await guard.resolve(host, port)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            return await _connect(addresses, port, source)
    except TimeoutError as error:
        raise PageError(Reason.TIMEOUT, f"connecting to {host}:{port}") from error
    except OSError as error:
        reason = Reason.REFUSED if isinstance(error, ConnectionRefusedError) else Reason.CONNECTION
        detail = f"{host}:{port}: {error}"
        raise PageError(reason, detail, scrapy_type=_scrapy_type(error)) from error


async def _connect(addresses: list[str], port: int, source: BindAddress | None) -> socket.socket:
    candidates: list[aiohappyeyeballs.AddrInfoType] = [
        (socket.AF_INET6 if ":" in ip else socket.AF_INET, socket.SOCK_STREAM, 0, "", (ip, port))
        for ip in addresses
    ]
    local = None
    if source:
        loop, (host, local_port) = asyncio.get_running_loop(), source
        local = await loop.getaddrinfo(host or "0.0.0.0", local_port, type=socket.SOCK_STREAM)
    return await aiohappyeyeballs.start_connection(
        candidates, local_addr_infos=local, happy_eyeballs_delay=0.25
    )


def _scrapy_type(error: OSError) -> type[Exception]:
    """What Scrapy raises for this failure to connect."""
    if isinstance(error, TimeoutError):
        return exceptions.DownloadTimeoutError
    if isinstance(error, socket.gaierror):
        return exceptions.CannotResolveHostError
    if isinstance(error, ConnectionRefusedError):
        return exceptions.DownloadConnectionRefusedError
    if error.errno in (errno.EADDRINUSE, errno.EADDRNOTAVAIL):
        return ConnectBindError
    return NoRouteError if error.errno == errno.ENETUNREACH else ConnectError
