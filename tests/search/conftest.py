import pytest

from tests.search.jobs import SearchableJob


@pytest.fixture
def job(tmp_path):
    return SearchableJob(tmp_path / "job")
