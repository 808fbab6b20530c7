"""aiohttp connections that go through the address guard, or through a proxy."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

from aiohttp import BaseConnector, ClientRequest, ClientTimeout
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from aiohttp.tracing import Trace

from crawler_project.errors import PageError, UnreachableError, UnsentError
from crawler_project.network.dial import CONNECT_SECONDS, UpstreamProxy, dial
from crawler_project.network.guard import AddressGuard
from crawler_project.reasons import Reason

_IDLE_SECONDS = 10


@dataclass(slots=True)
class RequestConnectionState:
    """What the connector is told of the current request, and what it reports back."""

    before_writing: Callable[[], Awaitable[None]]
    connected: bool = False
    reused: bool = True


connection_state: ContextVar[RequestConnectionState] = ContextVar("connection_state")


class GuardedConnector(BaseConnector):
    """Connects only to addresses that the guard allows, directly or through ``upstream``."""

    def __init__(
        self, guard: AddressGuard, tls: Callable[[], ssl.SSLContext], upstream: UpstreamProxy | None
    ) -> None:
        # The frontier limits concurrency.
        super().__init__(limit=0, keepalive_timeout=_IDLE_SECONDS)
        self._guard = guard
        self._tls = tls
        self._upstream = upstream

    async def connect(
        self, req: ClientRequest, traces: list[Trace], timeout: ClientTimeout
    ) -> Connection:
        connection = await super().connect(req, traces, timeout)
        connection_state.get().connected = True
        try:
            await connection_state.get().before_writing()
        except BaseException:
            connection.close()
            raise
        return connection

    async def _create_connection(
        self, req: ClientRequest, traces: list[Trace], timeout: ClientTimeout
    ) -> ResponseHandler:
        connection_state.get().reused = False
        loop = asyncio.get_running_loop()
        host, port = req.url.raw_host or "", req.port or 0
        try:
            if req.proxy and self._upstream:
                await self._guard.screen(host, port)
                sock = await self._upstream.connect()
            else:
                sock = await dial(host, port, self._guard, self._upstream)
        except PageError as error:
            if error.reason is Reason.PROXY:
                raise UnsentError(error.reason, error.detail, transient=True) from None
            raise UnreachableError(error.reason, error.detail) from None
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                _, protocol = await loop.create_connection(
                    partial(ResponseHandler, loop),
                    sock=sock,
                    ssl=self._tls() if req.is_ssl() else None,
                    server_hostname=host.rstrip(".") if req.is_ssl() else None,
                )
        except ssl.SSLCertVerificationError as error:
            detail = f"{host}: {error.verify_message}; see http.ca_file and http.verify_tls"
            raise UnreachableError(Reason.TLS, detail) from None
        except ssl.SSLError as error:
            raise UnreachableError(Reason.TLS, f"{host}: {error.reason or error}") from None
        except OSError as error:
            detail = f"{host}: the TLS handshake failed: {error!r}"
            raise UnreachableError(Reason.CONNECTION, detail) from None
        return protocol
