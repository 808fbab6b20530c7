"""``scrapy crawl``, with an exit status that says how the job ended."""

import argparse
import logging
import os
import sys

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from crawler_project.errors import TiercrawlError, printable
from crawler_project.exporters.command import CrawlCommand
from crawler_project.job.folders import scrapyd_job_folder
from crawler_project.operations.garbage_collection import collect_rarely

logger = logging.getLogger(__name__)


class Command(CrawlCommand):
    """``scrapy crawl`` in this project, with tiercrawl's logs, signals and exit status."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        collect_rarely()
        super().process_options(args, opts)
        assert self.settings is not None
        self.settings.set("LOG_INSTALL_ROOT_HANDLER", False, "cmdline")
        if args and (jobid := opts.spargs.get("_job")) and not self.settings["JOBDIR"]:
            folder = scrapyd_job_folder(os.environ.get("SCRAPY_PROJECT", ""), args[0], jobid)
            self.settings.set("JOBDIR", str(folder), "cmdline")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler_project.operations.run import run_job

        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise UsageError("tiercrawl needs Scrapy's asyncio reactor")
        spiders = sorted(process.spider_loader.list())
        if len(args) != 1 or args[0] not in spiders:
            raise UsageError(f"name one spider: {', '.join(spiders)}")
        try:
            self.exitcode = run_job(process, self._create_crawler(args[0]), opts.spargs)
        except TiercrawlError as error:
            print(printable(f"error: {error}"), file=sys.stderr)
            # Under scrapyd the log is all that the job's owner sees.
            if any(isinstance(one, logging.FileHandler) for one in logging.root.handlers):
                logger.error("%s", error)
            self.exitcode = error.exit_status
