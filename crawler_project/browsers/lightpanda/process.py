"""One Lightpanda process, which serves as one tab."""

import asyncio
import contextlib
import dataclasses
import os
import subprocess
from collections.abc import Callable

import aiohttp

from crawler_project.browsers.cdp import WebSocketCdpSession
from crawler_project.browsers.injection import instrument
from crawler_project.browsers.page_loader import PageLoader
from crawler_project.browsers.proxy import BrowserProxy
from crawler_project.browsers.reaper import ProcessReaper
from crawler_project.browsers.rendering import BrowserConfig, RenderRequest, RenderResult
from crawler_project.browsers.tls_relay import TlsRelay
from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from crawler_project.network.tls import TlsClient
from crawler_project.reasons import Reason

# A process grows by about 0.15 MB with each page, and a new one starts in milliseconds.
RECYCLE_AFTER = 100
MAX_MESSAGE_BYTES = 256 << 20
MAX_HEAP_MEGABYTES = 1024


class LightpandaProcess:
    """Each page gets a new browser context, so that only the HTTP cache outlives it."""

    def __init__(
        self,
        config: BrowserConfig,
        guard: AddressGuard,
        tls: TlsClient,
        on_loss: Callable[[], None],
    ):
        self._config = config
        self._relay = TlsRelay(tls, every_host=False)
        self._proxy = BrowserProxy(guard, self._relay)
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

    async def start(self, executable: str, roots: bytes) -> None:
        process = self._process = self._spawn(executable, roots)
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
        language = {"acceptLanguage": request.language} if request.language else {}
        await asyncio.gather(
            session.send("Network.setUserAgentOverride", userAgent=request.user_agent, **language),
            instrument(
                session,
                has_layout=False,
                max_scrolls=self._config.max_scrolls,
                records_doubts=request.records_doubts,
            ),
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

    def _spawn(self, executable: str, roots: bytes) -> "subprocess.Popen[bytes]":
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
            (folder / "roots.pem").write_bytes(roots + self._relay.root)
            command += ["--ca-cert", str(folder / "roots.pem")]
        else:
            command.append("--insecure-disable-tls-host-verification")
        # Not the user's environment, where NO_PROXY would open a way round the proxy.
        environment = {"HOME": str(folder), "LIGHTPANDA_DISABLE_TELEMETRY": "true"}
        environment |= {name: os.environ[name] for name in ("PATH", "TZ") if name in os.environ}
        return self._reaper.spawn(command, environment)
