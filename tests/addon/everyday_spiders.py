"""Spiders as Scrapy's users write them. Run as a module, it crawls with all of them at once."""

# ruff: noqa: RUF012

import json
import sys
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from form2request import form2request
from itemloaders.processors import MapCompose, TakeFirst
from scrapy import Field, Item, Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import DropItem
from scrapy.linkextractors import LinkExtractor
from scrapy.loader import ItemLoader
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider, XMLFeedSpider


class Starting:
    path = "/list/1"

    async def start(self):
        yield Request(self.origin + self.path, dont_filter=True)


@dataclass
class Book:
    title: str
    price: Decimal
    listed_on: str | None = None


def book_of(response, listed_on=None):
    price = Decimal(response.css("table > tr > td::text").get())
    return Book(response.css("h1::text").get(), price, listed_on)


class Paging(Starting, Spider):
    name = "paging"

    def parse(self, response):
        listed = {"listed_on": response.url}
        yield from response.follow_all(css="a[href*=book]", callback=self.book, cb_kwargs=listed)
        yield from response.follow_all(css="a[href*=list]")

    def book(self, response, listed_on):
        yield book_of(response, listed_on)


class Rules(Starting, CrawlSpider):
    name = "rules"
    allowed_domains = ("127.0.0.1",)
    custom_settings = {"DEPTH_LIMIT": 2}
    rules = (Rule(LinkExtractor(allow="/book/"), "book", follow=True), Rule(LinkExtractor()))

    def book(self, response):
        yield book_of(response)


class Sitemap(SitemapSpider):
    name = "sitemap"
    sitemap_rules = (("/book/", "book"),)

    @property
    def sitemap_urls(self):
        return [f"{self.origin}/robots.txt"]

    def book(self, response):
        yield book_of(response)


class News(Starting, XMLFeedSpider):
    name = "news"
    path = "/news.xml"

    def parse_node(self, response, selector):
        return {"title": selector.xpath("title/text()").get()}


class Login(Starting, Spider):
    name = "login"
    path = "/login"

    def parse(self, response):
        yield form2request(response.css("form"), {"user": "zoë"}).to_scrapy(self.account)

    def account(self, response):
        yield response.json()


class Product(Item):
    title = Field(input_processor=MapCompose(str.upper), output_processor=TakeFirst())
    file_urls = Field()
    files = Field()


class DropWithoutFiles:
    def process_item(self, item):
        if not item["files"]:
            raise DropItem("no file")
        return item


class Files(Starting, Spider):
    name = "files"
    custom_settings = {
        "ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1, DropWithoutFiles: 2},
        "FILES_STORE": "files",
    }

    def parse(self, response):
        yield from response.follow_all(css="a[href*=book]", callback=self.product)

    def product(self, response):
        loader = ItemLoader(Product(), response=response)
        loader.add_css("title", "h1::text")
        loader.add_css("file_urls", "img::attr(src)", MapCompose(response.urljoin))
        yield loader.load_item()


class Failures(Spider):
    name = "failures"
    custom_settings = {"RETRY_TIMES": 1}

    async def start(self):
        for path in ("/missing", "/broken", "/moved", "/refresh", "/loop", "/raises"):
            yield Request(self.origin + path, errback=self.failed)
        yield Request(self.dead, errback=self.failed, meta={"dont_obey_robotstxt": True})

    def parse(self, response):
        yield {"url": response.url, "from": response.meta.get("redirect_urls")}
        if response.url.endswith("raises"):
            yield response.follow("/private", errback=self.failed)
            raise ValueError("a mistake in the callback")

    def failed(self, failure):
        yield {"url": failure.request.url, "error": failure.type.__name__}


SPIDERS = [Paging, Rules, Sitemap, News, Login, Files, Failures]

if __name__ == "__main__":
    origin, dead, addons = sys.argv[1:]
    settings = {
        "ADDONS": json.loads(addons),
        "FEEDS": {"%(name)s.jsonl": {"format": "jsonl"}},
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "USER_AGENT": "everyday",
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
    process = AsyncCrawlerProcess(settings)
    crawlers = {spider.name: process.create_crawler(spider) for spider in SPIDERS}
    for crawler in crawlers.values():
        process.crawl(crawler, origin=origin, dead=dead)
    process.start()
    stats = {name: crawler.stats.get_stats() for name, crawler in crawlers.items()}
    Path("stats.json").write_text(json.dumps(stats, default=str))
