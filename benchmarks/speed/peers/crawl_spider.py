"""Scrapy as its documentation has it."""

import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Titles(CrawlSpider):
    name = "titles"
    rules = (Rule(LinkExtractor(), callback="parse_start_url", follow=True),)

    def parse_start_url(self, response: Response, **kwargs: Any) -> Iterator[dict[str, Any]]:
        if isinstance(response, HtmlResponse):
            yield {"url": response.url, "title": response.css("title::text").get()}


if __name__ == "__main__":
    seed, output = sys.argv[1:]
    process = AsyncCrawlerProcess(
        {
            "FEEDS": {output: {"format": "jsonlines"}},
            "CONCURRENT_REQUESTS": 32,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
            "DOWNLOAD_DELAY": 0,
            "LOG_LEVEL": "WARNING",
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
        }
    )
    process.crawl(Titles, start_urls=[seed], allowed_domains=[urlsplit(seed).hostname])
    process.start()
