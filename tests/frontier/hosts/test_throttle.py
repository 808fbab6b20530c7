"""One host's interval, and how it answers to errors and slow replies."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.frontier.hosts.throttle import MAX_BACKOFF, MAX_PENALTY, HostThrottle, backoff


@pytest.mark.parametrize(("failures", "least"), [(1, 1), (2, 2), (5, 16), (5000, MAX_BACKOFF)])
def test_backoff_doubles_up_to_a_limit_with_jitter(failures, least):
    waits = {backoff(failures) for _ in range(20)}
    assert least <= min(waits) < max(waits) <= 1.25 * least


def test_the_longest_pause_holds_with_its_cause():
    throttle = HostThrottle(1, sent_at=10)
    assert throttle.next_at == 11
    throttle.pause(50, "long")
    throttle.pause(20, "short")
    assert (throttle.next_at, throttle.pause_cause) == (50, "long")


def test_scattered_errors_cost_nothing_and_a_run_of_them_slows_the_host():
    throttle = HostThrottle(1)
    for _ in range(50):
        throttle.record_error()
        assert throttle.interval == 1
        throttle.record_latency(0.1)
        throttle.record_latency(0.1)
    for _ in range(20):
        throttle.record_error()
    assert throttle.interval == 3


def test_one_slow_reply_costs_nothing_and_several_slow_the_host():
    throttle = HostThrottle(1)
    for latency in [0.05, 0.05, 3, 0.05]:
        throttle.record_latency(latency)
        assert throttle.interval == 1
    for _ in range(8):
        throttle.record_latency(3)
    assert throttle.interval > 2


def test_a_host_that_stays_slow_gets_its_rate_back():
    throttle = HostThrottle(1)
    for latency in [0.05] + [3] * 200:
        throttle.record_latency(latency)
    assert throttle.interval == 1


def test_without_a_rate_only_a_large_lag_counts():
    throttle = HostThrottle(0)
    for latency in [0.05] + [1.5] * 10:
        throttle.record_latency(latency)
        assert throttle.interval == 0
    for _ in range(10):
        throttle.record_latency(8)
    assert throttle.interval > 2


@given(st.floats(0, 20), st.lists(st.sampled_from(["error", "throttling"]) | st.floats(0, 60)))
def test_the_interval_stays_in_bounds_and_always_recovers(floor, events):
    throttle = HostThrottle(floor)
    for event in events:
        if isinstance(event, str):
            getattr(throttle, f"record_{event}")()
        else:
            throttle.record_latency(event)
        assert floor <= throttle.interval <= floor + MAX_PENALTY
    for _ in range(50):
        throttle.record_latency(0)
    assert throttle.interval == floor


@given(st.floats(0.01, 5), st.lists(st.floats(0, 100)))
def test_writes_are_spaced_whenever_their_connections_are_ready(floor, ready):
    throttle = HostThrottle(floor)
    written = [now + throttle.wait_to_write(now) for now in sorted(ready)]
    assert all(after - before >= floor - 1e-9 for before, after in pairwise(written))
