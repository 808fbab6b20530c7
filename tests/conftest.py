import gc
import inspect
import os
import signal
from collections import Counter

import pytest
from hypothesis import settings

from tests.crawling import Shell
from tests.fake_internet import FakeInternet
from tests.needs import NO_SUITE, ROOT
from tests.sites import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Playwright's driver starts dozens of times, and would spend a third of each start compiling.
os.environ.setdefault("NODE_COMPILE_CACHE", str(ROOT / ".pytest_cache" / "node"))
# A shell starts a background job with Ctrl-C ignored, and the tests' commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Fixtures and functions through which a test comes to a server, a browser or another process.
_SLOW_FIXTURES = {"serve", "shell", "internet", "shared_internet", "server", "run"}
_SLOW_NAMES = {"need", "nginx", "postgres", "scrapyd", "serving", "Site", "Shell", "subprocess"}


def _is_slow(item):
    """Whether the test, or a fixture in its module, uses any of those."""
    fixtures = (inspect.unwrap(getattr(item.module, name, None)) for name in item.fixturenames)
    functions = filter(inspect.isfunction, [item.function, *fixtures])
    names = {name for function in functions for name in function.__code__.co_names}
    return bool(names & _SLOW_NAMES or _SLOW_FIXTURES.intersection(item.fixturenames))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the slow tests. Their files go first, so that short ones even out the workers' ends."""
    slow = list(filter(_is_slow, items))
    for item in slow:
        item.add_marker("slow")
    counts = Counter(item.path for item in slow)
    items.sort(key=lambda item: -counts[item.path])


def pytest_collection_finish():
    # Or the collector would walk every imported module, over and over.
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", ())
    if count := sum(NO_SUITE in report.longreprtext for report in skipped):
        terminalreporter.write_line(
            f"Skipped for want of the conformance suites: {count}. To run these tests, "
            "set TIERCRAWL_SUITES to the folder that docs/standards.md describes.",
            yellow=True,
        )


@pytest.fixture
def serve():
    """Start a ``Site`` that lasts for the test."""
    sites = []

    def start(routes, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    shell.close()


@pytest.fixture
def internet(tmp_path):
    internet = FakeInternet(tmp_path)
    yield internet
    internet.close()


@pytest.fixture(scope="module")
def shared_internet(tmp_path_factory):
    """For one crawl that many tests look at."""
    internet = FakeInternet(tmp_path_factory.mktemp("internet"))
    yield internet
    internet.close()
