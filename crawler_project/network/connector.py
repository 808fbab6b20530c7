"""aiohttp connections that go through the address guard, or through a proxy."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

from aiohttp import BaseConnector, ClientRequest, ClientResponse, ClientTimeout
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from aiohttp.helpers import TimerNoop
from aiohttp.http import StreamWriter
from aiohttp.tracing import Trace
from scrapy.exceptions import DownloadTimeoutError

from crawler_project.errors import PageError, ProxyRefusalError, UnreachableError, UnsentError
from crawler_project.network.dial import UpstreamProxy, dial
from crawler_project.network.guard import AddressGuard, BindAddress
from crawler_project.network.tls import TlsClient
from crawler_project.open_files import max_connections
from crawler_project.reasons import Reason

_IDLE_SECONDS = 10


class ConnectionRoute(NamedTuple):
    """What requests must have in common, besides their origin, to share a connection."""

    upstream: UpstreamProxy | None
    source: BindAddress | None
    keep_alive: bool
    protocol_class: type[ResponseHandler]


class ConnectionPeer(NamedTuple):
    """The other end of a connection: its IP address, and its certificate as DER."""

    address: str | None = None
    certificate: bytes | None = None


@dataclass(slots=True)
class RequestConnectionState:
    """What the connector is told of the current request, and what it reports back."""

    before_writing: Callable[[], Awaitable[None]]
    message: bytes = b""
    connected: bool = False
    reused: bool = True
    peer: ConnectionPeer = ConnectionPeer()  # noqa: RUF009
    started_at: float = field(default_factory=time.monotonic)
    """Moved on by the time that the request waited for its host's turn."""

    def latency(self) -> float:
        return time.monotonic() - self.started_at


connection_state: ContextVar[RequestConnectionState] = ContextVar("connection_state")


_idle: WeakKeyDictionary[ResponseHandler, None] = WeakKeyDictionary()
"""Oldest first, and of every connector, since the limit on open files is the process's."""


def _note_idle(protocol: ResponseHandler) -> None:
    """aiohttp bounds only the connections in use, and would keep one to each recent host."""
    _idle[protocol] = None
    if len(_idle) > max_connections():
        del _idle[oldest := next(iter(_idle))]
        oldest.abort()


class VerbatimRequest(ClientRequest):
    """Writes the current request's ``message``. aiohttp's own writer takes only UTF-8 text."""

    async def send(self, conn: Connection) -> ClientResponse:
        assert conn.protocol is not None
        writer = StreamWriter(conn.protocol, self.loop)
        await writer.write(connection_state.get().message, drain=False)
        return ClientResponse(
            self.method,
            self.url,
            writer=None,
            continue100=None,
            timer=TimerNoop(),
            request_info=self.request_info,
            traces=[],
            loop=self.loop,
            session=self.session,
            stream_writer=writer,
        )


class GuardedConnector(BaseConnector):
    """Connects only to addresses that the guard allows, directly or through a proxy."""

    def __init__(self, guard: AddressGuard, tls: TlsClient, route: ConnectionRoute) -> None:
        # The frontier limits concurrency.
        idle = _IDLE_SECONDS if route.keep_alive else None
        super().__init__(limit=0, keepalive_timeout=idle, force_close=not route.keep_alive)
        self._guard = guard
        self._tls = tls
        self._route = route
        self._peers: WeakKeyDictionary[ResponseHandler, ConnectionPeer] = WeakKeyDictionary()

    async def connect(
        self, req: ClientRequest, traces: list[Trace], timeout: ClientTimeout
    ) -> Connection:
        connection = await super().connect(req, traces, timeout)
        state, connected_at = connection_state.get(), time.monotonic()
        assert connection.protocol is not None
        _idle.pop(connection.protocol, None)
        connection.add_callback(partial(_note_idle, connection.protocol))
        state.connected, state.peer = True, self._peers[connection.protocol]
        try:
            await state.before_writing()
        except BaseException:
            connection.close()
            raise
        state.started_at += time.monotonic() - connected_at
        return connection

    async def _create_connection(
        self, req: ClientRequest, traces: list[Trace], timeout: ClientTimeout
    ) -> ResponseHandler:
        connection_state.get().reused = False
        host, port = req.url.raw_host or "", req.port or 0
        upstream, loop = self._route.upstream, asyncio.get_running_loop()
        proxy = upstream if upstream and upstream.forwards and not req.is_ssl() else None
        connect = partial(self._dial, host, port, proxy)
        start = partial(loop.create_connection, partial(self._route.protocol_class, loop))
        try:
            if req.is_ssl():
                transport, protocol = await self._tls.connect(host, upstream, connect, start)
            elif proxy and proxy.scheme == "https":
                transport, protocol = await self._tls.connect(proxy.host, None, connect, start)
            else:
                transport, protocol = await start(sock=await connect())
        except OSError as error:
            kind = DownloadTimeoutError if isinstance(error, TimeoutError) else None
            cause = "timed out" if kind else f"failed: {str(error) or 'the connection was closed'}"
            detail = f"{proxy or host}: the TLS handshake {cause}"
            if proxy:
                raise UnsentError(Reason.PROXY, detail, transient=True, scrapy_type=kind) from None
            raise UnreachableError(Reason.CONNECTION, detail, scrapy_type=kind) from None
        except UnreachableError as error:
            if proxy and error.reason is Reason.TLS:
                raise ProxyRefusalError(f"{proxy}: {error.detail}") from None
            raise
        name, tls = transport.get_extra_info("peername"), transport.get_extra_info("ssl_object")
        self._peers[protocol] = ConnectionPeer(name and name[0], tls and tls.getpeercert(True))
        return cast("ResponseHandler", protocol)

    async def _dial(self, host: str, port: int, forwarder: UpstreamProxy | None) -> socket.socket:
        """A socket to the host, or to the proxy that is given its requests whole."""
        source = self._route.source or self._guard.source
        try:
            if forwarder:
                await self._guard.screen(host, port)
                return await forwarder.connect(source)
            return await dial(host, port, self._guard, self._route.upstream, source)
        except ProxyRefusalError:
            raise
        except PageError as error:
            is_proxy = error.reason is Reason.PROXY
            raise (UnsentError if is_proxy else UnreachableError)(
                error.reason, error.detail, transient=is_proxy, scrapy_type=error.scrapy_type
            ) from None
