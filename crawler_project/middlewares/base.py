"""What tiercrawl's downloader middlewares have in common."""

from typing import Self

from scrapy.crawler import Crawler

from crawler_project.frontier.frontier import Frontier
from crawler_project.job.job import Job


class JobMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.job = Job.of(crawler)
        self.frontier = Frontier.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
