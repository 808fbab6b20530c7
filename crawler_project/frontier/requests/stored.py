"""Requests, and visits that go on in another worker, as JSON. Nothing is ever unpickled."""

import json
from base64 import b64decode, b64encode
from typing import Any

from scrapy import Request, Spider

from crawler_project.frontier.visit import PageVisit
from crawler_project.meta import SAME_DEPTH, SEED, SEED_BODY, VERBATIM
from crawler_project.store.codec.classes import ClassFinder, reference_to
from crawler_project.store.codec.decoder import ValueDecoder
from crawler_project.store.codec.encoder import Fidelity, encode
from crawler_project.store.values import Handoff, HttpExchange, PageLease, PageResult
from crawler_project.tiers.routing import ROUTE
from crawler_project.web.links import Link

NOT_DATA = (TypeError, RecursionError)
"""What ``dump_request`` raises for a request that cannot be stored."""

_NOT_STORED = {VERBATIM, SAME_DEPTH, ROUTE, "depth", "download_slot", "download_latency"}
_AS_THEY_ARE = ("body", "cookies", "cb_kwargs", "flags", "dont_filter")


def dump_request(
    request: Request,
    spider: Spider,
    *,
    whole_meta: bool = False,
    fidelity: Fidelity = Fidelity.SAME,
) -> str | None:
    """What the request has besides its URL and priority. Raises ``TypeError`` if it is not data."""
    left_out = {ROUTE} if whole_meta else _NOT_STORED
    fields: dict[str, Any] = {name: getattr(request, name) for name in _AS_THEY_ARE}
    fields |= {
        "callback": _method_name(request.callback, spider),
        "errback": _method_name(request.errback, spider),
        "method": request.method != "GET" and request.method,
        "encoding": request.encoding != "utf-8" and request.encoding,
        "headers": {
            name.decode("latin-1"): [value.decode("latin-1") for value in values]
            for name, values in request.headers.items()
        },
        "meta": {key: value for key, value in request.meta.items() if key not in left_out},
    }
    if SEED_BODY in request.meta:
        del fields["body"]
    fields = {name: value for name, value in fields.items() if value}
    if type(request) is not Request:
        own = set(request.attributes) - set(Request.attributes)
        fields |= {"class": reference_to(type(request))} | {
            name: getattr(request, name) for name in own
        }
    return encode(fields, fidelity) if fields else None


def load_request(lease: PageLease, spider: Spider, usual_meta: dict[str, Any]) -> Request:
    """Raises ``TypeError`` or ``AttributeError`` if the spider has changed too much."""
    if lease.referrer is None:
        usual_meta[SEED] = lease.url
    if lease.request is None:
        return Request(lease.url, meta=usual_meta, priority=lease.priority)
    classes = ClassFinder()
    fields = ValueDecoder(classes).read(lease.request)
    kind = classes.require(fields.pop("class")) if "class" in fields else Request
    if not issubclass(kind, Request):
        raise TypeError(f"{kind} is not a class of requests")
    fields["meta"] = usual_meta | fields.get("meta", {})
    headers = fields.get("headers", {}).items()
    fields["headers"] = {name: [v.encode("latin-1") for v in values] for name, values in headers}
    for role in {"callback", "errback"} & fields.keys():
        fields[role] = getattr(spider, fields[role])
    return kind(url=lease.url, priority=lease.priority, **fields)


def _method_name(callback: Any, spider: Spider) -> str | None:
    if callback is None:
        return None
    name: str = getattr(callback, "__name__", "")
    if getattr(spider, name, None) != callback:
        raise TypeError(f"its callback {name} is not a method of the spider")
    return name


def handoff_of(visit: PageVisit, first: Request, spider: Spider) -> Handoff:
    """The visit as data. Raises ``TypeError`` if it cannot be stored.

    ``first`` is the request as the store has it. What middlewares have added since is left out: it
    may be a password, and they add it again.
    """
    request = visit.request
    headers = {name: values for name, values in first.headers.items() if name in request.headers}
    meta = {key: value for key, value in request.meta.items() if "proxy" not in key}
    meta |= {key: value for key, value in first.meta.items() if "proxy" in key}
    request = request.replace(headers=headers, meta=meta)
    stored = dump_request(request, spider, whole_meta=True, fidelity=Fidelity.COPY)
    hops = [(key, b64encode(data).decode(), id_) for key, data, id_ in visit.result.exchanges]
    fields = [request.url, stored, visit.spent, visit.result.final, *hops]
    return Handoff(visit.host, json.dumps(fields))


def resume_handoff(lease: PageLease, handoff: Handoff, spider: Spider) -> PageVisit:
    """The visit that another worker stored with ``handoff_of``."""
    url, stored, spent, final, *hops = json.loads(handoff.visit)
    # A referrer keeps the new URL from being taken for a seed, and so from being trusted as one.
    request = load_request(lease._replace(url=url, request=stored, referrer=lease.url), spider, {})
    result = PageResult(lease, final=final and Link(*final))
    result.exchanges = tuple(HttpExchange(key, b64decode(data), id_) for key, data, id_ in hops)
    return PageVisit(lease, request, handoff.host, result, spent=spent)
