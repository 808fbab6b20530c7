"""HTTP messages as bytes, where aiohttp would change a request or refuse a reply."""

import re
from asyncio import AbstractEventLoop
from typing import Any
from urllib.parse import quote

from aiohttp import ClientPayloadError
from aiohttp.client_proto import ResponseHandler
from aiohttp.http import HttpProcessingError
from scrapy import Request
from twisted.web.http_headers import Headers as TwistedHeaders

from crawler_project.web.urls import host_of, without_credentials

MAX_HEADER_BYTES = 256 * 1024
"""What Chromium accepts."""

_NOT_IN_A_URL = re.compile(r"[^!-~]+")
_METHOD = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb"HTTP/(1\.0|2\.0)?\S* +(\d+)")


def address_of(request: Request) -> str:
    """The URL as it is sent. Only what would break the request's first line is escaped."""
    url = without_credentials(request.url).partition("#")[0]
    return _NOT_IN_A_URL.sub(lambda run: quote(run[0], errors="replace"), url)


def message_of(request: Request, target: str, *, to_proxy: bool, host_first: bool) -> bytes:
    """Raises ``ValueError`` for a method or a header's name that HTTP does not allow."""
    if not _METHOD.fullmatch(request.method):
        raise ValueError(f"{request.method!r} is not an HTTP method")
    # These spell names as Scrapy's own handler does, and keep each value on one line.
    headers = TwistedHeaders()
    if request.body or request.method in ("POST", "PUT"):
        headers.addRawHeader(b"Content-Length", b"%d" % len(request.body))
    if host_first:
        headers.addRawHeader(b"Host", _host(request))
    for name, values in dict.items(request.headers):
        if name not in (b"Content-Length", b"Host", b"Proxy-Authorization"):
            headers.setRawHeaders(name, values)
        elif name == b"Host" or (name == b"Proxy-Authorization" and to_proxy):
            headers.setRawHeaders(name, values or headers.getRawHeaders(name, []))
    if not headers.getRawHeaders(b"Host"):
        headers.addRawHeader(b"Host", _host(request))
    lines = [f"{request.method} {target} HTTP/1.1".encode()]
    lines += [name + b": " + one for name, values in headers.getAllRawHeaders() for one in values]
    return b"\r\n".join([*lines, b"", request.body])


def _host(request: Request) -> bytes:
    usual_port = ":443" if request.url.startswith("https") else ":80"
    return host_of(request.url).removesuffix(usual_port).encode()


class ReplyProtocol(ResponseHandler):
    """Fails a body at a damaged chunk. aiohttp would leave its reader to wait for the timeout."""

    def set_exception(self, exc: BaseException, *cause: Any) -> None:
        super().set_exception(exc, *cause)
        body = self._payload if isinstance(exc, HttpProcessingError) else None
        if body and not (body.is_eof() or body.exception()):
            body.set_exception(ClientPayloadError(str(exc)))


class LenientProtocol(ReplyProtocol):
    """Mends the head of a reply that Scrapy's own handler reads and aiohttp's parser refuses."""

    def __init__(self, loop: AbstractEventLoop) -> None:
        super().__init__(loop)
        self._head: bytes | None = None
        """What has come of the head, while one is due."""

    def set_response_params(self, **params: Any) -> None:
        super().set_response_params(**params)
        self._head = b""

    def data_received(self, data: bytes) -> None:
        while self._head is not None and data:
            data, self._head = self._head + data, None
            if end := _END_OF_HEAD.search(data):
                status = _STATUS_LINE.match(data)
                if not status:
                    break
                super().data_received(_mended(status, data[: end.start()]))
                data = data[end.end() :]
                if status[2].startswith(b"1"):
                    self._head = b""
            elif b"HTTP/".startswith(data[:5]) and len(data) < MAX_HEADER_BYTES:
                data, self._head = b"", data
        super().data_received(data)


def _mended(status: re.Match[bytes], head: bytes) -> bytes:
    """With no line that is not a header, and with one statement of the body's length."""
    lines = re.sub(rb"\r?\n(?=[ \t])", b"", head).split(b"\n")[1:]
    fields = [re.sub(rb"[\r\0]", b" ", line.rstrip(b"\r")).partition(b":") for line in lines]
    kept, lengths, is_chunked = [], set[bytes](), False
    for name, colon, value in fields:
        if name.lower() == b"content-length":
            lengths.update(length.strip() for length in value.split(b","))
        elif name.lower() == b"transfer-encoding" and is_chunked:
            continue
        elif colon:
            kept.append(name + colon + value)
            is_chunked |= name.lower() == b"transfer-encoding"
    if not is_chunked:
        kept += [b"Content-Length: " + length for length in lengths]
    start = b"HTTP/%s %s" % (status[1] or b"1.1", status[2])
    return b"\r\n".join([start + b" ", *kept, b"", b""])
