"""Tell the frontier how each host is answering, so that it can slow down."""

from scrapy import Request
from scrapy.http import Response

from crawler_project.frontier.failures import THROTTLING
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.responses import page_of
from crawler_project.tiers.walls import wall


class BackoffMiddleware(JobMiddleware):
    def process_response(self, request: Request, response: Response) -> Response:
        if visit := self.frontier.visits.get(request):
            visit.result.status_code = status = response.status
            if status not in THROTTLING:
                self.frontier.dispatcher.replied(visit, status)
            elif wall(page_of(response)):
                self.frontier.dispatcher.replied(visit, 403)
            else:
                self.frontier.dispatcher.throttled(visit, page_of(response))
        return response
