"""Serve metrics, progress and a partial sitemap while the job runs."""

import logging
import re
import socket
from typing import Self

from aiohttp import web
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.errors import TiercrawlError, UsageError
from crawler_project.extensions.meter import PROGRESS, progress_json
from crawler_project.extensions.metrics import MetricsCollector
from crawler_project.extensions.partial_sitemap import PartialSitemap
from crawler_project.job.run import shared

logger = logging.getLogger(__name__)

DEFAULT_PORT = 9410


class Prometheus:
    """An HTTP server for the metrics, ``progress.json`` and the sitemap so far."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._host = settings.get("PROMETHEUS_HOST", "127.0.0.1")
        # `settings.get` would take None, which asks for any port, for no choice at all.
        self._ports = _ports(dict(settings).get("PROMETHEUS_PORT", DEFAULT_PORT))
        self._path = "/" + settings.get("PROMETHEUS_PATH", "metrics").lstrip("/")
        self._metrics = MetricsCollector(crawler)
        self._sitemap = shared(crawler, PartialSitemap)
        self._runner: web.AppRunner | None = None
        crawler.signals.connect(self._open, signals.job_opened)
        crawler.signals.connect(self._close, signals.job_winding_up)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def _open(self) -> None:
        listener = self._listen()
        port = listener.getsockname()[1]
        application = web.Application()
        application.router.add_get("/{name:.*}", self._answer)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.5)
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()
        self._crawler.stats.set_value("prometheus/port", port)
        # A port that the user did not name has to be learnt from the log, however quiet.
        level = logging.INFO if list(self._ports) == [port] else logging.WARNING
        logger.log(level, "Serving metrics on %s, port %d, at %s", self._host, port, self._path)

    def _listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
        for port in self._ports:
            try:
                return socket.create_server((self._host, port), family=family)
            except OSError as error:
                cause = (error.strerror or str(error)).partition(" (")[0]
        first, last = self._ports[0], self._ports[-1]
        where = f"port {first}" if first == last else f"ports {first} to {last}"
        raise TiercrawlError(
            f"cannot serve metrics on {self._host}, {where}: {cause}; "
            "choose another with --metrics-port, PROMETHEUS_PORT or PROMETHEUS_HOST"
        )

    async def _close(self) -> None:
        if self._runner:
            await self._runner.cleanup()

    async def _answer(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if request.path == self._path:
            # Not OpenMetrics, in which spr_downloader_request and its _total would be one family.
            headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
            return web.Response(body=generate_latest(self._metrics), headers=headers)
        if name == PROGRESS:
            return web.Response(body=progress_json(self._crawler), content_type="application/json")
        if name.startswith("sitemap"):
            await self._sitemap.update()
            if name in self._sitemap.names:
                return web.Response(body=self._sitemap.read(name), content_type="application/xml")
        raise web.HTTPNotFound


def _ports(setting: object) -> range:
    """Like Scrapy's other ports, it may be the two ends of a range. Port 0 is any free one."""
    words = re.findall(r"[^\s,\[\]()]+", str(setting or 0)) or ["0"]
    ends = [int(word) for word in words if word.isdecimal() and int(word) < 65536]
    if len(ends) != len(words) or len(ends) > 2 or ends[0] > ends[-1]:
        raise UsageError("setting PROMETHEUS_PORT: should be a port, or a range such as 9410,9420")
    return range(ends[0], ends[-1] + 1)
