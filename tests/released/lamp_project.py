"""Another project's settings, items and spider. Dumps name its classes and methods."""

from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal

import scrapy
from scrapy.http import JsonRequest

SPIDER_MODULES = ["lamp_project"]
ADDONS = {"crawler_project.Addon": 0}
TIERCRAWL_PROXY = {"list": "proxies.txt"}
DOWNLOAD_DELAY = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 16
LOG_LEVEL = "WARNING"
FEEDS = {
    "out.jsonl": {"format": "jsonl", "overwrite": True},
    "offers.jsonl": {"format": "jsonl", "overwrite": True, "item_classes": ["lamp_project.Offer"]},
}

VALUES = {
    "tuple": (1, "a"),
    "set": {2},
    "frozenset": frozenset({3}),
    "bytes": b"\x00\xff",
    "date": date(2020, 1, 2),
    "time": time(3, 4),
    "datetime": datetime(2020, 1, 2, 3, 4),
    "decimal": Decimal("1.50"),
    "dict": {1: None},
}


class Lamp(scrapy.Item):
    name = scrapy.Field()
    title = scrapy.Field()


@dataclass
class Offer:
    name: str
    price: Decimal


def title_of(response):
    return response.css("h1::text").get()


class LampSpider(scrapy.Spider):
    name = "lamps"

    async def start(self):
        yield {"name": "start"}
        yield scrapy.Request(f"{self.origin}/")

    def parse(self, response):
        follow = response.follow
        yield Offer("early", Decimal("9.50"))
        yield follow("/about", self.parse_lamp, cb_kwargs={"lamp": Lamp(name="finished")})
        yield follow("/moved", self.parse_lamp, cb_kwargs={"lamp": Lamp(name="redirected")})
        yield follow("/flaky", self.parse_lamp, cb_kwargs={"lamp": Lamp(name="retried")})
        yield follow("/members", self.parse_lamp, cb_kwargs={"lamp": Lamp(name="cookie")})
        yield follow("/a", self.parse_offer, meta={"offer": Offer("late", Decimal("4.25"))})
        yield follow("/b", self.parse_values, cb_kwargs=VALUES, flags=["marked"], priority=5)
        yield follow("/gone", errback=self.failed, meta={"name": "errback"})
        yield follow("/lamps/0", self.parse_price, meta={"tiercrawl_tier": "lightpanda"})
        order = {"url": response.urljoin("/order"), "callback": self.parse_lamp}
        yield scrapy.Request(
            **order, method="POST", body="count=2", cb_kwargs={"lamp": Lamp(name="form")}
        )
        yield JsonRequest(**order, data={"count": 3}, cb_kwargs={"lamp": Lamp(name="json")})

    def parse_lamp(self, response, lamp):
        assert isinstance(lamp, Lamp)
        lamp["title"] = title_of(response)
        yield lamp

    def parse_offer(self, response):
        offer = response.meta["offer"]
        yield Offer(offer.name, offer.price * 2)

    def parse_values(self, response, **values):
        yield {
            "name": "values",
            "are_equal": repr(values) == repr(VALUES),
            "flags": response.request.flags,
            "priority": response.request.priority,
            "depth": response.meta["depth"],
            "state": self.state,
        }

    def parse_price(self, response):
        yield {"name": "rendered", "price": response.css(".price::text").get()}

    def failed(self, failure):
        yield {"name": failure.request.meta["name"], "status": failure.value.response.status}
