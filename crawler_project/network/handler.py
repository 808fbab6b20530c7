"""The HTTP tier: Scrapy's streaming download handler, on guarded aiohttp connections.

Scrapy's own handlers reject long headers, have no SOCKS, or cannot show a resolved address.
"""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NoReturn
from urllib.parse import urlsplit

import aiohttp
import yarl
from scrapy import Request
from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import ResponseDataLossError
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from twisted.web.http_headers import InvalidHeaderName

from crawler_project.errors import PageError, ProxyRefusalError, UnreachableError, UnsentError
from crawler_project.extract.problems import DOWNLOAD
from crawler_project.job.run import JobRun
from crawler_project.meta import FIRST_BYTES, PART
from crawler_project.network.connector import (
    ConnectionRoute,
    GuardedConnector,
    RequestConnectionState,
    VerbatimRequest,
    connection_state,
)
from crawler_project.network.dial import ProbeResult, UpstreamProxy
from crawler_project.network.guard import BindAddress, bind_address, guard_of
from crawler_project.network.large_bodies import BodySpool
from crawler_project.network.messages import (
    MAX_HEADER_BYTES,
    LenientProtocol,
    ReplyProtocol,
    address_of,
    message_of,
)
from crawler_project.network.proxy_watch import ProxyWatch
from crawler_project.network.tls import tls_of
from crawler_project.reasons import Reason
from crawler_project.web.link_rules.scope import is_media
from crawler_project.web.urls import origin_of, split_origin

MAX_HEADERS = 2000
_REPEATABLE = ("GET", "HEAD", "OPTIONS", "DELETE", "TRACE")
_spool: ContextVar[BodySpool] = ContextVar("spool")


class HttpHandler(BaseStreamingDownloadHandler[aiohttp.ClientResponse]):
    """Downloads http and https URLs. Every way in which that fails is a ``PageError``."""

    supports_per_request_bindaddress = True
    protocol_class = ReplyProtocol

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job = JobRun.of(crawler)
        self._guard = guard_of(crawler)
        self._sessions: dict[ConnectionRoute, aiohttp.ClientSession] = {}
        self._proxy_watch = ProxyWatch()
        self._fail_on_dataloss_warned = True

    async def close(self) -> None:
        self._proxy_watch.close()
        for session in self._sessions.values():
            await session.close()

    async def download_request(self, request: Request) -> Response:
        _spool.set(spool := BodySpool(self._job, request))
        try:
            response = await super().download_request(request)
            return await spool.complete(response) if spool.file else response
        except PageError as error:
            is_malformed = error.reason is Reason.MALFORMED_REPLY
            if not (is_malformed and FIRST_BYTES.of(request)):
                raise
            # A page would go to Chromium now. robots.txt cannot, and would close its site.
            async with self._exchange(request, keep_alive=False, lenient=True) as reply:
                return await self._read_response(reply, request)
        finally:
            if spool.file:
                spool.file.close()

    def _make_request(
        self, request: Request, timeout: float
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        return self._exchange(request, keep_alive=True)

    @asynccontextmanager
    async def _exchange(
        self, request: Request, *, keep_alive: bool, lenient: bool = False
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        proxy, login = self._extract_proxy(request)
        upstream = UpstreamProxy.from_url(proxy, tls=True).with_header(login) if proxy else None
        source = bind_address(request.meta.get("bindaddress"))
        protocol_class = LenientProtocol if lenient else self.protocol_class
        route = ConnectionRoute(upstream, source, keep_alive, protocol_class)
        forwarded = bool(upstream and upstream.forwards and request.url.startswith("http:"))
        timeout = request.meta.get("download_timeout") or self._job.options.http.timeout
        state = RequestConnectionState(partial(self._job.before_write, request.url))
        connection_state.set(state)
        answered = False
        # A request that a failing proxy may have passed on is sent again only if that is harmless.
        is_watched = upstream and request.method in _REPEATABLE and self._manages_proxy(request)
        watched = upstream if is_watched else None
        try:
            state.message = self._message(request, to_proxy=forwarded)
            reply = self._session(route).request(
                request.method,
                yarl.URL(origin_of(request.url), encoded=True),
                allow_redirects=False,
            )
            async with (
                self._job.deadline(timeout),
                await (
                    self._proxy_watch.wait_for(reply, watched) if watched else reply
                ) as response,
            ):
                answered = True
                if upstream and forwarded and self._manages_proxy(request):
                    await _check_proxy(response, upstream, source or self._guard.source)
                yield response
        except TimeoutError:
            if watched and not answered and not self._job.abandoned:
                await self._proxy_watch.check(watched, ProbeResult.SILENT)
            if not state.connected:
                raise UnreachableError(Reason.TIMEOUT, f"no connection in {timeout:g} s") from None
            detail = f"no whole reply in {timeout:g} s (http.timeout)"
            raise PageError(Reason.TIMEOUT, detail, transient=True) from None
        except aiohttp.ClientResponseError as error:
            raise PageError(Reason.MALFORMED_REPLY, " ".join(error.message.split())) from None
        except (aiohttp.ClientConnectionError, OSError) as error:
            stale = state.reused and not answered and request.method in _REPEATABLE
            if watched and forwarded and not (answered or stale):
                await self._proxy_watch.check(watched, ProbeResult.HANGS_UP)
            kind = UnsentError if stale else PageError
            raise kind(Reason.CONNECTION, str(error) or repr(error), transient=True) from None
        except ValueError as error:
            known = InvalidHeaderName if isinstance(error, InvalidHeaderName) else None
            raise PageError(Reason.INVALID_URL, str(error), scrapy_type=known) from None

    def _manages_proxy(self, request: Request) -> bool:
        """Whether it is for the job to deal with a proxy that fails."""
        return True

    def _message(self, request: Request, *, to_proxy: bool) -> bytes:
        url = address_of(request)
        target = url if to_proxy else split_origin(url)[1] or "/"
        return message_of(request, target, to_proxy=to_proxy, host_first=True)

    async def _read_response(self, response: aiohttp.ClientResponse, request: Request) -> Response:
        if PART.of(request) == DOWNLOAD:
            return await self._save_file(response, request)
        if size := FIRST_BYTES.of(request):
            # Compression can make a body a little longer than its content.
            return await self._read_start(response, request, 2 * size)
        kind = response.headers.get("Content-Type", "")
        if not kind or "octet-stream" in kind:
            kind = mimetypes.guess_type(urlsplit(request.url).path)[0] or kind
        if "download_maxsize" in request.meta or not is_media(kind):
            return await super()._read_response(response, request)
        limit = request.meta["download_maxsize"] = self._job.options.limits.media_size
        try:
            return await super()._read_response(response, request)
        except PageError:
            detail = f"{kind} over {limit:,} bytes (limits.media_size)"
            raise PageError(Reason.MEDIA, detail) from None
        finally:
            del request.meta["download_maxsize"]

    async def _read_start(
        self, response: aiohttp.ClientResponse, request: Request, size: int
    ) -> Response:
        try:
            body = await response.content.readexactly(size)
        except asyncio.IncompleteReadError as ended:
            body = ended.partial
        except (aiohttp.ClientPayloadError, aiohttp.http.HttpProcessingError) as error:
            raise ResponseDataLossError(str(error)) from error
        headers = self._extract_headers(response)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return kind(body=body, **self._build_base_response_args(response, request, headers))

    async def _save_file(self, response: aiohttp.ClientResponse, request: Request) -> Response:
        """The response has no body, unless it is a web page, an error or a redirect."""
        from crawler_project.network.downloads import save_body

        if not 200 <= response.status < 300:
            return await super()._read_response(response, request)
        headers = self._extract_headers(response)
        head = Response(**self._build_base_response_args(response, request, headers))
        reply = await save_body(response, request, head, self._job)
        reply.headers.pop("Content-Encoding", None)
        return reply

    def _session(self, route: ConnectionRoute) -> aiohttp.ClientSession:
        if route not in self._sessions:
            session = self._sessions[route] = aiohttp.ClientSession(
                connector=GuardedConnector(self._guard, tls_of(self.crawler), route),
                request_class=VerbatimRequest,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                auto_decompress=False,
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
                max_headers=MAX_HEADERS,
            )
            # aiohttp's own second try would not wait for the host's turn.
            session._retry_connection = False
        return self._sessions[route]

    @staticmethod
    def _extract_headers(response: aiohttp.ClientResponse) -> Headers:
        # These are bytes already, and Headers would convert and check each several times.
        headers = Headers()
        for name, value in response.raw_headers:
            dict.setdefault(headers, name.title(), []).append(value)
        return headers

    @staticmethod
    def _build_base_response_args(
        response: aiohttp.ClientResponse, request: Request, headers: Headers
    ) -> Any:
        version = response.version
        return {
            "url": request.url,
            "status": response.status,
            "headers": headers,
            "protocol": version and f"HTTP/{version.major}.{version.minor}",
        }

    @staticmethod
    def _iter_body_chunks(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        chunks = response.content.iter_any()
        return chunks if response.content.is_eof() else _spool.get().divert(chunks)

    @staticmethod
    def _is_dataloss_exception(exc: Exception) -> bool:
        return isinstance(exc, aiohttp.ClientPayloadError | aiohttp.http.HttpProcessingError)

    @staticmethod
    def _cancel_maxsize(size: int, limit: int, request: Request, *, expected: bool) -> NoReturn:
        raise PageError(Reason.TOO_LARGE, f"the body is over {limit:,} bytes")


async def _check_proxy(
    response: aiohttp.ClientResponse, upstream: UpstreamProxy, source: BindAddress | None
) -> None:
    """Raise ``PageError`` if the reply is the proxy's own, and not the site's."""
    if _asks_to_sign_in(response) and await _is_from_proxy(response, upstream, source):
        raise ProxyRefusalError(f"{upstream} refused its credentials (HTTP {response.status})")
    if response.status >= 500 and _cannot_connect(response):
        raise UnreachableError(Reason.CONNECTION, f"{upstream} cannot reach {response.url.host}")


def _cannot_connect(response: aiohttp.ClientResponse) -> bool:
    """Whether an error page is the proxy's own, about a host that it did not reach."""
    server, error = (response.headers.get(name, "") for name in ("Server", "X-Squid-Error"))
    return server.startswith("tinyproxy") or error.startswith(("ERR_CONNECT_FAIL", "ERR_DNS_FAIL"))


def _asks_to_sign_in(response: aiohttp.ClientResponse) -> bool:
    """tinyproxy says 401 to a wrong password, not 407."""
    challenge = response.headers.get("WWW-Authenticate", "").lower()
    return response.status == 407 or (response.status == 401 and "tinyproxy" in challenge)


async def _is_from_proxy(
    response: aiohttp.ClientResponse, upstream: UpstreamProxy, source: BindAddress | None
) -> bool:
    """A site can answer 407 too, but only the proxy answers a request for a tunnel."""
    if upstream.scheme == "http":
        try:
            url = response.url
            (await upstream.tunnel(url.raw_host or "", url.port or 80, source)).close()
            return False
        except ProxyRefusalError:
            return True
        except PageError:
            pass  # Many proxies tunnel only to port 443.
    # A proxy must send a challenge, and removes a site's (RFC 9110, 11.7.1).
    return response.status == 401 or "Proxy-Authenticate" in response.headers
