import pytest

from tests.real_web.world import World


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
