"""Decompression that gives the whole body or a reason."""

import traceback
from io import BytesIO
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.responsetypes import responsetypes

from crawler_project.errors import PageError
from crawler_project.job.body_budget import LARGE
from crawler_project.job.run import JobRun
from crawler_project.meta import FIRST_BYTES
from crawler_project.network.large_bodies import wait_for_room
from crawler_project.network.responses import codings_in
from crawler_project.reasons import Reason
from crawler_project.web.content_coding import cut_short, decode, decode_start


class CompressionMiddleware(HttpCompressionMiddleware):
    """Raises ``PageError`` for a body that is cut, damaged or inflates past the limit."""

    _job: JobRun

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._job = JobRun.of(crawler)
        return middleware

    async def process_response(self, request: Request, response: Response) -> Response:  # type: ignore[override]
        if not (codings := codings_in(response)):
            return response
        if not response.body:
            has_end = response.headers.keys() & {b"Content-Length", b"Transfer-Encoding"}
            if response.status == 200 and request.method != "HEAD" and not has_end:
                raise cut_short(codings[-1])
            return response
        try:
            body = await self._content(request, BytesIO(response.body), codings)
        except PageError:
            if 200 <= response.status < 300:
                raise
            body = b""  # The status says more than the body's fault.
        if self.stats:
            self.stats.inc_value("httpcompression/response_bytes", len(body))
            self.stats.inc_value("httpcompression/response_count")
        del response.headers["Content-Encoding"]
        kind = responsetypes.from_args(headers=response.headers, url=response.url, body=body)
        unknown = {"encoding": None} if issubclass(kind, TextResponse) else {}
        return response.replace(cls=kind, body=body, **unknown)

    async def _content(self, request: Request, body: BytesIO, codings: list[str]) -> bytes:
        if size := FIRST_BYTES.of(request):
            return decode_start(body.getvalue(), codings, size)
        limit = request.meta.get("download_maxsize", self._max_size)
        if not 0 < limit <= LARGE:
            try:
                return decode(body, codings, LARGE)
            except PageError as error:
                if error.reason is not Reason.TOO_LARGE:
                    raise
            await wait_for_room(self._job, request, body, codings, limit)
        return decode(body, codings, limit)


class AddonCompressionMiddleware(HttpCompressionMiddleware):
    """Does what Scrapy's does. An exception has the ``PageError`` as its cause.

    A body that is cut is the handler's to find, since only its exceptions are retried.
    """

    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if request.method != "HEAD" and (codings := codings_in(response)):
            # Scrapy stops at a word that it does not know, as in "gzip, UTF-8".
            response.headers.setlist("Content-Encoding", [", ".join(codings)])
        try:
            return super().process_response(request, response)
        except IgnoreRequest as error:
            # Its frames hold all that was inflated, and would until the collector's next full pass.
            traceback.clear_frames((error.__cause__ or error).__traceback__)
            limit = request.meta.get("download_maxsize", self._max_size)
            raise error from PageError(Reason.TOO_LARGE, f"the body inflates past {limit:,} bytes")
        except Exception as error:  # Each codec has errors of its own.
            raise error from PageError(Reason.BAD_ENCODING, f"the body is damaged: {error}")
