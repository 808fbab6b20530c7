"""What tiercrawl's downloader middlewares have in common."""

from typing import Self

from scrapy.crawler import Crawler

from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun


class JobMiddleware:
    """A middleware that works with the run's job and frontier."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.job = JobRun.of(crawler)
        self.frontier = Frontier.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
