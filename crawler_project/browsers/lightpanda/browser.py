"""Finds Lightpanda, and renders pages in a pool of its processes."""

import asyncio
import os
import shutil
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from crawler_project.browsers.capacity import pool_size
from crawler_project.browsers.lightpanda.certificates import trusted_roots
from crawler_project.browsers.lightpanda.process import LightpandaProcess
from crawler_project.browsers.pool import TabPool
from crawler_project.browsers.rendering import BrowserConfig, RenderRequest, RenderResult
from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from crawler_project.network.tls import TlsClient
from crawler_project.reasons import Reason

START_SECONDS = 20


def find_lightpanda(path: str | None = None) -> str | None:
    """The executable at ``path``, or else the wheel's, ``LIGHTPANDA_BIN``, or one on ``PATH``."""
    if path:
        return shutil.which(Path(path).expanduser().as_posix())
    wheel = find_spec("lightpanda")
    bundled = str(Path(wheel.origin).with_name("lightpanda")) if wheel and wheel.origin else None
    candidates = (bundled, os.environ.get("LIGHTPANDA_BIN"), "lightpanda")
    return next(filter(None, map(shutil.which, filter(None, candidates))), None)


class LightpandaBrowser:
    """A pool of Lightpanda processes, one for each tab, so that a crash costs only one page."""

    def __init__(self, config: BrowserConfig, guard: AddressGuard, tls: TlsClient) -> None:
        self.restarts = 0
        self._config = config
        self._guard = guard
        self._tls = tls
        size = config.lightpanda_pages or pool_size(pages_per_core=6, page_megabytes=80, most=32)
        self._pool = TabPool(self._open_tab, size, config.timeout, spare=size // 2)

    @cached_property
    def _executable(self) -> str | None:
        return find_lightpanda(self._config.lightpanda_path)

    @cached_property
    def _roots(self) -> bytes:
        return trusted_roots(self._config.ca_file)

    def why_unusable(self, user_agent: str) -> str | None:
        if self._executable is None:
            where = f" at {path}" if (path := self._config.lightpanda_path) else ""
            return (
                f"Lightpanda was not found{where}; install it with `tiercrawl install lightpanda`, "
                "or name its binary in LIGHTPANDA_BIN"
            )
        if "mozilla" in user_agent.lower():
            return 'Lightpanda will not send a User-Agent that contains "Mozilla"; choose another'
        return None

    async def render(self, request: RenderRequest) -> RenderResult:
        if problem := self.why_unusable(request.user_agent):
            raise PageError(Reason.BROWSER_MISSING, problem)
        return await self._pool.render(request)

    async def close(self) -> None:
        await self._pool.close()

    async def _open_tab(self, request: RenderRequest) -> LightpandaProcess:
        assert self._executable
        process = LightpandaProcess(self._config, self._guard, self._tls, self._count_restart)
        try:
            async with asyncio.timeout(START_SECONDS):
                await process.start(self._executable, self._roots)
        except BaseException:
            await process.close()
            raise
        return process

    def _count_restart(self) -> None:
        self.restarts += 1
