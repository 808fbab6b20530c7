"""Stream a reply's body into the job's folder of files."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from email.message import Message

import aiohttp
from scrapy import Request
from scrapy.http import Response

from crawler_project.errors import OutputError, PageError, UnsentError
from crawler_project.job.files import file_name
from crawler_project.job.run import JobRun
from crawler_project.meta import SAVED_FILE
from crawler_project.network.large_bodies import scratch_file
from crawler_project.network.responses import codings_in
from crawler_project.reasons import Reason
from crawler_project.web.content_coding import decoded
from crawler_project.web.media_types import media_type

_CHUNK = 256 * 1024
_MARKUP = ("text/html", "application/xhtml+xml")


async def save_body(
    response: aiohttp.ClientResponse, request: Request, head: Response, job: JobRun
) -> Response:
    """Returns ``head``, the reply without its body. A web page is not saved, and is given to it.

    Raises ``PageError`` if the body is not the whole file. A disk that fails stops the job.
    """
    if response.status == 206:
        raise PageError(Reason.HTTP_STATUS, "HTTP 206")
    chunks = _body(response, job.options.limits.body_size)
    if (codings := codings_in(head)) and response.content_length != 0 and response.status != 204:
        chunks = _decoded(chunks, codings, job)
    try:
        start = await anext(chunks, b"")
        if media_type("", start) in _MARKUP and response.content_type in _MARKUP:
            return head.replace(body=b"".join([start, *[chunk async for chunk in chunks]]))
        saved = await job.files.save(name_of(request, head), _after(start, chunks))
    except OutputError as error:
        job.fail(error)
        raise UnsentError(Reason.ERROR, str(error), transient=True) from None
    except (aiohttp.ClientPayloadError, aiohttp.http.HttpProcessingError):
        raise PageError(Reason.CONNECTION, "the reply was cut short", transient=True) from None
    request.meta[SAVED_FILE] = saved._asdict()
    return head


def name_of(request: Request, response: Response) -> str:
    """The name that the reply's body has in the folder."""
    message = Message()
    for name in ("Content-Type", "Content-Disposition"):
        message[name] = (response.headers.get(name) or b"").decode(errors="replace")
    url = request.meta.get("redirect_urls", [request.url])[0]
    return file_name(url, message["Content-Type"], offered=message.get_filename(""))


def names_data(name: str) -> bool:
    """Whether a file's name is that of a picture, say, which a web page cannot be."""
    return mimetypes.guess_type(name)[0] not in (None, *_MARKUP)


async def _after(start: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield start
    async for chunk in rest:
        yield chunk


async def _decoded(
    chunks: AsyncIterator[bytes], codings: list[str], job: JobRun
) -> AsyncIterator[bytes]:
    with scratch_file(job) as encoded:
        async for chunk in chunks:
            encoded.write(chunk)
        for piece in filter(None, decoded(encoded, codings, job.options.limits.body_size)):
            yield piece
            await asyncio.sleep(0)


async def _body(response: aiohttp.ClientResponse, limit: int) -> AsyncIterator[bytes]:
    too_large = PageError(Reason.TOO_LARGE, f"the body is over {limit:,} bytes (limits.body_size)")
    if (response.content_length or 0) > limit:
        raise too_large
    size = 0
    async for chunk in response.content.iter_chunked(_CHUNK):
        if (size := size + len(chunk)) > limit:
            raise too_large
        yield chunk
