"""Scrapy's decompression, with a reason for each way in which it fails."""

import traceback

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.media_types import NO_CODING

_NO_CODING = {name.encode() for name in NO_CODING}
_UNDECODED = {b"compress", b"x-compress", b"dcb", b"dcz", b"sdch", b"aes128gcm"}


class CompressionMiddleware(HttpCompressionMiddleware):
    """Raises ``PageError`` for a body that cannot be decoded or inflates past the limit."""

    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        coding = response.headers.get("Content-Encoding")
        if coding is None or coding.lower() in _NO_CODING or not response.body:
            return response
        if coding.lower() in _UNDECODED:
            raise PageError(Reason.BAD_ENCODING, f"cannot decode {coding.decode()}")
        try:
            return super().process_response(request, response)
        except Exception as error:  # Each codec has errors of its own.
            if not (200 <= response.status < 300 or isinstance(error, IgnoreRequest)):
                return response
            raise self._page_error(request, error) from None

    def _page_error(self, request: Request, error: Exception) -> PageError:
        if not isinstance(error, IgnoreRequest):
            return PageError(Reason.BAD_ENCODING, f"the body is damaged: {error}")
        # Its frames hold all that was inflated, and would until the collector's next full pass.
        traceback.clear_frames((error.__cause__ or error).__traceback__)
        limit = request.meta.get("download_maxsize", self._max_size)
        return PageError(Reason.TOO_LARGE, f"the body inflates past {limit:,} bytes")


class AddonCompressionMiddleware(CompressionMiddleware):
    """Does just what Scrapy's does. An exception has the ``PageError`` as its cause."""

    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        try:
            return HttpCompressionMiddleware.process_response(self, request, response)
        except Exception as error:
            raise error from self._page_error(request, error)
