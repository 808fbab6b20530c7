"""Requests as data: nothing that is read from a store is unpickled."""

import base64
import json
from typing import Any

from scrapy import Request, Spider
from scrapy.utils.request import request_from_dict

from crawler_project.frontier.store import SEED_PRIORITY, Entry, Lease
from crawler_project.meta import ROUTE, SAME_DEPTH, SEED, VERBATIM
from crawler_project.web.links import LinkReader
from crawler_project.web.urls import host_of, origin_of, page_id

_NOT_STORED = {VERBATIM, SAME_DEPTH, ROUTE, "depth", "download_slot", "download_latency"}


def entry_of(request: Request, spider: Spider, links: LinkReader, parent: Lease | None) -> Entry:
    """Two requests are one page if they have the same method, body and canonical URL."""
    url = request.url
    page = links.link(url).id
    if request.method != "GET" or request.body:
        page = page_id(f"{request.method} {page} {request.body.hex()}")
    data = _freeze(request, spider)
    if parent is None:
        return Entry(page, url, host_of(url), 0, SEED_PRIORITY + request.priority, None, data)
    depth = parent.depth + (not request.meta.get(SAME_DEPTH))
    return Entry(page, url, host_of(url), depth, request.priority, parent.id, data)


def _freeze(request: Request, spider: Spider) -> str | None:
    """What the request has besides its URL and priority. Raises ``TypeError`` if it is not data."""
    fields: dict[str, Any] = {
        "callback": _method_name(request.callback, spider),
        "errback": _method_name(request.errback, spider),
        "method": request.method != "GET" and request.method,
        "body": request.body and base64.b64encode(request.body).decode(),
        "headers": request.headers
        and {
            name.decode("latin-1"): [value.decode("latin-1") for value in values]
            for name, values in request.headers.items()
        },
        "cookies": request.cookies,
        "meta": {key: value for key, value in request.meta.items() if key not in _NOT_STORED},
        "cb_kwargs": request.cb_kwargs,
        "flags": request.flags,
    }
    fields = {name: value for name, value in fields.items() if value}
    return json.dumps(fields) if fields else None


def thaw(lease: Lease, spider: Spider) -> Request:
    fields = json.loads(lease.request) if lease.request else {}
    meta = fields.pop("meta", {}) | {VERBATIM: True, "depth": lease.depth}
    if lease.referrer is None:
        meta.setdefault(SEED, lease.url)
    if not fields:
        request = Request(lease.url, meta=meta, priority=lease.priority)
    else:
        fields["body"] = base64.b64decode(fields.get("body", ""))
        fields["headers"] = {
            name: [value.encode("latin-1") for value in values]
            for name, values in fields.get("headers", {}).items()
        }
        fields |= {"url": lease.url, "meta": meta, "priority": lease.priority}
        request = request_from_dict(fields, spider=spider)
    if lease.referrer and origin_of(lease.referrer) == origin_of(lease.url):
        request.headers.setdefault("Referer", lease.referrer.partition("#")[0])
    return request


def _method_name(callback: Any, spider: Spider) -> str | None:
    if callback is None:
        return None
    name: str = getattr(callback, "__name__", "")
    if getattr(spider, name, None) != callback:
        raise TypeError(f"{callback!r} is not a method of the spider")
    return name
