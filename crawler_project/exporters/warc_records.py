"""Requests, responses and rendered pages as WARC records, with no cookie or credential in them.

Each record is a gzip member of its own, as readers that seek in a ``.warc.gz`` need.
"""

import gzip
import re
import uuid
from collections.abc import Collection
from datetime import UTC, datetime
from http.client import responses as REASON_PHRASES
from io import BytesIO
from typing import Any

from scrapy import Request
from scrapy.http import Headers, Response
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler_project import __version__
from crawler_project.store.values import HttpExchange
from crawler_project.web.urls import host_of, page_id, split_origin, without_credentials

# A secret can be sent under any name, so only these of a request's headers are kept.
_PUBLIC_HEADERS = {"accept", "accept-encoding", "accept-language", "content-type", "user-agent"}
_PUBLIC_HEADERS |= {"if-modified-since", "if-none-match", "range", "referer"}
_SECRET_HEADER = re.compile(r"cookie|authorization|authentication|token|secret|session|api-?key")
_FRAMING_HEADERS = {"transfer-encoding", "content-length", "trailer"}
_PASSWORD = rb"(?:passw(?:or)?d|pwd|(?<![a-z])pass(?![a-z])|secret)[\w%\]]{0,40}"
_PASSWORD_FIELD = re.compile(rb'%b(?:=|\\?"?\s{0,9}:|"\r\n)' % _PASSWORD, re.IGNORECASE)

_Fields = list[tuple[str, str]]


class _VerbatimHeaders(StatusAndHeaders):  # type: ignore[misc]
    """warcio would percent-encode the bytes that are not ASCII."""

    def compute_headers_buffer(self, header_filter: None = None) -> None:
        self.headers_buff = self.to_bytes(encoding="latin-1")


def is_sign_in(request: Request) -> bool:
    """Whether the request's body has a field for a password, in a form or in JSON."""
    return bool(_PASSWORD_FIELD.search(request.body))


def exchange_of(request: Request, response: Response, own_headers: Collection[str]) -> HttpExchange:
    """``response`` is as it came. ``own_headers`` are the user's, which a server may echo."""
    address = without_credentials(request.url)
    url, response_id = address.partition("#")[0], _record_id(uuid.uuid4())
    shared = {"WARC-Date": _date(datetime.now(UTC))}
    about = shared | {"WARC-Record-ID": response_id}
    if {"dataloss", "download_stopped"}.intersection(response.flags):
        about["WARC-Truncated"] = "unspecified"
    received = _response_head(request, response, own_headers)
    data = _record("response", url, response.body, about, http_headers=received)
    about = shared | {"WARC-Concurrent-To": response_id}
    data += _record("request", url, request.body, about, http_headers=_request_head(request, url))
    key = page_id(f"{request.method} {address} {response.status} {request.body.hex()}")
    return HttpExchange(key, data, response_id)


def with_rendering(fetched: HttpExchange | None, url: str, rendered: Response) -> HttpExchange:
    """Add the page's DOM. If only a browser could read the reply, there is none to refer to."""
    about = {"WARC-Refers-To": fetched.response_id} if fetched else {}
    kind, url = "conversion" if fetched else "resource", without_credentials(url)
    media_type = f"text/html; charset={getattr(rendered, 'encoding', 'utf-8')}"
    data = _record(kind, url, rendered.body, about, warc_content_type=media_type)
    exchange = fetched or HttpExchange(page_id(url), b"", "")
    return exchange._replace(data=exchange.data + data)


def file_header(started_at: float) -> bytes:
    """The ``warcinfo`` record. It is the same each time that a job is written."""
    about = {
        "WARC-Date": _date(datetime.fromtimestamp(started_at, UTC)),
        "WARC-Record-ID": _record_id(uuid.uuid5(uuid.NAMESPACE_URL, f"tiercrawl:{started_at}")),
    }
    fields = f"software: tiercrawl/{__version__}\r\nformat: WARC File Format 1.1\r\n"
    return _record("warcinfo", "", fields.encode(), about)


def _request_head(request: Request, url: str) -> _VerbatimHeaders:
    fields = [("Host", host_of(url))]
    fields += [one for one in _fields(request.headers) if one[0].lower() in _PUBLIC_HEADERS]
    fields += [("Content-Length", str(len(request.body)))] if request.body else []
    line = f"{request.method} {split_origin(url)[1] or '/'} HTTP/1.1"
    return _VerbatimHeaders(line, fields, is_http_request=True)


def _response_head(request: Request, response: Response, own: Collection[str]) -> _VerbatimHeaders:
    """The body is stored without its chunked framing, so its length takes the place of that."""
    has_body = request.method != "HEAD" and response.status not in (204, 304)
    left_out = {name.lower() for name in own} - _PUBLIC_HEADERS
    left_out |= _FRAMING_HEADERS if has_body else {"transfer-encoding"}
    fields = [
        (name, value)
        for name, value in _fields(response.headers)
        if name.lower() not in left_out and not _SECRET_HEADER.search(name.lower())
    ]
    fields += [("Content-Length", str(len(response.body)))] if has_body else []
    line = f"{response.status} {REASON_PHRASES.get(response.status, '')}"
    return _VerbatimHeaders(line, fields, protocol=response.protocol or "HTTP/1.1")


def _fields(headers: Headers) -> _Fields:
    fields = []
    for name, values in headers.items():
        for value in values:
            text = re.sub(r"[\r\n]+", " ", value.decode("latin-1"))
            is_url = name in (b"Referer", b"Location") and text.startswith(("http:", "https:"))
            fields.append((name.decode("latin-1"), without_credentials(text) if is_url else text))
    return fields


def _record(kind: str, url: str, body: bytes, about: dict[str, str], **more: Any) -> bytes:
    # warcio's own compression is at the slowest level, and this runs for every page of a crawl.
    writer = WARCWriter(file := BytesIO(), gzip=False, warc_version="1.1")
    record = writer.create_warc_record(
        url, kind, BytesIO(body), len(body), warc_headers_dict=about, **more
    )
    writer.write_record(record)
    return gzip.compress(file.getvalue(), compresslevel=4, mtime=0)


def _record_id(number: uuid.UUID) -> str:
    return f"<{number.urn}>"


def _date(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
