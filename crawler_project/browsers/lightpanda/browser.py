"""The middle tier: a browser that runs scripts and draws nothing."""

import asyncio
import contextlib
import dataclasses
import os
import shutil
import subprocess
from collections.abc import Callable
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import aiohttp

from crawler_project.browsers.capacity import pool_size
from crawler_project.browsers.cdp import WebSocketCdpSession
from crawler_project.browsers.injection import injected_script
from crawler_project.browsers.lightpanda.certificates import root_files
from crawler_project.browsers.page_loader import PageLoader
from crawler_project.browsers.pool import TabPool
from crawler_project.browsers.proxy import BrowserProxy
from crawler_project.browsers.reaper import ProcessReaper
from crawler_project.browsers.rendering import BrowserConfig, RenderRequest, RenderResult
from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from crawler_project.reasons import Reason

# A process grows by about 0.15 MB with each page, and a new one starts in milliseconds.
RECYCLE_AFTER = 100
START_SECONDS = 20
MAX_MESSAGE_BYTES = 256 << 20
MAX_HEAP_MEGABYTES = 1024


def find_lightpanda(path: str | None = None) -> str | None:
    """The executable at ``path``, or else the wheel's, ``LIGHTPANDA_BIN``, or one on ``PATH``."""
    if path:
        return shutil.which(Path(path).expanduser().as_posix())
    wheel = find_spec("lightpanda")
    bundled = str(Path(wheel.origin).with_name("lightpanda")) if wheel and wheel.origin else None
    candidates = (bundled, os.environ.get("LIGHTPANDA_BIN"), "lightpanda")
    return next(filter(None, map(shutil.which, filter(None, candidates))), None)


class LightpandaBrowser:
    """A process for each tab: one starts in milliseconds, and its crash costs only its page."""

    def __init__(self, options: BrowserConfig, guard: AddressGuard) -> None:
        self.restarts = 0
        self._options = options
        self._guard = guard
        size = options.lightpanda_pages or pool_size(pages_per_core=6, page_megabytes=80, most=32)
        self._pool = TabPool(self._open_tab, size, options.timeout, spare=size // 2)

    @cached_property
    def _executable(self) -> str | None:
        return find_lightpanda(self._options.lightpanda_path)

    @cached_property
    def _roots(self) -> list[str]:
        return root_files(self._options.ca_file)

    def why_unusable(self, user_agent: str) -> str | None:
        if self._executable is None:
            where = f" at {path}" if (path := self._options.lightpanda_path) else ""
            return (
                f"Lightpanda was not found{where}; install it with `tiercrawl install lightpanda`, "
                "or name its binary in LIGHTPANDA_BIN"
            )
        if "mozilla" in user_agent.lower():
            return 'Lightpanda will not send a User-Agent that contains "Mozilla"; choose another'
        return None

    async def render(self, order: RenderRequest) -> RenderResult:
        if obstacle := self.why_unusable(order.user_agent):
            raise PageError(Reason.BROWSER_MISSING, obstacle)
        return await self._pool.render(order)

    async def close(self) -> None:
        await self._pool.close()

    async def _open_tab(self, order: RenderRequest) -> "_LightpandaProcess":
        assert self._executable
        process = _LightpandaProcess(self._options, BrowserProxy(self._guard), self._count_restart)
        try:
            async with asyncio.timeout(START_SECONDS):
                await process.start(self._executable, self._roots)
        except BaseException:
            await process.close()
            raise
        return process

    def _count_restart(self) -> None:
        self.restarts += 1


class _LightpandaProcess:
    """Each page gets a new browser context, so that only the HTTP cache outlives it."""

    def __init__(
        self, options: BrowserConfig, browser_proxy: BrowserProxy, on_loss: Callable[[], None]
    ) -> None:
        self._options = options
        self._browser_proxy = browser_proxy
        self._on_loss = on_loss
        self._pages = 0
        self._reaper = ProcessReaper()
        self._socket = self._reaper.folder / "cdp"
        self._client = aiohttp.ClientSession(connector=aiohttp.UnixConnector(str(self._socket)))
        self._process: subprocess.Popen[bytes] | None = None
        self._session: WebSocketCdpSession | None = None

    @property
    def usable(self) -> bool:
        alive = self._session is not None and self._session.alive
        return alive and self._pages < (self._options.recycle_after or RECYCLE_AFTER)

    async def start(self, executable: str, roots: list[str]) -> None:
        process = self._process = self._spawn(executable, roots)
        self._reaper.watch(process.pid)
        while process.poll() is None:
            with contextlib.suppress(aiohttp.ClientConnectorError):
                socket = await self._client.ws_connect(
                    "http://localhost/", max_msg_size=MAX_MESSAGE_BYTES, decode_text=False
                )
                self._session = WebSocketCdpSession(socket)
                return
            await asyncio.sleep(0.01)
        detail = f"{executable} ended with status {process.returncode} as it started"
        raise PageError(Reason.BROWSER_CRASH, detail)

    async def render(self, order: RenderRequest) -> RenderResult:
        session = self._session
        assert session
        self._pages += 1
        context = await session.send("Target.createBrowserContext")
        target = await session.send("Target.createTarget", url="about:blank", **context)
        await session.attach(target["targetId"])
        script = injected_script(has_layout=False, max_scrolls=self._options.max_scrolls)
        await asyncio.gather(
            session.send("Page.enable"),
            session.send("Network.enable"),
            session.send("Network.setUserAgentOverride", userAgent=order.user_agent),
            session.send("Page.addScriptToEvaluateOnNewDocument", source=script),
        )
        rendering = await PageLoader(
            session, target["targetId"], self._browser_proxy, order, self._options
        ).run()
        session.detach()
        await session.send("Target.disposeBrowserContext", **context)
        if rendering.scrolls and not self._options.load_more:
            gaps = {Reason.INFINITE_SCROLL: "the page grew when scrolled", **rendering.gaps}
            return dataclasses.replace(rendering, gaps=gaps)
        return rendering

    async def close(self) -> None:
        if self._session and not self._session.alive:
            self._on_loss()
        self._browser_proxy.close()
        await self._reaper.close()
        await self._client.close()
        if self._process:
            await asyncio.to_thread(self._process.wait)

    def _spawn(self, executable: str, roots: list[str]) -> "subprocess.Popen[bytes]":
        options, folder = self._options, self._reaper.folder
        # The pool ends a hung page first. The watchdog is for when the crawler itself is stuck.
        stall = int((options.timeout + 5) * 1000)
        command = [
            *(executable, "serve", "--unix-socket", str(self._socket), "--disable-metrics"),
            *("--http-proxy", f"socks5h://{self._browser_proxy.address}"),
            *("--http-cache-dir", str(folder / "cache")),
            *("--http-timeout", str(stall), "--watchdog-ms", str(stall)),
            *("--http-max-response-size", str(MAX_MESSAGE_BYTES)),
            *("--cdp-max-message-size", str(MAX_MESSAGE_BYTES)),
            *("--v8-max-heap-mb", str(MAX_HEAP_MEGABYTES)),
            *("--load-resources", "worker", "--load-resources", "iframe"),
            *("--load-resources", "stylesheet", "--log-level", "fatal"),
        ]
        if not options.verify_tls:
            command.append("--insecure-disable-tls-host-verification")
        else:
            for path in roots:
                command += ["--ca-cert", path]
        # Not the user's environment, where NO_PROXY would open a way round the gate.
        environment = {"HOME": str(folder), "LIGHTPANDA_DISABLE_TELEMETRY": "true"}
        for name in ("PATH", "TZ"):
            if name in os.environ:
                environment[name] = os.environ[name]
        return subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # Out of reach of the terminal's Ctrl-C, so that pages in flight can finish.
            start_new_session=True,
        )
