"""Requests that send a seed's body. The store has only the seed's key, and the options the rest."""

import json

from scrapy import Request

from crawler_project.job.options.model import JobOptions
from crawler_project.job.options.seeds import SeedOptions
from crawler_project.meta import SEED_BODY, SeedBody
from crawler_project.web.urls import page_id


def body_id(url_id: int, body: SeedBody) -> int:
    """The id of the page that a URL gives in answer to this body."""
    return page_id(json.dumps([url_id, body], sort_keys=True))


def seed_of(request: Request, options: JobOptions) -> SeedOptions | None:
    """The seed whose body the request sends, or sent before it was redirected."""
    body = SEED_BODY.of(request)
    return options.seed_requests[body["seed"]] if body else None


def with_body(request: Request, options: JobOptions, *, is_redirected: bool) -> Request:
    """A stored request as it is to be sent. A redirect may have made it a GET for good."""
    seed = seed_of(request, options)
    if seed is None or (is_redirected and request.method != seed.method):
        return request
    body = seed.encoded(request.meta[SEED_BODY]["cursor"])
    request = request.replace(method=seed.method, body=body)
    request.headers.update(seed.headers)
    return request
