"""A visit as data, for the worker that holds the host where it goes on."""

import json

from scrapy import Request, Spider

from crawler_project.frontier.requests.stored import dump_request, load_request
from crawler_project.frontier.visit import PageVisit
from crawler_project.store.values import Handoff, PageLease, PageResult
from crawler_project.web.links import Link


def handoff_of(visit: PageVisit, first: Request, spider: Spider) -> Handoff:
    """``first`` is the request as the store has it. Raises ``TypeError`` if the visit is not data.

    What middlewares have added since is left out. It may be a password, and they add it again.
    """
    request = visit.request
    headers = {name: values for name, values in first.headers.items() if name in request.headers}
    meta = {key: value for key, value in request.meta.items() if "proxy" not in key}
    meta |= {key: value for key, value in first.meta.items() if "proxy" in key}
    frozen = dump_request(request.replace(headers=headers, meta=meta), spider, whole_meta=True)
    return Handoff(visit.host, json.dumps([request.url, frozen, visit.spent, visit.result.final]))


def resume_handoff(lease: PageLease, handoff: Handoff, spider: Spider) -> PageVisit:
    url, frozen, spent, final = json.loads(handoff.visit)
    # A referrer keeps the new URL from being taken for a seed, and so from being trusted as one.
    request = load_request(lease._replace(url=url, request=frozen, referrer=lease.url), spider, {})
    return PageVisit(
        lease, request, handoff.host, PageResult(lease, final=final and Link(*final)), spent=spent
    )
