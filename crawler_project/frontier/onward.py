"""A visit as data, for the worker that holds the host where it goes on."""

import json

from scrapy import Request, Spider

from crawler_project.frontier.requests import freeze, thaw
from crawler_project.frontier.store import Lease, Onward, Result
from crawler_project.frontier.visit import Visit
from crawler_project.web.links import Link


def onward_of(visit: Visit, first: Request, spider: Spider) -> Onward:
    """``first`` is the request as the store has it. Raises ``TypeError`` if the visit is not data.

    What middlewares have added since is left out. It may be a password, and they add it again.
    """
    request = visit.request
    headers = {name: values for name, values in first.headers.items() if name in request.headers}
    meta = {key: value for key, value in request.meta.items() if "proxy" not in key}
    meta |= {key: value for key, value in first.meta.items() if "proxy" in key}
    frozen = freeze(request.replace(headers=headers, meta=meta), spider, whole_meta=True)
    return Onward(visit.host, json.dumps([request.url, frozen, visit.spent, visit.result.final]))


def resumed(lease: Lease, onward: Onward, spider: Spider) -> Visit:
    url, frozen, spent, final = json.loads(onward.visit)
    # A referrer keeps the new URL from being taken for a seed, and so from being trusted as one.
    request = thaw(lease._replace(url=url, request=frozen, referrer=lease.url), spider, {})
    return Visit(
        lease, request, onward.host, Result(lease, final=final and Link(*final)), spent=spent
    )
