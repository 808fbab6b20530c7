"""A browser, called from tests that are not asynchronous."""

import asyncio
import socket

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.statscollectors import MemoryStatsCollector

from crawler_project.browsers.chromium.browser import ChromiumBrowser
from crawler_project.browsers.lightpanda.browser import LightpandaBrowser
from crawler_project.browsers.rendering import BrowserConfig, RenderRequest
from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from crawler_project.network.tls import TlsClient
from crawler_project.web.page import Page
from tests.sites import Reply

AGENT = "tiercrawl-test/1"


async def fake_resolver(name, port):
    """Every name under .test is this machine, and no other name exists."""
    if name.endswith(".test") or name == "localhost":
        return ["127.0.0.1"]
    raise socket.gaierror(socket.EAI_NONAME, "unknown name")


def make_browser(kind, guard=None, settings=None, **options):
    guard = guard or AddressGuard(allow_private=True, resolver=fake_resolver)
    tls = TlsClient(Settings({"DOWNLOAD_VERIFY_CERTIFICATES": True}), guard, options.get("ca_file"))
    if kind == "lightpanda":
        return LightpandaBrowser(BrowserConfig(**options), guard, tls)
    crawler = Crawler(Spider, settings)
    crawler.stats = MemoryStatsCollector(crawler)
    return ChromiumBrowser(BrowserConfig(**options), guard, tls, crawler)


def render_request(url, body=None, *, reply_headers=None, user_agent=AGENT, **fields):
    """Without a body it asks for a real navigation."""
    document = None
    if body is not None:
        headers = {"content-type": "text/html; charset=utf-8", **(reply_headers or {})}
        document = Page(url, 200, headers, body.encode() if isinstance(body, str) else body)
    return RenderRequest(url=url, document=document, user_agent=user_agent, **fields)


def scripted(script, markup=""):
    """A page whose script can call ``show(text)``."""
    return (
        f"<!doctype html><title>Page</title><body><main id=out></main>{markup}<script>"
        "const show = (text) => document.getElementById('out').append(text + ';');"
        f"{script}</script>"
    )


def shown(rendering):
    return rendering.page.tree.css_first("#out").text().split(";")[:-1]


def javascript(source, **fields):
    return Reply(source, type="text/javascript", **fields)


def named(site, name, path="/"):
    """The site's URL under a name that the stand-in resolver knows."""
    return site.url(path).replace("127.0.0.1", name)


class SyncBrowser:
    def __init__(self, browser, run):
        self.browser = browser
        self.run = run

    def render(self, *args, **fields):
        return self.run(self.browser.render(render_request(*args, **fields)))

    def render_all(self, requests):
        """All at once. A failure is returned in its page's place."""

        async def attempt(one):
            try:
                return await self.browser.render(one)
            except PageError as error:
                return error

        async def together():
            return await asyncio.gather(*map(attempt, requests))

        return self.run(together())

    def close(self):
        self.run(self.browser.close())

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
