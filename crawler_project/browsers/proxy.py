"""The only way out for a browser: a SOCKS5 server on loopback that dials through the guard.

SOCKS makes the browser name the host of every connection, whether a redirect, a worker or a
websocket opens it, and leaves no HTTP to parse. It also keeps a proxy's password in this process.
"""

import asyncio
import socket
import ssl
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from functools import partial
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from crawler_project.browsers.tls_relay import TlsRelay
from crawler_project.errors import PageError
from crawler_project.network.dial import UpstreamProxy, dial, environment_proxy, follows_environment
from crawler_project.network.guard import AddressGuard
from crawler_project.reasons import Reason

_Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_NO_AUTHENTICATION = b"\x05\x00"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_TLS_HANDSHAKE = b"\x16"
_CHUNK = 256 * 1024
_DISCONNECTS = (OSError, EOFError, ValueError, asyncio.LimitOverrunError)


class BrowserProxy:
    """A browser's SOCKS5 proxy. It refuses every connection until ``admit`` is called."""

    def __init__(self, guard: AddressGuard, relay: TlsRelay | None = None) -> None:
        self.failures: dict[tuple[str, int], PageError] = {}
        """Why a host and port could not be reached, since the last ``admit``."""
        self._guard = guard
        self._relay = relay
        self._admitting = False
        self._upstream: UpstreamProxy | None = None
        self._follows_environment = False
        self._connections: set[asyncio.Task[None]] = set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._listener, self._accept)

    def admit(self, proxy: str | None, url: str = "") -> None:
        """Let the page at ``url`` out through ``proxy``, and end connections that went otherwise.

        If that is the environment's choice for the page, it chooses for each connection.
        """
        page = urlsplit(url)
        upstream = UpstreamProxy.from_url(proxy) if proxy else None
        follows = follows_environment(self._guard, page.scheme, page.hostname or "", upstream)
        if (upstream, follows) != (self._upstream, self._follows_environment):
            self._drop_connections()
        self._upstream, self._follows_environment = upstream, follows
        self._admitting = True
        self.failures = {}

    def close(self) -> None:
        if self._listener.fileno() != -1:
            self._loop.remove_reader(self._listener)
            self._listener.close()
        self._drop_connections()

    def _drop_connections(self) -> None:
        for connection in self._connections:
            connection.cancel()

    def _accept(self) -> None:
        with suppress(OSError):
            browser, _ = self._listener.accept()
            browser.setblocking(False)
            connection = asyncio.create_task(self._serve(browser))
            self._connections.add(connection)
            connection.add_done_callback(self._connections.discard)

    async def _serve(self, browser: socket.socket) -> None:
        with suppress(*_DISCONNECTS), ExitStack() as stack:
            stack.enter_context(browser)
            host, port = await self._handshake(browser)
            try:
                await self._forward(browser, host, port, stack)
            except PageError as error:
                self.failures[host, port] = error

    async def _handshake(self, browser: socket.socket) -> tuple[str, int]:
        # Each message is a few bytes that the client writes at once and then waits on.
        if not self._admitting or (await self._loop.sock_recv(browser, 512))[:1] != b"\x05":
            raise EOFError
        await self._loop.sock_sendall(browser, _NO_AUTHENTICATION)
        request = await self._loop.sock_recv(browser, 512)
        if request[:2] != b"\x05\x01" or len(request) < 8:
            raise EOFError
        host = request[5:-2].decode() if request[3] == 3 else str(ip_address(request[4:-2]))
        # Granted before dialling, since the way out depends on what the browser says first.
        await self._loop.sock_sendall(browser, _GRANTED)
        return host, int.from_bytes(request[-2:])

    async def _forward(
        self, browser: socket.socket, host: str, port: int, stack: ExitStack
    ) -> None:
        upstream = self._upstream
        secure = await self._first_byte(browser) == _TLS_HANDSHAKE
        if self._follows_environment:
            upstream = environment_proxy(self._guard, "https" if secure else "http", host)
        relay = self._relay if secure and self._relay and self._relay.covers(host) else None
        near = await self._accepted(browser, relay.context_for(host) if relay else None)
        stack.callback(near[1].close)

        head = b""
        if upstream and upstream.scheme == "http" and not secure:
            head = await near[0].readuntil(b"\r\n\r\n")
            # Many proxies tunnel only to port 443, so plain requests go the classic way.
            if b"\r\nupgrade: websocket" not in head.lower():
                await self._guard.screen(host, port)
                far = await asyncio.open_connection(sock=await upstream.connect(self._guard.source))
                stack.callback(far[1].close)
                far[1].write(_for_proxy(head, host, port, upstream))
                await _first_of(_copy(near[0], far[1]), _answer(far[0], near[1], upstream))
                return

        connect = partial(dial, host, port, self._guard, upstream)
        if relay:
            far = await relay.client.connect(host, upstream, connect, asyncio.open_connection)
        else:
            far = await asyncio.open_connection(sock=await connect())
        stack.callback(far[1].close)
        far[1].write(head)
        await _first_of(_copy(near[0], far[1]), _copy(far[0], near[1]))

    async def _first_byte(self, browser: socket.socket) -> bytes:
        readable = asyncio.Event()
        self._loop.add_reader(browser, readable.set)
        try:
            await readable.wait()
        finally:
            self._loop.remove_reader(browser)
        if first := browser.recv(1, socket.MSG_PEEK):
            return first
        raise EOFError

    async def _accepted(self, browser: socket.socket, tls: ssl.SSLContext | None) -> _Stream:
        reader = asyncio.StreamReader(_CHUNK)
        owned = socket.socket(fileno=browser.detach())
        owned.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # With TLS, uvloop returns a protocol of its own, which a writer cannot drain by.
        protocol = asyncio.StreamReaderProtocol(reader)
        transport, _ = await self._loop.connect_accepted_socket(lambda: protocol, owned, ssl=tls)
        return reader, asyncio.StreamWriter(transport, protocol, reader, self._loop)


def _for_proxy(head: bytes, host: str, port: int, upstream: UpstreamProxy) -> bytes:
    """A request's head in the form for a proxy. Only one is rewritten, so it is the last."""
    start, *lines = head.removesuffix(b"\r\n\r\n").split(b"\r\n")
    origin = f"http://[{host}]" if ":" in host else f"http://{host}"
    if port != 80:
        origin += f":{port}"
    lines = [line for line in lines if not line.lower().startswith(b"connection:")]
    if upstream.authorization:
        lines.append(b"Proxy-Authorization: " + upstream.authorization)
    start = start.replace(b" ", b" " + origin.encode(), 1)
    return b"\r\n".join([start, *lines, b"Connection: close", b"", b""])


async def _answer(
    proxy: asyncio.StreamReader, browser: asyncio.StreamWriter, upstream: UpstreamProxy
) -> None:
    status = await proxy.readline()
    # tinyproxy answers a wrong password with 401, which only its challenge tells from a site's.
    head = status
    while (line := await proxy.readline()).strip():
        head += line
    if b" 407" in status[:13] or (b" 401" in status[:13] and b'realm="Tinyproxy"' in head):
        raise PageError(Reason.PROXY, f"{upstream} did not accept the credentials")
    if status:
        browser.write(head + b"Connection: close\r\n\r\n")
        await _copy(proxy, browser)


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    while (data := await source.read(_CHUNK)) and not target.is_closing():
        target.write(data)
        await target.drain()


async def _first_of(*directions: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.create_task(direction) for direction in directions]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*done)
    finally:
        for task in tasks:
            task.cancel()
