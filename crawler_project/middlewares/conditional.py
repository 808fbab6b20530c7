"""Ask only for a page that has changed since the job last had it."""

from scrapy import Request
from scrapy.http import Response

from crawler_project.errors import PageError
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.reasons import Reason

CONDITIONS = ("If-None-Match", "If-Modified-Since")


class ConditionalMiddleware(JobMiddleware):
    """Sends a page's stored ``ETag`` and ``Last-Modified``, and ends its visit on a 304."""

    def process_request(self, request: Request) -> None:
        visit = self.frontier.visit_of(request)
        if visit is None or (known := visit.lease.validators) is None:
            return
        # They are those of the URL where redirects ended, and mean nothing anywhere else.
        is_there = self.job.links.link(request.url).id == known.final
        for name, value in zip(CONDITIONS, (known.etag, known.last_modified), strict=True):
            request.headers.pop(name, None)
            if value and is_there:
                request.headers[name] = value

    def process_response(self, request: Request, response: Response) -> Response:
        visit = self.frontier.visit_of(request) if response.status == 304 else None
        if visit and visit.lease.validators:
            raise PageError(Reason.NOT_MODIFIED)
        return response
