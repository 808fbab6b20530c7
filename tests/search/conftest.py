import pytest

from tests.search.jobs import Job


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "job")
