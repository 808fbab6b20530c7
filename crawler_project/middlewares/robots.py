"""Refuse another project's requests that robots.txt forbids, where Scrapy would."""

from scrapy import Request

from crawler_project.errors import PageError
from crawler_project.frontier import DownloadPacer
from crawler_project.job.run import shared
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.network.failures import as_scrapy_raises
from crawler_project.reasons import Reason


class RobotsMiddleware(JobMiddleware):
    """Takes the place of Scrapy's, and also sees the downloads that bypass the scheduler."""

    async def process_request(self, request: Request) -> None:
        is_nested = shared(self.crawler, DownloadPacer).begin_download(request)
        # The request for robots.txt passes the middleware that waits for this one, and a project
        # that has never fetched the file is not prepared for that.
        is_exempt = is_nested and not self.crawler.settings.getbool("ROBOTSTXT_OBEY")
        if is_exempt or not request.url.startswith("http"):
            return
        try:
            await self.frontier.check_robots(request)
        except PageError as error:
            if error.reason is Reason.ROBOTS:
                self.crawler.stats.inc_value("robotstxt/forbidden")
            raise as_scrapy_raises(error) from error
