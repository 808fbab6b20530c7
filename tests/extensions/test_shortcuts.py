"""The shortcuts through Scrapy's engine leave a project's components what they had."""

import asyncio
import json
import time
from pathlib import Path

from scrapy import signals

from tests.shop import shop
from tests.sites import html

_HERE = "tests.extensions.test_shortcuts"
_OWN_SIGNAL = object()


class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        listener = cls()
        listener.stats = crawler.stats
        crawler.signals.connect(listener.scraped, signals.item_scraped)
        crawler.signals.connect(listener.downloaded, signals.response_downloaded)
        crawler.signals.connect(listener.closed, signals.spider_closed)
        crawler.signals.connect(listener.told, _OWN_SIGNAL, sender=listener)
        listener.signals = crawler.signals
        return listener

    def told(self):
        self.stats.inc_value("heard/own")

    async def scraped(self):
        await asyncio.sleep(0.001)
        self.stats.inc_value("heard/items")

    def downloaded(self):
        self.stats.inc_value("heard/responses")

    def closed(self):
        self.signals.send_catch_log(_OWN_SIGNAL, sender=self)
        Path("stats.json").write_text(json.dumps(self.stats.get_stats(), default=str))


class Tagger:
    async def process_spider_output(self, response, result):
        async for output in result:
            yield output | {"title": "tagged"} if isinstance(output, dict) else output


class BlockingPipeline:
    turns = 0

    def process_item(self, item):
        time.sleep(0.03)
        asyncio.get_running_loop().call_soon(self.count_turn)
        return item | {"title": str(self.turns)}

    def count_turn(self):
        self.turns += 1


def test_receivers_middlewares_and_stats(serve, shell):
    site = serve(shop(5))
    settings = [f'EXTENSIONS={{"{_HERE}.Listener": 5}}']
    settings += [f'SPIDER_MIDDLEWARES={{"{_HERE}.Tagger": 5}}']
    run = shell.crawl("site", *(f"--set={one}" for one in settings), url=site.url())
    stats = json.loads((shell.folder / "stats.json").read_text())
    assert [record["title"] for record in run.records] == ["tagged"] * 5
    assert stats["heard/items"] == stats["item_scraped_count"] == 5
    assert stats["heard/responses"] == stats["downloader/request_count"] == len(site.hits)
    assert stats["heard/own"] == 1


def test_the_rows_of_one_page_do_not_hold_up_the_event_loop(serve, shell):
    site = serve({"/": html("Rows", "<li>Lamp" * 4)})
    pipeline = f'--set=ITEM_PIPELINES={{"{_HERE}.BlockingPipeline": 5}}'
    run = shell.crawl("site", pipeline, url=site.url(), each="li")
    assert [record["title"] for record in run.records] == ["0", "1", "2", "3"]
