import os

import pytest


@pytest.fixture(autouse=True)
def _as_in_the_shell(shell, monkeypatch):
    """The API's child process takes its folder and environment from the test's own."""
    monkeypatch.chdir(shell.folder)
    monkeypatch.setenv("TIERCRAWL_HOME", shell.env["TIERCRAWL_HOME"])
    for name in os.environ.keys() - shell.env.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
