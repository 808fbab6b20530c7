"""Ordinary spiders that lean on Scrapy's scheduler. As a program, it runs them in one process.

Its arguments are a site's origin, a URL that is down, settings as JSON, and any spiders' names.
"""

# ruff: noqa: RUF012

import asyncio
import json
import logging
import sys
from collections import Counter
from pathlib import Path

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.downloadermiddlewares.retry import RetryMiddleware, get_retry_request
from scrapy.dupefilters import RFPDupeFilter
from scrapy.exceptions import CloseSpider, DontCloseSpider

SPIDERS = {}
STOCK_RETRY = "scrapy.downloadermiddlewares.retry.RetryMiddleware"
STATS = ("retry/", "scheduler/", "dupefilter/", "robotstxt/", "httperror/", "request_depth")
STATS += ("finish_reason", "response_received", "offsite/", "file_", "httpcache/hit")


class Base(Spider):
    """Asks for its ``paths``, in a folder of the site that has its name."""

    paths = ("ok",)

    def __init_subclass__(cls):
        cls.name = cls.__name__
        SPIDERS[cls.name] = cls

    def url(self, path):
        return f"{self.origin}/{self.name}/{path}"

    def request(self, path, callback=None, **options):
        return Request(self.url(path), callback, errback=self.failed, **options)

    def download(self, path):
        return self.crawler.engine.download_async(Request(self.url(path)))

    async def start(self):
        for path in self.paths:
            yield self.request(path)

    def parse(self, response):
        yield {"got": response.url, "retries": response.meta.get("retry_times")}

    def failed(self, failure):
        yield {"failed": failure.request.url, "error": failure.type.__name__}


class StockRetries(Base):
    paths = ("500", "503", "429", "404", "once-500", "to/500?again")

    async def start(self):
        async for request in super().start():
            yield request
        yield self.request("500?never", meta={"dont_retry": True})
        yield self.request("500?twice", meta={"max_retry_times": 2})


class Racing(Base):
    paths = ("first", "second")


class NoRetries(Base):
    paths = ("500", "503")
    custom_settings = {"RETRY_ENABLED": False, "CONCURRENT_REQUESTS": 0}


class RetryCodes(Base):
    paths = ("500", "404")
    custom_settings = {"RETRY_HTTP_CODES": [404]}


class RetryEverything(RetryMiddleware):
    def process_response(self, request, response):
        return self._retry(request, "suspect") or response


class RetrySubclass(Base):
    paths = ("ok", "500")
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {STOCK_RETRY: None, RetryEverything: 550}}
    custom_settings["ROBOTSTXT_OBEY"] = True


class OwnRetry:
    def process_response(self, request, response):
        if response.status == 404:
            return request  # The filter drops it.
        return (response.status != 200 and self.process_exception(request, None)) or response

    def process_exception(self, request, exception):
        if "again" not in request.meta:
            return request.replace(dont_filter=True, meta=request.meta | {"again": True})
        return None


class OwnMiddleware(Base):
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {STOCK_RETRY: None, OwnRetry: 950}}

    async def start(self):
        for path in ("500", "404", "pause"):
            yield self.request(path)
        yield Request(self.down, errback=self.failed)


class RetryInCallback(Base):
    def parse(self, response):
        yield get_retry_request(response.request, spider=self) or {"gave up": response.url}


class HostDown(Base):
    async def start(self):
        for number in range(6):
            yield Request(f"{self.down}{number}", errback=self.failed if number % 2 else None)


class HostDownWithRobots(HostDown):
    custom_settings = {"ROBOTSTXT_OBEY": True}


class Redirects(Base):
    allowed_domains = ("127.0.0.1",)
    paths = ("to/slow?a", "to/slow", "to/to/slow", "loop", "away", "ok")

    def parse(self, response):
        yield {"got": response.url}
        if response.url.endswith("ok"):
            yield self.request("to/ok")
            yield self.request("ok")
            for _ in range(2):
                yield self.request("to/twice", dont_filter=True)


class Converging(Base):
    paths = ("to/ok", "to/to/ok", "once-500")


class Files(Base):
    custom_settings = {
        "ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1},
        "FILES_STORE": "files",
        "ROBOTSTXT_OBEY": True,
        "CONCURRENT_REQUESTS": 1,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    }
    paths = ("ok", "private")

    def parse(self, response):
        names = ("once-500", "500", "private.pdf", *(f"slow?{number}" for number in range(3)))
        yield {"file_urls": [self.url(name) for name in names]}


class PacedFiles(Files):
    custom_settings = Files.custom_settings | {"DOWNLOAD_DELAY": 0.2, "DOWNLOAD_TIMEOUT": 60}
    custom_settings["CONCURRENT_REQUESTS_PER_DOMAIN"] = 8

    def parse(self, response):
        yield {"file_urls": [self.url(f"ok?{number}") for number in range(5)]}


class Token:
    def __init__(self, crawler):
        self.crawler, self.lock, self.token = crawler, asyncio.Lock(), None

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    async def process_request(self, request):
        if not request.url.endswith("token"):
            async with self.lock:
                self.token = self.token or await self.crawler.spider.download("token")


class Downloads(Base):
    custom_settings = {
        "DOWNLOADER_MIDDLEWARES": {Token: 543},
        "CONCURRENT_REQUESTS": 1,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    }

    @classmethod
    def from_crawler(cls, crawler, **arguments):
        spider = super().from_crawler(crawler, **arguments)
        crawler.signals.connect(spider.opened, signals.spider_opened)
        return spider

    async def opened(self):
        self.first = await self.download("opened")

    async def start(self):
        yield {"opened": self.first.status, "start": (await self.download("to/start")).status}
        yield self.request("ok")

    async def parse(self, response):
        yield {"callback": (await self.download("once-500")).status}


class DownloadFirst(Base):
    async def start(self):
        yield {"start": (await self.download("ok")).status}


class Parity(RFPDupeFilter):
    def request_seen(self, request):
        url = request.url.partition("?")[0]
        return not url.endswith("twice") and super().request_seen(request.replace(url=url))


class OwnFilter(Base):
    paths = ("ok?1", "ok?2", "twice", "twice")
    custom_settings = {"DUPEFILTER_CLASS": Parity}


class Order(Base):
    custom_settings = {"CONCURRENT_REQUESTS": 1}

    def parse(self, response):
        for number, priority in enumerate((0, 0, 5, -5, 0, 5)):
            yield self.request(f"ok?{number}", super().parse, priority=priority)


class DepthLimit(Order):
    custom_settings = Order.custom_settings | {"DEPTH_LIMIT": 1}


class SharedState(Base):
    def parse(self, response):
        seen = []
        for number in range(3):
            yield self.request(f"ok?{number}", self.part, cb_kwargs={"seen": seen})

    def part(self, response, seen):
        seen.append(response.url)
        if len(seen) == 3:
            yield {"parts": sorted(seen)}


class OneObjectTwice(Base):
    def parse(self, response):
        yield from [self.request("slow", super().parse, dont_filter=True)] * 2


class AwaitsItsRequest(Base):
    async def parse(self, response):
        self.arrived = asyncio.Event()
        yield self.request("inner", self.inner)
        await self.arrived.wait()
        yield {"waited": True}

    def inner(self, response):
        self.arrived.set()


class Idles(Base):
    idles = 0

    async def start(self):
        self.crawler.signals.connect(self.idle, signals.spider_idle)
        yield self.request("ok")

    def idle(self):
        self.idles += 1
        if self.idles == 1:
            loop = asyncio.get_running_loop()
            loop.call_later(0.5, self.crawler.engine.crawl, self.request("late"))
        if self.crawler.stats.get_value("item_scraped_count") == 2 or self.idles > 4:
            raise CloseSpider("enough")
        raise DontCloseSpider


class PageCount(Base):
    custom_settings = {"CLOSESPIDER_PAGECOUNT": 1}


class WithJobdir(Base):
    custom_settings = {"JOBDIR": "job"}

    def parse(self, response):
        self.state["pages"] = 1
        yield self.request("closure", lambda reply: [{"state": self.state}])


class Cached(Base):
    custom_settings = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(Path("cache").absolute())}

    def parse(self, response):
        yield {"cached": "cached" in response.flags}
        if "cached" not in response.flags:
            yield self.request("ok", dont_filter=True)


class Observer(logging.Handler):
    """What one crawler gives. Its errors are counted here, since loggers are the process's."""

    def __init__(self, crawler):
        super().__init__(logging.ERROR)
        self.crawler, self.items, self.events = crawler, [], Counter()
        logging.root.addHandler(self)
        crawler.signals.connect(self.scraped, signals.item_scraped)
        crawler.signals.connect(self.scheduled, signals.request_scheduled)
        crawler.signals.connect(self.dropped, signals.request_dropped)

    def emit(self, record):
        spider = getattr(record, "spider", None)
        self.events["errors"] += spider is None or spider is self.crawler.spider

    def scraped(self, item):
        files = [file["url"] for file in item.get("files", ())]
        self.items.append(json.dumps(item | {"files": files}))

    def scheduled(self):
        self.events["scheduled"] += 1

    def dropped(self):
        self.events["dropped"] += 1

    def report(self):
        stats = self.crawler.stats.get_stats().items()
        kept = {name: value for name, value in stats if name.startswith(STATS)}
        return {"items": sorted(self.items), "stats": kept, "events": +self.events}


def main(origin, down, settings, *names):
    usual = {"LOG_LEVEL": "WARNING", "DOWNLOAD_DELAY": 0, "RETRY_TIMES": 1}
    usual |= {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process, observers = AsyncCrawlerProcess(usual | json.loads(settings)), {}
    for name in names or SPIDERS:
        observers[name] = Observer(crawler := process.create_crawler(SPIDERS[name]))
        process.crawl(crawler, origin=origin, down=down)
    process.start()
    report = json.dumps({name: observer.report() for name, observer in observers.items()})
    print(report.replace(origin, ""))


if __name__ == "__main__":
    main(*sys.argv[1:])
