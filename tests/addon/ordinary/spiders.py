from dataclasses import dataclass
from datetime import date

from scrapy import Field, Item, Request, Spider, signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import JsonRequest
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Product(Item):
    title = Field(serializer=str.upper)
    price = Field()
    checked = Field()


class Checker:
    def process_item(self, item):
        if isinstance(item, Product):
            item["checked"] = True
        return item


class Catalogue(CrawlSpider):
    name = "catalogue"
    rules = (Rule(LinkExtractor(allow="/p/"), callback="product", follow=True),)

    async def start(self):
        yield Request(self.origin, dont_filter=True)

    def product(self, response):
        price = int(response.css(".price::text").re_first(r"\d+"))
        yield Product(title=response.css("title::text").get(), price=price)


@dataclass
class Note:
    text: str
    day: date


class Features(Spider):
    name = "features"
    has_idled = False

    async def start(self):
        self.crawler.signals.connect(self.idle, signals.spider_idle)
        yield {"from": "start"}
        yield Request(f"{self.origin}/first", self.first, dont_filter=True)

    def first(self, response):
        carried = {"note": Note("kept", date(2026, 1, 2)), "pair": (1, {2: b"x"})}
        yield response.follow("/carried", self.carried, cb_kwargs=carried, meta={"tag": {3}})
        for body in ("a=1", "a=2", "a=1"):
            yield response.follow("/form", method="POST", body=body)
        yield JsonRequest(response.urljoin("/form"), data={"a": 3})
        for _ in range(2):
            yield response.follow("/again", dont_filter=True)
        yield response.follow("/teapot", meta={"handle_httpstatus_list": [418]})
        yield response.follow("/moved")
        for url in ("/missing", "/broken", self.dead):
            yield response.follow(url, errback=self.failed if url != "/broken" else None)

    def carried(self, response, note, pair):
        yield {"note": repr(note), "pair": repr(pair), "tag": repr(response.meta["tag"])}
        yield response.follow("/closure", lambda reply: None)

    def parse(self, response):
        yield {"title": response.css("title::text").get(), "depth": response.meta["depth"]}

    def failed(self, failure):
        yield {"failed": failure.request.url, "error": failure.type.__name__}

    def idle(self):
        if not self.has_idled:
            self.has_idled = True
            self.crawler.engine.crawl(Request(f"{self.origin}/idle"))
            raise DontCloseSpider
