"""The hook into Scrapy's engine, by which the frontier learns that a request is finished.

No public hook says that a request is finished. ``_handle_downloader_output`` runs once for each
request that the scheduler gave out, and its Deferred fires after the item pipelines.
"""

from collections.abc import Callable
from typing import Any

import scrapy
from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawler_project.errors import TiercrawlError

Download = Request | Response | Failure
Scrape = Callable[[Download, Request], Deferred[None]]


class EngineHook:
    """Takes over the engine's handling of downloads, and can wake the engine."""

    def __init__(
        self,
        engine: ExecutionEngine,
        downloaded: Callable[[Download, Request], Deferred[None] | None],
    ) -> None:
        """Have ``downloaded`` called in place of ``scrape``, the engine's own handling."""
        inside: Any = engine
        self._engine = engine
        try:
            self.scrape: Scrape = inside._handle_downloader_output
            self._schedule: Callable[[], None] = inside._slot.nextcall.schedule
        except AttributeError as error:
            raise TiercrawlError(
                f"tiercrawl does not work with Scrapy {scrapy.__version__} ({error}); "
                "reinstall tiercrawl to get a version that it supports"
            ) from None
        inside._handle_downloader_output = downloaded

    def wake(self) -> None:
        """Have the engine ask for requests. One that has yet to start will do so anyway."""
        if self._engine.running:
            self._schedule()
