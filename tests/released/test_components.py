"""A released path must not only load: in Scrapy's settings it must stand for the component."""

import ast
import json

from scrapy.utils.misc import load_object

from tests.sites import html

SWITCHED_OFF = {
    "DOWNLOADER_MIDDLEWARES": [
        "crawler_project.middlewares.backoff.BackoffMiddleware",
        "crawler_project.middlewares.conditional.ConditionalMiddleware",
        "crawler_project.middlewares.headers.HeadersMiddleware",
        "crawler_project.middlewares.redirects.RedirectMiddleware",
    ],
    "ITEM_PIPELINES": ["crawler_project.pipelines.clean.CleanPipeline"],
    "EXTENSIONS": [
        "crawler_project.extensions.drift.DriftWarning",
        "crawler_project.extensions.pagelog.PageLog",
        "crawler_project.extensions.summary.Summary",
    ],
}
LEFT_ON = [
    "crawler_project.middlewares.tiers.TiersMiddleware",
    "crawler_project.pipelines.export.ExportPipeline",
    "crawler_project.extensions.feeds.Feeds",
]
NAMED = {
    "SCHEDULER": "crawler_project.frontier.scheduler.Scheduler",
    "DOWNLOADER": "crawler_project.downloader.DirectDownloader",
    "STATS_CLASS": "crawler_project.downloader.PlainStats",
    "DOWNLOAD_HANDLERS": json.dumps({"http": "crawler_project.handler.HttpHandler"}),
}


def test_settings_choose_components_by_their_released_paths(shell, serve):
    settings = {name: json.dumps(dict.fromkeys(paths)) for name, paths in SWITCHED_OFF.items()}
    settings |= NAMED | {"LOG_LEVEL": "INFO"}
    flags = [word for name, value in settings.items() for word in ("-s", f"{name}={value}")]
    url = serve({"/": html("Home")}).url()
    run = shell.crawl("batch", *flags, url=url, extract__name="h1", clean="[trim]")

    log = [json.loads(line) for line in run.stderr.splitlines()]
    lists = [
        one["message"].partition(":")[2] for one in log if one["logger"] == "scrapy.middleware"
    ]
    enabled = {load_object(path) for text in lists for path in ast.literal_eval(text.strip())}
    off = [path for paths in SWITCHED_OFF.values() for path in paths]
    assert [path for path in (*off, *LEFT_ON) if load_object(path) in enabled] == LEFT_ON
    assert [one["message"] for one in log if one["level"] != "info"] == []
    assert [record["extracted"] for record in run.records] == [{"name": "Home"}]
