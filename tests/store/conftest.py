import asyncio
import secrets

import pytest

from crawler_project.job.location import JobLocation
from tests.postgres import postgres
from tests.store.sync_store import SyncStore


@pytest.fixture(scope="session")
def server():
    with postgres() as started:
        yield started


@pytest.fixture
def drive():
    """Make a ``SyncStore`` that lasts for the test."""
    with asyncio.Runner() as runner:
        drivers = []

        def make(place, **limits):
            drivers.append(SyncStore(runner, place, **limits))
            return drivers[-1]

        yield make
        for driver in drivers:
            driver.close()


@pytest.fixture
def shared(server, tmp_path):
    return JobLocation.shared(server.url, f"Job-{secrets.token_hex(4)}", tmp_path)


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, tmp_path):
    return JobLocation(tmp_path) if request.param == "sqlite" else request.getfixturevalue("shared")


@pytest.fixture
def store(drive, place):
    opened = drive(place)
    opened.open()
    return opened
