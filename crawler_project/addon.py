"""Puts tiercrawl's components into a crawler's settings."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings
from scrapy.utils.reactor import is_asyncio_reactor_installed, is_reactor_installed

from crawler_project.errors import UsageError
from crawler_project.exporters.registry import feed_of, formats_of
from crawler_project.job.debugging import is_debugging, temporary_job_settings
from crawler_project.job.options.model import JobOptions
from crawler_project.job.readers.merge import read_options
from crawler_project.job.run import JobRun

_Components = dict[str, dict[str, int | None]]

_STOCK = "scrapy.downloadermiddlewares"
_OURS = "crawler_project.middlewares"

_DOWNLOADER = "crawler_project.network.downloader.DirectDownloader"
_STOCK_ROBOTS = f"{_STOCK}.robotstxt.RobotsTxtMiddleware"
_STOCK_USER_AGENT = f"{_STOCK}.useragent.UserAgentMiddleware"

_CONSOLES = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
}
"""The extensions that run any Python which is sent to them, by their settings."""

_IN_PLACE_OF = {
    "httpcompression.HttpCompressionMiddleware": "compression.CompressionMiddleware",
    "cookies.CookiesMiddleware": "cookies.CookiesMiddleware",
}
"""Subclasses, which take the stock middleware's place unless the project has switched that off."""

_ADDON_IN_PLACE_OF = _IN_PLACE_OF | {
    "httpcompression.HttpCompressionMiddleware": "compression.AddonCompressionMiddleware"
}

_FOR_EVERY_SPIDER: _Components = {
    "DOWNLOADER_MIDDLEWARES": {
        _STOCK_ROBOTS: None,
        f"{_OURS}.tiers.TiersMiddleware": 560,
        f"{_OURS}.backoff.BackoffMiddleware": 585,
        f"{_OURS}.proxies.ProxiesMiddleware": 740,
        # Late, so that it fills in only what no other middleware has set.
        f"{_OURS}.headers.HeadersMiddleware": 840,
    },
    "EXTENSIONS": {
        "crawler_project.extensions.pagelog.PageLog": 0,
        "crawler_project.extensions.progress.Progress": 0,
        "crawler_project.extensions.summary.Summary": 0,
    },
}

_FOR_CLEANING: _Components = {
    "ITEM_PIPELINES": {"crawler_project.pipelines.clean.CleanPipeline": 0}
}

_STOCK_FEEDS = "scrapy.extensions.feedexport.FeedExporter"
_FOR_FEEDS: _Components = {
    "EXTENSIONS": {_STOCK_FEEDS: None, "crawler_project.extensions.feeds.Feeds": 0}
}

# Ahead of the project's extensions, as Scrapy's feed exporter is.
_FOR_ADDON_ITEMS: _Components = {
    "EXTENSIONS": {"crawler_project.extensions.item_recorder.ItemRecorder": -1}
}

_FOR_OWN_SPIDERS: _Components = {
    "DOWNLOADER_MIDDLEWARES": {
        _STOCK_USER_AGENT: None,
        f"{_STOCK}.downloadtimeout.DownloadTimeoutMiddleware": None,
        f"{_STOCK}.retry.RetryMiddleware": None,
        f"{_STOCK}.redirect.MetaRefreshMiddleware": None,
        f"{_STOCK}.redirect.RedirectMiddleware": None,
        f"{_STOCK}.offsite.OffsiteMiddleware": None,
        f"{_STOCK}.httpauth.HttpAuthMiddleware": None,
        f"{_OURS}.conditional.ConditionalMiddleware": 570,
        f"{_OURS}.redirects.RedirectMiddleware": 580,
        f"{_OURS}.reading.ReadingMiddleware": 582,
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
        "scrapy.extensions.spiderstate.SpiderState": None,
        "crawler_project.extensions.shortcuts.EngineShortcuts": 0,
        # Drift is judged on what the selectors gave, before a model fills the gaps.
        "crawler_project.extensions.drift.DriftWarning": 0,
        "crawler_project.extensions.llm.ModelFallback": 1,
    },
}

_FOR_WARC: _Components = {"DOWNLOADER_MIDDLEWARES": {f"{_OURS}.archive.ArchiveMiddleware": 990}}

_FOR_METRICS: _Components = {"EXTENSIONS": {"crawler_project.extensions.prometheus.Prometheus": 0}}

_FOR_SCRAPYD: _Components = {"EXTENSIONS": {"crawler_project.extensions.scrapyd.ScrapydReports": 0}}

_FOR_ADDON_SPIDERS: _Components = {
    "DOWNLOADER_MIDDLEWARES": {
        f"{_OURS}.robots.RobotsMiddleware": 100,
        f"{_OURS}.pacing.PacingMiddleware": 1_000_000,
    },
    "SPIDER_MIDDLEWARES": {f"{_OURS}.start.StartMiddleware": 0},
}

_SCHEDULER = "crawler_project.frontier.scheduler.Scheduler"
_ADDON_SCHEDULER = "crawler_project.frontier.addon_scheduler.AddonScheduler"
_SCHEDULERS = (_SCHEDULER, _ADDON_SCHEDULER, "scrapy.core.scheduler.Scheduler")
_HANDLER = "crawler_project.network.handler.HttpHandler"
_ADDON_HANDLER = "crawler_project.network.addon_handler.AddonHttpHandler"
_ABOVE_ALL = SETTINGS_PRIORITIES["cmdline"] + 1

_MAX_PAGES_IN_TIERS = 256
"""Pages that may be in a browser or wait for an audit. Scrapy counts them as downloading."""


class Addon:
    """The Scrapy add-on that gives a spider tiercrawl's frontier, tiers, store and outputs."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: Settings) -> None:
        crawler = self._crawler
        debugging = is_debugging(crawler)
        if not (crawler.spider or debugging):
            return
        if debugging and JobRun.find(crawler):
            raise UsageError("to try a page with tiercrawl's own spiders, use `tiercrawl scrape`")
        if debugging:
            settings.setdict(temporary_job_settings(), _ABOVE_ALL)
        if settings.getpriority("SCHEDULER") and settings["SCHEDULER"] not in _SCHEDULERS:
            raise UsageError(
                f"tiercrawl has its own scheduler, so unset SCHEDULER={settings['SCHEDULER']}"
            )
        job = JobRun.find(crawler) or _addon_job(crawler, settings)
        _install(settings, _FOR_ADDON_SPIDERS if job.is_addon else _FOR_OWN_SPIDERS)
        if job.is_addon and not debugging:
            _install(settings, _FOR_ADDON_ITEMS)
        # A project that has switched Scrapy's feed exporter off writes its feeds in its own way.
        has_own_feeds = job.is_addon and settings.getdict("EXTENSIONS").get(_STOCK_FEEDS, 0) is None
        if not (debugging or has_own_feeds):
            _install(settings, _FOR_FEEDS)
        if job.options.clean:
            _install(settings, _FOR_CLEANING)
        _install(settings, _FOR_EVERY_SPIDER)
        headers = settings["DEFAULT_REQUEST_HEADERS"]
        is_stock = isinstance(headers, BaseSettings) and headers.getpriority("Accept-Language") == 0
        if is_stock and (job.options.http.language or not job.is_addon):
            del headers["Accept-Language"]
        needs_slots = settings.getbool("AUTOTHROTTLE_ENABLED") or settings["DOWNLOAD_SLOTS"]
        if not job.is_addon and not needs_slots:
            settings.set("DOWNLOADER", _DOWNLOADER, "addon")
        # Scrapy imports every component that is listed, even one that then bows out.
        if settings.getbool("PROMETHEUS_ENABLED"):
            _install(settings, _FOR_METRICS)
        if "warc" in formats_of(job.options.output, settings.getdict("FEEDS")):
            _install(settings, _FOR_WARC)
        for switch, extension in _CONSOLES.items():
            if not settings.getbool(switch):
                # Scrapy would import it even to switch it off.
                settings["EXTENSIONS_BASE"].pop(extension, None)
        if hasattr(crawler.spider, "_job"):
            _install(settings, _FOR_SCRAPYD)
        orders = settings.getwithbase("DOWNLOADER_MIDDLEWARES")
        for stock, ours in (_ADDON_IN_PLACE_OF if job.is_addon else _IN_PLACE_OF).items():
            swap = {f"{_STOCK}.{stock}": None, f"{_OURS}.{ours}": orders[f"{_STOCK}.{stock}"]}
            settings["DOWNLOADER_MIDDLEWARES"].update(swap, _ABOVE_ALL)
        handlers = settings["DOWNLOAD_HANDLERS"]
        for scheme in ("http", "https"):
            # tiercrawl drives scrapy-playwright itself. Any other handler is the project's choice.
            if "ScrapyPlaywright" in str(handlers.get(scheme, "ScrapyPlaywright")):
                handlers.set(scheme, _ADDON_HANDLER if job.is_addon else _HANDLER, _ABOVE_ALL)
        settings.set("SCHEDULER", _ADDON_SCHEDULER if job.is_addon else _SCHEDULER, _ABOVE_ALL)
        settings.setdict(_from_options(job.options), _ABOVE_ALL)
        for output in job.options.output:
            settings["FEEDS"].set(*feed_of(output), "addon")


def _addon_job(crawler: Crawler, settings: Settings) -> JobRun:
    """Make a job of another project's spider, with that project's own limits."""
    asks_for_asyncio = "asyncio" in str(settings["TWISTED_REACTOR"])
    if not (is_asyncio_reactor_installed() if is_reactor_installed() else asks_for_asyncio):
        raise UsageError("tiercrawl needs the asyncio reactor, so unset TWISTED_REACTOR")
    spider = crawler.spider or crawler.spidercls
    own = settings.copy()
    for name in ("DOWNLOAD_MAXSIZE", "DOWNLOAD_TIMEOUT", "CONCURRENT_REQUESTS"):
        own.set(name, settings[name], "addon")
    if settings.getbool("AUTOTHROTTLE_ENABLED"):
        own.set("DOWNLOAD_DELAY", 0, "addon")
    if delay := getattr(spider, "download_delay", None):
        own.set("DOWNLOAD_DELAY", delay, "spider")
    if settings.getwithbase("DOWNLOADER_MIDDLEWARES")[_STOCK_ROBOTS] is None:
        own.set("ROBOTSTXT_OBEY", False, _ABOVE_ALL)
    options = read_options({}, own)
    if "attempts" in options.http.model_fields_set and settings.getbool("RETRY_ENABLED"):
        settings.set("RETRY_TIMES", options.http.attempts - 1, _ABOVE_ALL)
    if "media_size" not in options.limits.model_fields_set:
        limits = options.limits.model_copy(update={"media_size": options.limits.body_size})
        options = options.model_copy(update={"limits": limits})
    settings.setdict(dict.fromkeys(_CONSOLES, False), "addon")
    settings.set("DEPTH_LIMIT", options.crawl.depth or 0, _ABOVE_ALL)
    if not settings.getpriority("USER_AGENT") and not hasattr(spider, "user_agent"):
        _install(settings, {"DOWNLOADER_MIDDLEWARES": {_STOCK_USER_AGENT: None}})
    return JobRun(crawler, options, follows_links=False)


def _install(settings: Settings, components: _Components) -> None:
    for name, orders in components.items():
        for path, order in orders.items():
            # What a stock component would do twice is switched off, even if the project placed it.
            if order is None or path not in settings[name]:
                settings[name].set(path, order, _ABOVE_ALL)


def _from_options(options: JobOptions) -> dict[str, Any]:
    """The options have taken in the user's values of these, and the frontier does the pacing."""
    in_downloader = options.politeness.global_concurrent + _MAX_PAGES_IN_TIERS
    return {
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": in_downloader,
        "CONCURRENT_REQUESTS_PER_DOMAIN": in_downloader,
        "DOWNLOAD_MAXSIZE": options.limits.body_size,
        "DOWNLOAD_VERIFY_CERTIFICATES": options.http.verify_tls,
        "REDIRECT_MAX_TIMES": options.limits.redirects,
    }
