"""Decompression that gives the whole body or a reason."""

import traceback
from io import BytesIO

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler_project.errors import PageError
from crawler_project.network.responses import codings_in
from crawler_project.reasons import Reason
from crawler_project.web.content_coding import codings_of, cut_short, decode


class CompressionMiddleware(HttpCompressionMiddleware):
    """Raises ``PageError`` for a body that is cut, damaged or inflates past the limit."""

    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if not (codings := codings_in(response)):
            return response
        if not response.body:
            has_end = response.headers.keys() & {b"Content-Length", b"Transfer-Encoding"}
            if response.status == 200 and request.method != "HEAD" and not has_end:
                raise cut_short(codings[-1])
            return response
        try:
            return super().process_response(request, response)
        except PageError:
            if 200 <= response.status < 300:
                raise
            return response.replace(body=b"")  # The status says more than the body's fault.

    def _handle_encoding(
        self, body: bytes, content_encoding: list[bytes], max_size: int
    ) -> tuple[bytes, list[bytes]]:
        codings = codings_of(b",".join(content_encoding).decode("latin-1"))
        return decode(BytesIO(body), codings, max_size), []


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
