"""Tell the frontier how each host is answering, so that it can slow down."""

from scrapy import Request
from scrapy.http import Response

from crawler_project.middlewares.base import JobMiddleware


class BackoffMiddleware(JobMiddleware):
    """Reports each response to the frontier, before it is judged or rendered."""

    async def process_response(self, request: Request, response: Response) -> Response:
        if visit := self.frontier.visit_of(request):
            visit.result.status_code = response.status
            self.frontier.record_reply(visit, response)
            if self.frontier.is_shared and response.status == 200:
                await self.frontier.wait_to_process(visit)
        return response
