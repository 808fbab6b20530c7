"""Two instances stand for two processes."""

from types import SimpleNamespace

import pytest

from crawler_project.network import shared_throttle
from crawler_project.network.shared_throttle import SharedThrottle


@pytest.fixture(autouse=True)
def _stopped_clock(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERCRAWL_HOME", str(tmp_path))
    monkeypatch.setattr(shared_throttle, "time", SimpleNamespace(time=lambda: 10**6))


def test_turns_are_spaced_by_the_longer_of_two_intervals():
    waits = [SharedThrottle().book("a.test", interval) for interval in (1, 1, 30, 1, 1)]
    assert waits == [0, 1, 31, 61, 62]
    assert SharedThrottle().wait_to_book("a.test") == 58
    assert SharedThrottle().book("b.test", 1) == 0


def test_the_longest_pause_holds():
    SharedThrottle().pause("a.test", 100)
    SharedThrottle().pause("a.test", 1)
    assert SharedThrottle().wait_to_book("a.test") == SharedThrottle().book("a.test", 1) == 100
    assert SharedThrottle().pause_left("b.test") == 0
