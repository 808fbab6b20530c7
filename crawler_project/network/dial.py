"""Connections to a host: straight to an address that the guard allows, or through a proxy."""

import asyncio
import socket
from base64 import b64decode, b64encode
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import unquote, urlsplit

import aiohappyeyeballs

from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from crawler_project.reasons import Reason

CONNECT_SECONDS = 15

_SCHEMES = ("http", "socks5", "socks5h")
# What a working proxy answers about a host that it cannot or may not reach.
_ABOUT_THE_HOST = {2, 3, 4, 5, 6, 403, 404, 500, 502, 503, 504}


@dataclass(frozen=True)
class UpstreamProxy:
    """A proxy of the user's. It prints without its credentials."""

    scheme: str
    host: str
    port: int
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)

    @classmethod
    def from_url(cls, url: str) -> Self:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            port = parts.port or (80 if parts.scheme == "http" else 1080)
        except ValueError:
            raise PageError(Reason.PROXY, "the proxy's URL is malformed") from None
        if parts.scheme not in _SCHEMES or not parts.hostname:
            raise PageError(Reason.PROXY, "a proxy must be an http:// or socks5:// URL")
        username = unquote(parts.username) if parts.username else None
        password = unquote(parts.password or "") if username else None
        return cls(parts.scheme, parts.hostname, port, username, password)

    def with_authorization(self, header: str | None) -> Self:
        """With the credentials in a ``Proxy-Authorization`` header, if there is one."""
        if not header:
            return self
        username, _, password = b64decode(header.split()[-1]).decode("latin-1").partition(":")
        return replace(self, username=username, password=password)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"

    @property
    def authorization(self) -> bytes | None:
        """The value of ``Proxy-Authorization``."""
        if self.username is None:
            return None
        return b"Basic " + b64encode(f"{self.username}:{self.password}".encode())

    async def connect(self) -> socket.socket:
        """A connection to the proxy itself, which the user chose and the guard does not judge."""
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                loop = asyncio.get_running_loop()
                found = await loop.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
                return await _connect([str(entry[4][0]) for entry in found], self.port)
        except OSError as error:
            raise PageError(Reason.PROXY, f"{self}: {str(error) or 'timed out'}") from error

    async def tunnel(self, host: str, port: int) -> socket.socket:
        """A connection to a host through the proxy, which resolves the name."""
        from python_socks import ProxyError, ProxyTimeoutError, ProxyType
        from python_socks.async_.asyncio import Proxy

        kind = ProxyType.HTTP if self.scheme == "http" else ProxyType.SOCKS5
        proxy = Proxy(kind, self.host, self.port, self.username, self.password, rdns=True)
        try:
            return await proxy.connect(host, port, timeout=CONNECT_SECONDS)
        except ProxyTimeoutError as error:
            raise PageError(Reason.TIMEOUT, f"connecting to {host} through {self}") from error
        except (ProxyError, OSError) as error:
            if getattr(error, "error_code", None) in _ABOUT_THE_HOST:
                raise PageError(Reason.CONNECTION, f"{host} through {self}: {error}") from error
            raise PageError(Reason.PROXY, f"{self}: {error}") from error


async def dial(
    host: str, port: int, guard: AddressGuard, upstream: UpstreamProxy | None = None
) -> socket.socket:
    """A connected, non-blocking socket. Raises only ``PageError``."""
    if upstream:
        await guard.screen(host, port)
        return await upstream.tunnel(host, port)
    addresses = await guard.resolve(host, port)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            return await _connect(addresses, port)
    except TimeoutError as error:
        raise PageError(Reason.TIMEOUT, f"connecting to {host}:{port}") from error
    except OSError as error:
        reason = Reason.REFUSED if isinstance(error, ConnectionRefusedError) else Reason.CONNECTION
        raise PageError(reason, f"{host}:{port}: {error}") from error


async def _connect(addresses: list[str], port: int) -> socket.socket:
    candidates: list[aiohappyeyeballs.AddrInfoType] = [
        (socket.AF_INET6 if ":" in ip else socket.AF_INET, socket.SOCK_STREAM, 0, "", (ip, port))
        for ip in addresses
    ]
    return await aiohappyeyeballs.start_connection(candidates, happy_eyeballs_delay=0.25)
