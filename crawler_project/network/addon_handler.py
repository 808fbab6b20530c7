"""The HTTP tier for another project's spider, which must not tell it from Scrapy's own handler."""

from collections import deque
from collections.abc import AsyncIterator
from functools import lru_cache
from io import BytesIO
from ipaddress import ip_address
from typing import Any

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import DownloadCancelledError, ResponseDataLossError
from scrapy.http import Headers, Response
from twisted.internet.ssl import Certificate
from twisted.web.client import URI

from crawler_project.errors import PageError, UnsentError
from crawler_project.meta import CHOSEN_PROXY, OURS
from crawler_project.network.connector import connection_state
from crawler_project.network.failures import as_scrapy_raises
from crawler_project.network.handler import HttpHandler
from crawler_project.network.messages import LenientProtocol, address_of, message_of
from crawler_project.network.responses import codings_in
from crawler_project.reasons import Reason
from crawler_project.web.content_coding import decoded
from crawler_project.web.urls import is_route

_HOP_BY_HOP = (
    b"Connection",
    b"Keep-Alive",
    b"Te",
    b"Trailers",
    b"Transfer-Encoding",
    b"Upgrade",
    b"Proxy-Connection",
)

_certificate_of = lru_cache(maxsize=256)(Certificate.load)


def _scrapy_decodes(body: bytes, codings: list[str], limit: int) -> bool:
    try:
        for coding in reversed(codings):
            body = HttpCompressionMiddleware._decode(body, coding.encode(), limit)
    except Exception:  # Each codec has errors of its own.
        return False
    return True


class AddonHttpHandler(HttpHandler):
    """Sends the bytes, gives the responses and raises the exceptions that Scrapy's own would.

    An exception has the ``PageError`` as its cause. An ``UnsentError`` that the frontier deals
    with, such as a failure of a proxy of the job's list, is raised as it is.
    """

    protocol_class = LenientProtocol

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._fail_on_dataloss_warned = False
        spider = crawler.spider
        self._default_maxsize = getattr(spider, "download_maxsize", self._default_maxsize)
        self._default_warnsize = getattr(spider, "download_warnsize", self._default_warnsize)

    async def download_request(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except PageError as error:
            is_projects = error.reason is Reason.PROXY and not self._manages_proxy(request)
            if isinstance(error, UnsentError) and not is_projects:
                raise
            raise as_scrapy_raises(error) from error

    async def _download(self, request: Request) -> Response:
        try:
            return await super().download_request(request)
        except UnsentError as error:
            if error.reason is not Reason.CONNECTION:
                raise
        # The server had closed a connection that was kept alive, which Scrapy hides too.
        async with self._exchange(request, keep_alive=False) as response:
            return await self._read_response(response, request)

    def _manages_proxy(self, request: Request) -> bool:
        return CHOSEN_PROXY in request.meta or not request.meta.get("proxy")

    def _message(self, request: Request, *, to_proxy: bool) -> bytes:
        target = address_of(request)
        if not to_proxy:
            target = URI.fromBytes(target.encode()).originForm.decode()  # type: ignore[no-untyped-call]
        return message_of(request, target, to_proxy=to_proxy, host_first=False)

    async def _read_response(self, response: aiohttp.ClientResponse, request: Request) -> Response:
        request.meta["download_latency"] = connection_state.get().latency()
        reply = await super()._read_response(response, request)
        has_end = "Transfer-Encoding" in response.headers or b"Content-Length" in reply.headers
        if not has_end and not reply.flags:
            reply.flags.append("partial")
        if reply.body and reply.status != 206 and set(reply.flags) <= {"partial"}:
            self._check_coding(reply, request)
        return reply

    def _check_coding(self, reply: Response, request: Request) -> None:
        """Treat it as data loss if Scrapy would decode a part of the body and say nothing."""
        codings = codings_in(reply)
        if not (codings and self.crawler.settings.getbool("COMPRESSION_ENABLED")):
            return
        if request.meta.get(OURS) == "robots.txt":  # Scrapy obeys the part, and no rule is lost.
            return
        limit = request.meta.get("download_maxsize", self._default_maxsize)
        try:
            deque(decoded(BytesIO(reply.body), codings, limit), maxlen=0)
        except PageError as error:
            if not (error.transient and _scrapy_decodes(reply.body, codings, limit)):
                return
            fails = request.meta.get("download_fail_on_dataloss", self._fail_on_dataloss)
            if fails and 200 <= reply.status < 300:
                error.scrapy_type = ResponseDataLossError
                raise
            reply.flags.append("dataloss")

    @staticmethod
    def _extract_headers(response: aiohttp.ClientResponse) -> Headers:
        headers = HttpHandler._extract_headers(response)
        for name in _HOP_BY_HOP:
            headers.pop(name, None)
        length = headers.pop(b"Content-Length", None)
        if response.method == "HEAD":
            length = length or [b"0"]
        elif response.status in (204, 304):
            length = [b"0"]
        return Headers([(b"Content-Length", length), *headers.items()]) if length else headers

    @staticmethod
    def _build_base_response_args(
        response: aiohttp.ClientResponse, request: Request, headers: Headers
    ) -> Any:
        peer = connection_state.get().peer
        url, _, fragment = request.url.partition("#")
        return HttpHandler._build_base_response_args(response, request, headers) | {
            # A browser needs the route of a single-page application.
            "url": request.url if is_route(fragment) else url,
            "ip_address": peer.address and ip_address(peer.address),
            "certificate": peer.certificate and _certificate_of(peer.certificate),
        }

    @staticmethod
    async def _iter_body_chunks(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        try:
            async for chunk in response.content.iter_any():
                yield chunk
        except aiohttp.ClientPayloadError:
            # aiohttp reports the loss ahead of the bytes that came before it.
            if rest := response.content._read_nowait(-1):
                yield rest
            raise

    @staticmethod
    def _cancel_maxsize(size: int, limit: int, request: Request, *, expected: bool) -> None:  # type: ignore[override]
        if request.method == "HEAD":  # The size is that of a body which is not coming.
            return
        try:
            BaseStreamingDownloadHandler._cancel_maxsize(size, limit, request, expected=expected)
        except DownloadCancelledError as error:
            detail = str(error).partition(" in request ")[0]  # The URL may hold a password.
            raise PageError(Reason.TOO_LARGE, detail, scrapy_type=type(error)) from None
