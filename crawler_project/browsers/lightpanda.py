"""The middle tier: finds, starts and drives Lightpanda, which runs scripts and draws nothing."""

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
import certifi

from crawler_project.browsers.capacity import pool_size
from crawler_project.browsers.cdp import WebSocketCdpSession
from crawler_project.browsers.injection import instrument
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
_SYSTEM_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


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

    def __init__(self, config: BrowserConfig, guard: AddressGuard) -> None:
        self.restarts = 0
        self._config = config
        self._guard = guard
        size = config.lightpanda_pages or pool_size(pages_per_core=6, page_megabytes=80, most=32)
        self._pool = TabPool(self._open_tab, size, config.timeout, spare=size // 2)

    @cached_property
    def _executable(self) -> str | None:
        return find_lightpanda(self._config.lightpanda_path)

    @cached_property
    def _roots(self) -> list[str]:
        return root_files(self._config.ca_file)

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

    async def _open_tab(self, request: RenderRequest) -> "_LightpandaProcess":
        assert self._executable
        process = _LightpandaProcess(self._config, self._guard, self._count_restart)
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

    def __init__(self, config: BrowserConfig, guard: AddressGuard, on_loss: Callable[[], None]):
        self._config = config
        self._proxy = BrowserProxy(guard)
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
        return alive and self._pages < (self._config.recycle_after or RECYCLE_AFTER)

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

    async def render(self, request: RenderRequest) -> RenderResult:
        session = self._session
        assert session
        self._pages += 1
        context = await session.send("Target.createBrowserContext")
        target = await session.send("Target.createTarget", url="about:blank", **context)
        await session.attach(target["targetId"])
        await asyncio.gather(
            session.send("Network.setUserAgentOverride", userAgent=request.user_agent),
            instrument(session, has_layout=False, max_scrolls=self._config.max_scrolls),
        )
        loader = PageLoader(session, target["targetId"], self._proxy, request, self._config)
        rendering = await loader.run()
        session.detach()
        await session.send("Target.disposeBrowserContext", **context)
        if rendering.scrolls and not self._config.load_more:
            gaps = {Reason.INFINITE_SCROLL: "the page grew when scrolled", **rendering.gaps}
            return dataclasses.replace(rendering, gaps=gaps)
        return rendering

    async def close(self) -> None:
        if self._session and not self._session.alive:
            self._on_loss()
        self._proxy.close()
        await self._reaper.close()
        await self._client.close()
        if self._process:
            await asyncio.to_thread(self._process.wait)

    def _spawn(self, executable: str, roots: list[str]) -> "subprocess.Popen[bytes]":
        config, folder = self._config, self._reaper.folder
        # The pool ends a hung page first. The watchdog is for when the crawler itself is stuck.
        stall = int((config.timeout + 5) * 1000)
        command = [
            *(executable, "serve", "--unix-socket", str(self._socket), "--disable-metrics"),
            *("--http-proxy", f"socks5h://{self._proxy.address}"),
            *("--http-cache-dir", str(folder / "cache")),
            *("--http-timeout", str(stall), "--watchdog-ms", str(stall)),
            *("--http-max-response-size", str(MAX_MESSAGE_BYTES)),
            *("--cdp-max-message-size", str(MAX_MESSAGE_BYTES)),
            *("--v8-max-heap-mb", str(MAX_HEAP_MEGABYTES)),
            *("--load-resources", "worker", "--load-resources", "iframe"),
            *("--load-resources", "stylesheet", "--log-level", "fatal"),
        ]
        if config.verify_tls:
            command += [word for path in roots for word in ("--ca-cert", path)]
        else:
            command.append("--insecure-disable-tls-host-verification")
        # Not the user's environment, where NO_PROXY would open a way round the proxy.
        environment = {"HOME": str(folder), "LIGHTPANDA_DISABLE_TELEMETRY": "true"}
        environment |= {name: os.environ[name] for name in ("PATH", "TZ") if name in os.environ}
        return subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # Out of reach of the terminal's Ctrl-C, so that pages in flight can finish.
            start_new_session=True,
        )


def root_files(ca_file: str | None) -> list[str]:
    """Files for ``--ca-cert``, which take the place of the system's store.

    With none, Lightpanda reads that store's hundreds of files: three quarters of its start-up.
    """
    system = [_SYSTEM_BUNDLE] if _has_roots(_SYSTEM_BUNDLE) else []
    named = (os.getenv("SSL_CERT_FILE"), ca_file)
    own = [path for path in named if path and path not in system and _has_roots(path)]
    return [*system, certifi.where(), *own] if own else system


def _has_roots(path: str) -> bool:
    """Lightpanda refuses to start with a file that has none."""
    try:
        return b"CERTIFICATE-----" in Path(path).read_bytes()
    except OSError:
        return False
