"""``scrapy crawl`` checks ``-o`` and ``-O`` before it loads any add-on, so it is told the formats.

Scrapy imports this module as an entry point in every project, so it must stay light, and must
change nothing for a project without the add-on.
"""

import argparse
import re

from scrapy import Spider, signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler


class CrawlCommand(crawl.Command):
    """``scrapy crawl`` that knows the add-on's formats, and exits with its job's error status."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        settings = self.settings
        assert settings is not None
        addons = [one for one, order in settings.getdict("ADDONS").items() if order is not None]
        named = [*addons, *(pair for pair in opts.set if pair.startswith("ADDONS="))]
        if any(re.search(r"(crawler_project|tiercrawl)\.", str(addon)) for addon in named):
            from crawler_project.exporters.registry import WRITERS, format_of, split_format

            stock = settings["FEED_EXPORTERS_BASE"]
            stock.update({name: WRITERS[name] for name in WRITERS.keys() - stock}, "default")
            for outputs in (opts.output or [], opts.overwrite_output or []):
                for index, text in enumerate(outputs):
                    name = format_of(text)
                    is_own = text.rpartition(".")[2] in settings["FEED_EXPORTERS"]
                    if name in stock and not is_own and not split_format(text, stock)[1]:
                        outputs[index] = f"{text}:{name}"
        super().process_options(args, opts)

    def _create_crawler(self, spidercls: type[Spider] | str) -> Crawler:
        crawler = super()._create_crawler(spidercls)
        crawler.signals.connect(self._note_error, signals.engine_stopped)
        return crawler

    def _note_error(self, sender: Crawler) -> None:
        """Scrapy would exit with 0 after a full disk."""
        job = getattr(sender, "tiercrawl_job", None)
        if job and job.error:
            self.exitcode = job.error.exit_status
