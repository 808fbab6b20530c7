"""Ask only for a page that has changed since the job last had it."""

import json

from scrapy import Request
from scrapy.http import Response

from crawler_project.errors import PageError
from crawler_project.extract.problems import DOWNLOAD
from crawler_project.frontier import PageVisit
from crawler_project.meta import PART
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.reasons import Reason

CONDITIONS = ("If-None-Match", "If-Modified-Since")


class ConditionalMiddleware(JobMiddleware):
    """Sends a page's stored ``ETag`` and ``Last-Modified``, and ends its visit on a 304."""

    async def process_request(self, request: Request) -> None:
        visit = self.frontier.visit_of(request)
        if visit is None or (known := visit.lease.validators) is None:
            return
        # They are those of the URL where redirects ended, and mean nothing anywhere else.
        is_there = self.job.links.link(request.url).id == known.final
        if PART.of(request) and known.final == visit.lease.id:  # A part's id may not be its URL's.
            is_there = request.url == visit.lease.url
        applies = is_there and not await self._lacks_file(visit)
        for name, value in zip(CONDITIONS, (known.etag, known.last_modified), strict=True):
            request.headers.pop(name, None)
            if value and applies:
                request.headers[name] = value

    async def _lacks_file(self, visit: PageVisit) -> bool:
        """Whether the visit is a download, and the file that it saved the last time is gone."""
        if PART.of(visit.request) != DOWNLOAD:
            return False
        saved = await self.frontier.store.last_part(visit.lease.id)
        return not (saved and (self.job.files.path / json.loads(saved)["path"]).exists())

    def process_response(self, request: Request, response: Response) -> Response:
        visit = self.frontier.visit_of(request) if response.status == 304 else None
        if visit and visit.lease.validators:
            raise PageError(Reason.NOT_MODIFIED)
        return response
