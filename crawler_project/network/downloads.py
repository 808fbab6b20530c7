"""Stream a reply's body into the job's folder of files."""

import mimetypes
from collections.abc import AsyncIterator
from urllib.parse import urlsplit

import aiohttp
from aiohttp.http_exceptions import ContentEncodingError
from scrapy import Request

from crawler_project.errors import OutputError, PageError, UnsentError
from crawler_project.job.files import SavedFile, file_name
from crawler_project.job.run import JobRun
from crawler_project.reasons import Reason
from crawler_project.web.media_types import NO_CODING

_DECODED = {"gzip", "deflate", "br", "zstd"}
"""What aiohttp undoes as it reads."""
_CHUNK = 256 * 1024
_MARKUP = ("text/html", "application/xhtml+xml")


async def save_body(response: aiohttp.ClientResponse, request: Request, job: JobRun) -> SavedFile:
    """Raises ``PageError`` if the body is not the whole file. A disk that fails stops the job."""
    coding = response.headers.get("Content-Encoding", "").lower()
    if coding not in _DECODED | NO_CODING:
        raise PageError(Reason.BAD_ENCODING, f"cannot decode {coding}")
    if response.status == 206:
        raise PageError(Reason.HTTP_STATUS, "HTTP 206")
    url = request.meta.get("redirect_urls", [request.url])[0]
    offered = response.content_disposition and response.content_disposition.filename
    name = file_name(url, response.headers.get("Content-Type", ""), offered=offered or "")
    try:
        return await job.files.save(name, _body(response, url, job.options.limits.body_size))
    except OutputError as error:
        job.fail(error)
        raise UnsentError(Reason.ERROR, str(error), transient=True) from None
    except (aiohttp.ClientPayloadError, aiohttp.http.HttpProcessingError) as error:
        if isinstance(error.__cause__ or error, ContentEncodingError):
            raise PageError(Reason.BAD_ENCODING, "the body is damaged") from None
        raise PageError(Reason.CONNECTION, "the reply was cut short", transient=True) from None


async def _body(response: aiohttp.ClientResponse, url: str, limit: int) -> AsyncIterator[bytes]:
    too_large = PageError(Reason.TOO_LARGE, f"the body is over {limit:,} bytes (limits.body_size)")
    if (response.content_length or 0) > limit:
        raise too_large
    size = 0
    async for chunk in response.content.iter_chunked(_CHUNK):
        if not size and _is_page_in_place_of(url, response.content_type, chunk):
            raise PageError(Reason.NOT_A_FILE, "the server gave a web page in its place")
        if (size := size + len(chunk)) > limit:
            raise too_large
        yield chunk


def _is_page_in_place_of(url: str, content_type: str, start: bytes) -> bool:
    """As a sign-in form is, or an error page with the status 200, where the URL names a picture."""
    named = mimetypes.guess_type(urlsplit(url).path)[0]
    expects_data = named is not None and named not in _MARKUP and "php" not in named
    is_html = start.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html"))
    return expects_data and content_type in _MARKUP and is_html
