"""The peer: stock scrapy-playwright, with every page rendered in Chromium to network idle."""

import os
import shutil
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from scrapy import Request, Selector, Spider
from scrapy.http import Response

_HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_SETTINGS: dict[str, Any] = {
    "DOWNLOAD_HANDLERS": {"http": _HANDLER, "https": _HANDLER},
    "CONCURRENT_REQUESTS": 4,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "DOWNLOAD_DELAY": 0,
    # A page behind a wall that lifted keeps the wall's status.
    "HTTPERROR_ALLOW_ALL": True,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # Scrapy's cookie middleware downloads the public suffix list. Chromium keeps its own cookies.
    "COOKIES_ENABLED": False,
    "LOG_LEVEL": "INFO",
    "PLAYWRIGHT_LAUNCH_OPTIONS": {
        # With none on PATH, Playwright uses the one that it installed.
        "executable_path": next(filter(None, map(shutil.which, _BROWSERS)), None),
        "chromium_sandbox": os.geteuid() != 0,
        # These keep the browser's own traffic off the network.
        "args": [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--no-first-run",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*",
        ],
    },
}


class PeerSpider(Spider):
    name = "peer"
    custom_settings = _SETTINGS
    urls: str

    async def start(self) -> AsyncIterator[Request]:
        meta = {"playwright": True, "playwright_page_goto_kwargs": {"wait_until": "networkidle"}}
        for url in self._listed():
            yield Request(url, meta=meta, cb_kwargs={"url": url}, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, str]]:
        # Chromium wraps JSON in a page, and Scrapy would still choose a JSON selector for it.
        page = Selector(text=response.text, type="html")
        visible = "//text()[not(ancestor::script or ancestor::style or ancestor::template)]"
        text = " ".join(page.xpath(visible).getall())
        yield {"url": kwargs["url"], "tier": "chromium", "text": text}

    def _listed(self) -> list[str]:
        return Path(self.urls).read_text().split()
