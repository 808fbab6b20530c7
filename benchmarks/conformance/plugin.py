"""The pytest plugin that switches the add-on on in Scrapy's tests, and records how each ends."""

import ipaddress
import json
import socket
import sys
from pathlib import Path

import pytest
from scrapy import signals
from scrapy.crawler import Crawler, _LateAttribute

KEPT_DEFAULTS = ("DOWNLOAD_DELAY", "ROBOTSTXT_OBEY", "DOWNLOAD_VERIFY_CERTIFICATES")
"""The tests rely on Scrapy's defaults for these, which the add-on keeps only if they are chosen."""

_SCHEDULERS = pytest.StashKey[list[str]]()
_REPORTS = pytest.StashKey[list[pytest.TestReport]]()


def _refuse_lookups(event, arguments):
    """A resolver may be reached through a Unix socket, which a network namespace does not hide."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0]
        if host and host != "localhost":
            try:
                ipaddress.ip_address(host)
            except ValueError:
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known") from None


sys.addaudithook(_refuse_lookups)


def pytest_addoption(parser):
    parser.addoption("--addon", choices=["on", "off"])
    parser.addoption("--outcomes", type=Path)


def pytest_configure(config):
    # The tests make errors of warnings, and Scrapy itself calls w3lib in a deprecated way.
    config.addinivalue_line("filterwarnings", "ignore:.*w3lib:DeprecationWarning")


def pytest_collection_modifyitems(config, items):
    """A test that hangs ends its process. The next process goes on after that test."""
    lines = config.getoption("outcomes").read_text().splitlines()
    begun = {json.loads(line)["test"] for line in lines}
    items[:] = [item for item in items if item.nodeid not in begun]


@pytest.fixture(autouse=True)
def addon(request, monkeypatch, tmp_path_factory):
    schedulers = request.node.stash[_SCHEDULERS] = []
    if request.config.getoption("addon") == "off":
        yield
        return
    monkeypatch.setenv("TIERCRAWL_HOME", str(tmp_path_factory.mktemp("home")))
    apply_settings, get_component = Crawler._apply_settings, _LateAttribute.__get__
    put_off = set()

    def apply_with_addon(crawler):
        put_off.discard(crawler)
        if crawler.settings.frozen:
            return
        _switch_on(crawler.settings)
        apply_settings(crawler)

        def note_scheduler():
            schedulers.append(type(crawler.engine.scheduler).__module__)

        crawler.signals.connect(note_scheduler, signals.spider_opened, weak=False)

    def apply_once_there_is_a_spider(crawler):
        """Scrapy's get_crawler() applies the settings with no spider, which no real crawl does."""
        (apply_with_addon if crawler.spider else put_off.add)(crawler)

    def apply_and_get_component(attribute, crawler, owner):
        if crawler in put_off:
            apply_with_addon(crawler)
        return get_component(attribute, crawler, owner)

    monkeypatch.setattr(Crawler, "_apply_settings", apply_once_there_is_a_spider)
    monkeypatch.setattr(_LateAttribute, "__get__", apply_and_get_component)
    yield
    assert all(name.startswith("crawler_project.") for name in schedulers), "the add-on was off"


def _switch_on(settings):
    settings["ADDONS"]["tiercrawl.Addon"] = 0
    for name in KEPT_DEFAULTS:
        settings.set(name, settings[name], max(settings.getpriority(name), 1))
    # The proxy tests name Scrapy's default handler, and the add-on would respect that choice.
    for scheme, handler in list(settings["DOWNLOAD_HANDLERS"].items()):
        if handler == settings["DOWNLOAD_HANDLERS_BASE"][scheme]:
            del settings["DOWNLOAD_HANDLERS"][scheme]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    _record(item, "failed", "it hung, or ended the process", ended=False)
    result = yield
    reports = item.stash[_REPORTS]
    worst = next((report for report in reports if report.failed), None)
    worst = worst or next((report for report in reports if report.skipped), reports[0])
    crash = getattr(worst.longrepr, "reprcrash", None)
    _record(item, worst.outcome, crash.message if crash else worst.longreprtext, ended=True)
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    item.stash.setdefault(_REPORTS, []).append(report)
    return report


def _record(item, outcome, message, *, ended):
    crawled = bool(item.stash.get(_SCHEDULERS, None))
    line = {"test": item.nodeid, "outcome": outcome, "message": message, "crawled": crawled}
    with item.config.getoption("outcomes").open("a") as file:
        print(json.dumps(line | {"ended": ended}), file=file)
