"""Puts tiercrawl's components into a crawler's settings."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from crawler_project.errors import UsageError
from crawler_project.job.job import Job
from crawler_project.job.options import Options

_SCHEDULER = "crawler_project.frontier.scheduler.Scheduler"
_HANDLER = "crawler_project.handler.HttpHandler"
_ABOVE_ALL = SETTINGS_PRIORITIES["cmdline"] + 1

_ROOM_OFF_THE_WIRE = 256
"""Pages that may be in a browser or wait for an audit. Scrapy counts them as downloading."""

_STOCK = "scrapy.downloadermiddlewares"
_OURS = "crawler_project.middlewares"
_COMPONENTS: dict[str, dict[str, int | None]] = {
    "DOWNLOADER_MIDDLEWARES": {
        f"{_STOCK}.robotstxt.RobotsTxtMiddleware": None,
        f"{_STOCK}.downloadtimeout.DownloadTimeoutMiddleware": None,
        f"{_STOCK}.useragent.UserAgentMiddleware": None,
        f"{_STOCK}.retry.RetryMiddleware": None,
        f"{_STOCK}.redirect.MetaRefreshMiddleware": None,
        f"{_STOCK}.httpcompression.HttpCompressionMiddleware": None,
        f"{_STOCK}.redirect.RedirectMiddleware": None,
        f"{_STOCK}.cookies.CookiesMiddleware": None,
        f"{_STOCK}.offsite.OffsiteMiddleware": None,
        f"{_STOCK}.httpauth.HttpAuthMiddleware": None,
        f"{_OURS}.headers.HeadersMiddleware": 500,
        f"{_OURS}.tiers.TiersMiddleware": 560,
        f"{_OURS}.redirects.RedirectMiddleware": 580,
        f"{_OURS}.backoff.BackoffMiddleware": 585,
        f"{_OURS}.compression.CompressionMiddleware": 590,
        f"{_OURS}.cookies.CookiesMiddleware": 700,
        f"{_OURS}.proxies.ProxiesMiddleware": 740,
    },
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
        "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
    },
    "ITEM_PIPELINES": {"crawler_project.pipelines.export.ExportPipeline": 1_000_000},
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "scrapy.extensions.spiderstate.SpiderState": None,
        "crawler_project.extensions.feeds.Feeds": 0,
        "crawler_project.extensions.pagelog.PageLog": 0,
        "crawler_project.extensions.progress.Progress": 0,
        "crawler_project.extensions.summary.Summary": 0,
    },
}


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: Settings) -> None:
        job = Job.find(self._crawler)
        if job is None:
            return
        if settings.getpriority("SCHEDULER") and settings["SCHEDULER"] != _SCHEDULER:
            raise UsageError("tiercrawl has its own scheduler, and SCHEDULER names another")
        for name, components in _COMPONENTS.items():
            for path, order in components.items():
                if path not in settings[name]:
                    settings[name].set(path, order, "addon")
        handlers = {"http": _HANDLER, "https": _HANDLER}
        settings["DOWNLOAD_HANDLERS"].update(handlers, "addon")
        settings.setdict(_from_options(job.options), _ABOVE_ALL)
        for output in job.options.output:
            uri = "stdout:" if output.path == "-" else output.path
            feed = {"overwrite": uri != "stdout:"} | (
                {"format": output.format} if output.format else {}
            )
            settings["FEEDS"].set(uri, feed, "addon")


def _from_options(options: Options) -> dict[str, Any]:
    """The options have taken in the user's values of these, and the frontier does the pacing."""
    in_downloader = options.politeness.global_concurrent + _ROOM_OFF_THE_WIRE
    return {
        "SCHEDULER": _SCHEDULER,
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": in_downloader,
        "CONCURRENT_REQUESTS_PER_DOMAIN": in_downloader,
        "DOWNLOAD_MAXSIZE": options.limits.body_size,
        "DOWNLOAD_WARNSIZE": 0,
        "DOWNLOAD_VERIFY_CERTIFICATES": options.http.verify_tls,
        "REDIRECT_MAX_TIMES": options.limits.redirects,
    }
