"""What tests need from the machine."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
NO_SUITE = "no conformance suite"


def need(found, what):
    """Return ``found``. Without it, skip on a developer's machine and fail in CI."""
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def suite(name):
    """A third-party conformance suite. They have their own licences, so they are not in here."""
    path = Path(os.environ.get("TIERCRAWL_SUITES", ROOT.parent / "shared" / "suites")) / name
    if not path.exists():
        pytest.skip(f"{NO_SUITE} at {path}; set TIERCRAWL_SUITES")
    return path
