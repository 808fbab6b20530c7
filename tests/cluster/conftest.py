import secrets

import pytest

from tests.cluster.crews import Crew
from tests.postgres import postgres


@pytest.fixture(scope="session")
def server():
    with postgres() as started:
        yield started


@pytest.fixture
def crew(server, tmp_path):
    crew = Crew(server, f"job_{secrets.token_hex(4)}", tmp_path)
    yield crew
    crew.close()
