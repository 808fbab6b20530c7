"""Starting, recycling, failing and ending."""

import asyncio
import contextlib
import subprocess
import sys
import threading
import time

import psutil
import pytest

from crawler_project.browsers.capacity import cores, memory
from crawler_project.browsers.lightpanda.browser import LightpandaBrowser
from crawler_project.browsers.rendering import BrowserConfig
from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from crawler_project.reasons import Reason
from tests.browsers.sync_browser import AGENT, make_browser, render_request, scripted, shown
from tests.needs import ROOT

FINE = scripted("show('fine')")
CRAWLER = """
import asyncio, sys
from scrapy.utils.reactor import install_reactor
from tests.browsers.sync_browser import make_browser, render_request

async def main():
    install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
    browser = make_browser(sys.argv[1])
    print("playwright" in sys.modules, flush=True)
    script = "fetch('/started'); setTimeout(() => { for (;;); }, 50)"
    await browser.render(render_request(sys.argv[2], f"<script>{script}</script>"))

asyncio.run(main())
"""


@pytest.fixture
def started():
    """The live processes that the test has started. The shared browsers are not among them."""
    before = set(psutil.Process().children())

    def find():
        found = set(psutil.Process().children()) - before
        for process in list(found):
            with contextlib.suppress(psutil.Error):
                found.update(process.children(recursive=True))
        return alive(found)

    return find


def alive(processes):
    found = set()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.add(process)
    return found


def assert_all_end(processes):
    deadline = time.monotonic() + 30
    while (left := alive(processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not left


def marked(processes, mark):
    found = set()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if mark in " ".join(process.cmdline()):
                found.add(process)
    return found


def main_processes(processes, kind):
    if kind == "lightpanda":
        return marked(processes, "--unix-socket")
    return marked(processes, "--remote-debugging-pipe") - marked(processes, "--type=")


def test_a_browser_starts_late_is_recycled_and_ends(started, launch, kind, serve):
    browser, site = launch(kind, recycle_after=2), serve({})
    assert not started()
    assert shown(browser.render(site.url("/1"), FINE)) == ["fine"]
    first = main_processes(started(), kind)
    assert first
    for path in ("/2", "/3"):
        assert shown(browser.render(site.url(path), FINE)) == ["fine"]
    assert_all_end(first)
    assert browser.browser.restarts == 0

    last = started()
    ports = [link for one in last for link in one.net_connections() if link.status == "LISTEN"]
    assert ports == [], "a page could reach a debugging port"
    for driver in marked(last, "run-driver"):
        driver.suspend()
    browser.close()
    assert_all_end(last)
    with pytest.raises(PageError):
        browser.render(site.url(), FINE)


def test_nothing_outlives_a_killed_crawler(browser, kind, serve):
    loading = threading.Event()
    site = serve({"/started": lambda hit: loading.set()})
    command = [sys.executable, "-c", CRAWLER, kind, site.url()]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as crawler:
        try:
            assert crawler.stdout.readline() == "False\n", "Playwright was imported before its use"
            assert loading.wait(60)
            family = psutil.Process(crawler.pid).children(recursive=True)
            assert main_processes(family, kind)
            for driver in marked(family, "run-driver"):
                driver.suspend()
        finally:
            crawler.kill()
    assert_all_end(family)


@pytest.mark.parametrize(
    ("kind", "marks"),
    [("lightpanda", [None]), ("chromium", ["--type=renderer", None, "run-driver"])],
)
def test_a_crash_costs_a_retry(started, launch, kind, marks, serve):
    browser = launch(kind)
    for mark in marks:

        def crash(hit, mark=mark):
            for process in marked(started(), mark) if mark else main_processes(started(), kind):
                process.kill()

        site = serve({"/crash": crash})
        with pytest.raises(PageError) as caught:
            browser.render(site.url(), scripted("fetch('/crash'); setTimeout(() => {}, 3000)"))
        assert (mark, caught.value.reason) == (mark, Reason.BROWSER_CRASH)
        assert caught.value.transient
        assert shown(browser.render(site.url(), FINE)) == ["fine"]
    assert browser.browser.restarts == (1 if kind == "lightpanda" else 2)


def test_an_idle_lightpanda_that_dies_is_counted_whenever_that_is_noticed(
    started, launch, serve, run
):
    browser, site = launch("lightpanda"), serve({})

    def kill():
        [process] = main_processes(started(), "lightpanda")
        process.kill()
        assert_all_end({process})
        time.sleep(0.05)

    async def kill_and_render(turns):
        # This blocks the loop, which then has only these turns to hear of the death.
        kill()
        for _ in range(turns):
            await asyncio.sleep(0)
        with contextlib.suppress(PageError):
            await browser.browser.render(render_request(site.url(), FINE))

    for turns in range(6):
        assert shown(browser.render(site.url(), FINE)) == ["fine"]
        run(kill_and_render(turns))
    browser.close()
    assert browser.browser.restarts == 6


def test_a_hung_page_costs_only_itself(launch, kind, serve):
    browser, site = launch(kind, timeout=8, lightpanda_pages=2, chromium_pages=2), serve({})
    hung, fine = browser.render_all(
        [render_request(site.url(), scripted("for (;;);")), render_request(site.url(), FINE)]
    )
    assert (hung.reason, hung.transient) == (Reason.RENDER_TIMEOUT, True)
    assert shown(fine) == ["fine"]
    again = browser.render_all([render_request(site.url(), FINE)] * 2)
    assert list(map(shown, again)) == [["fine"]] * 2


def test_a_cancelled_page_frees_its_place(launch, kind, serve, run):
    browser, loading = launch(kind, lightpanda_pages=1, chromium_pages=1), threading.Event()
    site = serve({"/started": lambda hit: loading.set()})

    async def cancel():
        body = scripted("fetch('/started'); setInterval(() => show('more'), 50)")
        page = asyncio.create_task(browser.browser.render(render_request(site.url(), body)))
        await asyncio.to_thread(loading.wait, 60)
        page.cancel()

    run(cancel())
    assert shown(browser.render(site.url(), FINE)) == ["fine"]


def test_a_missing_or_broken_browser_says_so(browser, kind, run, tmp_path):
    path = tmp_path / "browser"
    missing = make_browser(kind, **{f"{kind}_path": str(path)})
    assert str(path) in missing.why_unusable(AGENT)
    path.write_text("#!/bin/sh\nexit 3\n")
    path.chmod(0o755)
    broken = make_browser(kind, **{f"{kind}_path": str(path)})
    for candidate, reason in ((missing, Reason.BROWSER_MISSING), (broken, Reason.BROWSER_CRASH)):
        with pytest.raises(PageError) as caught:
            run(candidate.render(render_request("http://shop.test/", FINE)))
        assert caught.value.reason is reason
        run(candidate.close())


def test_lightpanda_declines_an_agent_that_it_cannot_send(lightpanda):
    assert "Mozilla" in LightpandaBrowser(BrowserConfig(), AddressGuard(), None).why_unusable(
        "Mozilla/5.0"
    )


def test_a_container_limits_the_pool(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    (tmp_path / "memory.max").write_text("max\n")
    assert cores(tmp_path) >= 1
    assert memory(tmp_path) > 1 << 20
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("1048576\n")
    assert (cores(tmp_path), memory(tmp_path)) == (1, 1 << 20)
