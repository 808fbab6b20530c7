import os

import pytest
from hypothesis import settings

from tests.crawling import Shell
from tests.needs import ROOT
from tests.sites import Site
from tests.world import World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Playwright's driver starts dozens of times, and would spend a third of each start compiling.
os.environ.setdefault("NODE_COMPILE_CACHE", str(ROOT / ".pytest_cache" / "node"))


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
def world(tmp_path):
    world = World(tmp_path)
    yield world
    world.close()


@pytest.fixture(scope="module")
def shared_world(tmp_path_factory):
    """For one crawl that many tests look at."""
    world = World(tmp_path_factory.mktemp("world"))
    yield world
    world.close()
