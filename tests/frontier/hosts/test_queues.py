"""Which host goes next, which of its visits, and which hosts need leases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request

from crawler_project.frontier.hosts import queues
from crawler_project.frontier.hosts.queues import HostQueues, HostWait
from crawler_project.frontier.visit import PageVisit
from crawler_project.store.values import HostBacklog, PageLease, PageResult
from crawler_project.web.robots import RobotsRules
from tests.frontier.simulation import FakeClock

NEW_WORK = HostBacklog((0, 0))


@pytest.fixture
def clock(monkeypatch):
    clock = FakeClock()
    clock.install(monkeypatch)
    return clock


def push(hosts, name, page=0, *, priority=0, attempts=0, first=False):
    lease = PageLease(page, 1, f"http://{name}/{page}", name, 0, priority, attempts, None, None)
    hosts.push(PageVisit(lease, Request(lease.url), name, PageResult(lease)), first=first)
    hosts.reschedule(hosts[name])


def drain(hosts):
    taken = []
    while host := hosts.next_ready():
        taken.append(hosts.pop(host).lease.id)
        hosts.reschedule(host)
    return taken


def unlimited():
    return HostQueues(lambda name: (0, 4))


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 2), st.integers(-2, 2))))
def test_every_visit_comes_out_once_with_new_pages_first_and_then_by_priority(visits):
    hosts = unlimited()
    for page, (name, attempts, priority) in enumerate(visits):
        push(hosts, name, page, attempts=attempts, priority=priority)
    taken = drain(hosts)
    assert (sorted(taken), hosts.buffered) == (list(range(len(visits))), 0)
    ranks = [(visits[page][1], -visits[page][2]) for page in taken]
    assert ranks == sorted(ranks)


def test_a_redirect_goes_before_any_other_visit():
    hosts = unlimited()
    push(hosts, "a", 1, priority=9)
    push(hosts, "a", 2, attempts=2, first=True)
    assert drain(hosts) == [2, 1]


def test_ready_hosts_take_turns():
    hosts = unlimited()
    for page, name in enumerate("aaabbb"):
        push(hosts, name, page)
    assert drain(hosts) == [0, 3, 1, 4, 2, 5]


def test_a_host_waits_for_its_interval_and_says_why(clock):
    hosts = HostQueues(lambda name: (2, 4))
    hosts["a"].throttle.sent_at = clock.now
    push(hosts, "a", 1)
    assert (drain(hosts), hosts.next_at) == ([], clock.now + 2)
    assert hosts["a"].wait(2) == HostWait("a", "the rate limit", 2)
    assert hosts["a"].wait(1).why == "Crawl-delay"
    clock.now += 2
    assert (hosts["a"].wait(2), drain(hosts)) == (None, [1])


def test_better_work_in_the_store_is_leased_before_a_waiting_retry_goes():
    hosts = unlimited()
    push(hosts, "a", attempts=1)
    hosts.set_backlog(hosts["a"], NEW_WORK)
    assert (drain(hosts), hosts.wanted_leases(9)) == ([], {"a": 4})


def test_a_stored_retry_is_leased_only_when_it_is_due(clock):
    hosts = unlimited()
    hosts.set_backlog(hosts["a"], HostBacklog((1, 0), due=clock.time() + 5))
    assert (drain(hosts), hosts.needs_leases) == ([], False)
    assert hosts["a"].wait(0) == HostWait("a", "a retry", 5)
    clock.now = hosts.next_at
    assert (drain(hosts), hosts.needs_leases) == ([], True)


def test_hosts_get_only_the_leases_that_they_can_use_soon_in_the_order_first_seen():
    intervals = {"slow": 1, "medium": 0.1, "fast": 0.001}
    hosts = HostQueues(lambda name: (intervals[name], 4))
    for host in reversed([hosts[name] for name in intervals]):
        hosts.set_backlog(host, NEW_WORK)
    assert hosts.wanted_leases(2) == {"slow": 1, "medium": 2}
    assert hosts.wanted_leases(2) == {"fast": 4}


def test_idle_hosts_are_forgotten_but_not_while_they_are_paused(clock, monkeypatch):
    monkeypatch.setattr(queues, "_IDLE_HOSTS", 2)
    hosts = unlimited()
    hosts["paused"].throttle.pause(clock.now + 60, "Retry-After")
    for name in ["paused", "a", "b", "c", "d"]:
        hosts.reschedule(hosts[name])
    assert [host.name for host in hosts] == ["paused", "c", "d"]


def test_a_host_that_comes_into_scope_gets_the_users_limits_and_keeps_its_crawl_delay():
    limits = dict.fromkeys("abc", (1, 2))
    hosts = HostQueues(limits.get)
    a, b, c = (hosts[name] for name in "abc")
    b.origin("http://b").robots = RobotsRules.parse(b"User-agent: *\nCrawl-delay: 0.5", "bot")
    limits["a"] = limits["b"] = (0, 8)
    hosts.review_limits()
    found = [(one.throttle.floor, one.concurrency) for one in (a, b, c)]
    assert found == [(0, 8), (0.5, 8), (1, 2)]
