import pytest


@pytest.fixture(scope="module", autouse=True)
def _new_interpreters():
    """Stored names must resolve in a process that has imported only what a user's would have."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIERCRAWL_TEST_FORK", "0")
        yield
