import asyncio

import pytest

from tests.tiers.fakes import Clock, RoutedJob


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def new_job(tmp_path, clock):
    """Start a ``RoutedJob``, which recalls what the test's earlier ones have learnt."""
    loop, jobs = asyncio.new_event_loop(), []

    def start(**options):
        for earlier in jobs:
            earlier.memory.flush()
        jobs.append(RoutedJob(loop, tmp_path / "tiers.sqlite", clock, **options))
        return jobs[-1]

    yield start
    for job in jobs:
        job.memory.close()
    loop.close()


@pytest.fixture
def job(new_job):
    return new_job()
