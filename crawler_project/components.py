"""Which of Scrapy's components tiercrawl switches off, and which of its own it adds."""

Components = dict[str, dict[str, int | None]]

_STOCK = "scrapy.downloadermiddlewares"
_OURS = "crawler_project.middlewares"

STOCK_USER_AGENT = f"{_STOCK}.useragent.UserAgentMiddleware"

CONSOLES = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
}
"""The extensions that run any Python which is sent to them, by their settings."""

IN_PLACE_OF = {
    f"{_STOCK}.httpcompression.HttpCompressionMiddleware": (
        f"{_OURS}.compression.CompressionMiddleware"
    ),
    f"{_STOCK}.cookies.CookiesMiddleware": f"{_OURS}.cookies.CookiesMiddleware",
}
"""Subclasses, which take the stock middleware's place unless the project has switched that off."""

FOR_EVERY_SPIDER: Components = {
    "DOWNLOADER_MIDDLEWARES": {
        f"{_STOCK}.robotstxt.RobotsTxtMiddleware": None,
        f"{_OURS}.tiers.TiersMiddleware": 560,
        f"{_OURS}.backoff.BackoffMiddleware": 585,
        f"{_OURS}.proxies.ProxiesMiddleware": 740,
        # Late, so that it fills in only what no other middleware has set.
        f"{_OURS}.headers.HeadersMiddleware": 840,
    },
    "ITEM_PIPELINES": {
        "crawler_project.pipelines.clean.CleanPipeline": 0,
        "crawler_project.pipelines.export.ExportPipeline": 1_000_000,
    },
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "crawler_project.extensions.feeds.Feeds": 0,
        "crawler_project.extensions.pagelog.PageLog": 0,
        "crawler_project.extensions.progress.Progress": 0,
        "crawler_project.extensions.summary.Summary": 0,
    },
}

FOR_OWN_SPIDERS: Components = {
    "DOWNLOADER_MIDDLEWARES": {
        STOCK_USER_AGENT: None,
        f"{_STOCK}.downloadtimeout.DownloadTimeoutMiddleware": None,
        f"{_STOCK}.retry.RetryMiddleware": None,
        f"{_STOCK}.redirect.MetaRefreshMiddleware": None,
        f"{_STOCK}.redirect.RedirectMiddleware": None,
        f"{_STOCK}.offsite.OffsiteMiddleware": None,
        f"{_STOCK}.httpauth.HttpAuthMiddleware": None,
        f"{_OURS}.conditional.ConditionalMiddleware": 570,
        f"{_OURS}.redirects.RedirectMiddleware": 580,
    },
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
        "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
    },
    "EXTENSIONS": {
        "scrapy.extensions.spiderstate.SpiderState": None,
        # Drift is judged on what the selectors gave, before a model fills the gaps.
        "crawler_project.extensions.drift.DriftWarning": 0,
        "crawler_project.extensions.llm.ModelFallback": 1,
    },
}

FOR_METRICS: Components = {"EXTENSIONS": {"crawler_project.extensions.prometheus.Prometheus": 0}}

FOR_SCRAPYD: Components = {"EXTENSIONS": {"crawler_project.extensions.scrapyd.ScrapydReports": 0}}

FOR_FOREIGN_SPIDERS: Components = {"SPIDER_MIDDLEWARES": {f"{_OURS}.start.StartMiddleware": 0}}
