import secrets

import pytest

from tests.frontier.cluster.workers import Cluster
from tests.postgres import postgres


@pytest.fixture(scope="session")
def server():
    with postgres() as started:
        yield started


@pytest.fixture
def cluster(server, tmp_path):
    cluster = Cluster(server, f"job_{secrets.token_hex(4)}", tmp_path)
    yield cluster
    cluster.close()
