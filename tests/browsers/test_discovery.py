import pytest

from crawler_project.browsers.chromium import discovery

SNAP_STUB = "echo; echo 'requires the chromium snap to be installed.' >&2; exit 1"


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    names = [name for name in discovery._INSTALLED if "/" not in name]
    monkeypatch.setattr(discovery, "_INSTALLED", names)

    def write(name, script):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    return write


@pytest.mark.parametrize("name", ["google-chrome", "chromium-1200/chrome-linux64/chrome"])
def test_a_stub_does_not_hide_a_browser_that_runs(program, name):
    stub = program("chromium-browser", SNAP_STUB)
    assert discovery.find_chromium() is None
    chrome = program(name, "echo Google Chrome 150")
    assert discovery.find_chromium() == chrome
    assert list(discovery.tried_executables()) == [
        (stub, "requires the chromium snap to be installed."),
        (chrome, None),
    ]
