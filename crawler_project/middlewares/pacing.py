"""Hold every download of another project to its host's rate, concurrency and pauses."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.frontier import DownloadPacer
from crawler_project.job.run import shared
from crawler_project.middlewares.base import JobMiddleware


class PacingMiddleware(JobMiddleware):
    """Comes last, so that what a cache or another middleware answers takes no turn."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pacer = shared(crawler, DownloadPacer)

    async def process_request(self, request: Request) -> None:
        await self._pacer.wait_to_send(request)

    def process_response(self, request: Request, response: Response) -> Response:
        self._pacer.record_response(request, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._pacer.record_exception(request, exception)
