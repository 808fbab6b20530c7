"""``scrapy crawl``, with an exit status that says how the job ended."""

import argparse

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from crawler_project.running import run_job


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise UsageError("tiercrawl needs Scrapy's asyncio reactor")
        spiders = sorted(process.spider_loader.list())
        if len(args) != 1 or args[0] not in spiders:
            raise UsageError(f"name one spider: {', '.join(spiders)}")
        self.exitcode = run_job(process, self._create_crawler(args[0]), opts.spargs)
