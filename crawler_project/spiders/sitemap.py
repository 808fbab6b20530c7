"""The pages that a sitemap lists."""

from collections.abc import Iterator
from typing import Any, Self

from scrapy.crawler import Crawler

from crawler_project.errors import UsageError
from crawler_project.spiders.base import JobSpider
from crawler_project.spiders.seeds import given_seeds
from crawler_project.spiders.sitemap_reader import SitemapReader
from crawler_project.store.values import QueueEntry
from crawler_project.web.urls import has_scheme, parse_seed, without_credentials


class SitemapSpider(JobSpider):
    """Fetches the pages that sitemaps list, and follows no links."""

    name = "sitemap"
    keeps_to_scope = True

    sitemaps: SitemapReader

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.sitemaps = SitemapReader(spider)
        return spider

    async def queue_seeds(self) -> None:
        if self.job.options.urls:
            raise UsageError("the sitemap spider takes url=…, with spaces between several")
        if self.job.options.seed_requests:
            raise UsageError("the sitemap spider sends no body; use the site or the batch spider")
        await super().queue_seeds()

    def added_seed(self, text: str) -> QueueEntry:
        return self.sitemaps.seed(without_credentials(parse_seed(text)), not has_scheme(text))

    def seed_entries(self) -> Iterator[QueueEntry]:
        return (self.sitemaps.seed(url, guessed) for url, guessed in given_seeds(self.job))
