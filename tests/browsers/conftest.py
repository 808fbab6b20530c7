import asyncio
import threading

import pytest
import uvloop
from scrapy.utils.reactor import install_reactor

from tests.browsers.sync_browser import AGENT, SyncBrowser, make_browser
from tests.needs import need


@pytest.fixture(scope="session")
def run():
    """Run a coroutine on a loop that lasts as long as the browsers that are tied to it."""
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def run(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    async def install():
        # scrapy-playwright insists on this reactor, but nothing here needs it to run.
        install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")

    run(install())
    yield run
    loop.call_soon_threadsafe(loop.stop)


def _driver(run, kind, **options):
    browser = make_browser(kind, **options)
    need(browser.why_unusable(AGENT) is None, kind)
    return SyncBrowser(browser, run)


@pytest.fixture(params=["lightpanda", "chromium"])
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def lightpanda(run):
    with _driver(run, "lightpanda", max_scrolls=5) as driver:
        yield driver


@pytest.fixture(scope="session")
def chromium(run):
    with _driver(run, "chromium", max_scrolls=5) as driver:
        yield driver


@pytest.fixture
def browser(request, kind):
    """Each of the two browsers that the tests share."""
    return request.getfixturevalue(kind)


@pytest.fixture
def launch(run):
    """Start a browser with options of its own, which lasts for the test."""
    drivers = []

    def start(kind, **options):
        drivers.append(_driver(run, kind, **options))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()
