"""Rates, concurrency, backing off, robots.txt and dead hosts, on a fake clock."""

import asyncio
from collections import Counter
from email.utils import formatdate
from itertools import cycle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler_project.errors import PageError, UnsentError
from crawler_project.frontier.hosts.queues import MAX_PROCESSING_PER_HOST
from crawler_project.frontier.hosts.reachability import WAIT_FOR_KNOWN_HOST
from crawler_project.reasons import Reason
from tests.frontier.simulation import OK, Answer, Simulation, in_turn, pages, unreachable

EARLY = 0.0011
"""A visit may be handed out a millisecond before its time."""


def about(seconds):
    return pytest.approx(seconds, abs=0.02)


def retry_after(value, status=429):
    return Answer(status, {"Retry-After": str(value)})


def redirect(url):
    return Answer(302, {"Location": url})


def rules(*lines):
    return Answer(body="\n".join(["User-agent: *", *lines]))


def details(run):
    return {outcome.detail for outcome in run.outcomes.values()}


# Rates and concurrency


@settings(max_examples=25)
@given(
    rate=st.sampled_from([0.5, 3, 50]),
    concurrency=st.integers(1, 4),
    overall=st.integers(1, 6),
    hosts=st.lists(st.sampled_from("abc"), min_size=1, max_size=20),
    script=st.lists(
        st.tuples(
            st.sampled_from([OK, OK, Answer(500), Answer(429), retry_after(2), *"abc"]),
            st.sampled_from([0.001, 0.2, 3]),
        ),
        min_size=1,
    ),
)
def test_limits_hold_and_every_page_ends_once_whatever_hosts_answer(
    rate, concurrency, overall, hosts, script
):
    steps, served = cycle(script), Counter()

    def route(hit):
        answer, latency = next(steps)
        if isinstance(answer, str):
            answer = OK if "moved" in hit.path else redirect(f"http://{answer}{hit.path}/moved")
        served[hit.path.split("/")[1]] += answer.status == 200
        return answer._replace(latency=latency)

    politeness = {"global_concurrent": overall}
    sites = dict.fromkeys("abc", route)
    run = Simulation(sites, robots={}, rate=rate, concurrency=concurrency, politeness=politeness)
    run.run(f"http://{host}/{page}" for page, host in enumerate(hosts))
    for host in "abc":
        assert min(run.gaps(host), default=9) >= 1 / rate - EARLY
        assert run.peak[host] <= concurrency
    assert run.peak["*"] <= overall
    assert run.ends["done"] + run.ends["http_status"] == len(hosts)
    assert list((+served).values()) == [1] * run.ends["done"]


def test_each_host_gets_its_full_rate_whatever_the_others_do():
    run = Simulation({"slow": Answer(latency=20)}, rate=2)
    run.run(pages("slow", 8) + pages("a", 10) + pages("b", 10))
    for host in "ab":
        assert run.times(host) == about([0.5 * n for n in range(10)])


def test_concurrency_is_used_in_full_and_shared_evenly():
    sites = dict.fromkeys("abc", Answer(latency=1))
    assert Simulation(sites, rate=1000, concurrency=3).run(pages("a", 9)).peak["a"] == 3
    run = Simulation(sites, rate=1000, politeness={"global_concurrent": 3})
    run.run(pages("a", 12) + pages("b", 12) + pages("c", 12))
    assert run.peak["*"] == 3
    assert Counter(hit.host for hit in run.hits[:12]) == {"a": 4, "b": 4, "c": 4}


def test_requests_arrive_evenly_when_connecting_takes_a_varying_time():
    run = Simulation()
    run.connect_time = cycle([0.9, 0]).__next__
    assert min(run.run(pages("a", 6)).gaps("a")) >= 1 - 1e-4


def test_pages_that_wait_for_a_browser_free_their_slots_up_to_a_limit():
    run = Simulation(rate=1000, concurrency=1)
    run.processing_time = 10
    run.run(pages("a", 100))
    assert sum(at < 10 for at in run.times("a")) == MAX_PROCESSING_PER_HOST


def test_a_browser_waits_for_the_rate_and_keeps_the_host_to_itself():
    async def navigate():
        await asyncio.sleep(0.5)
        async with run.dispatcher.navigation("http://a/rendered"):
            assert run.now == about(1)
            await asyncio.sleep(5)

    run = Simulation()
    assert run.run(pages("a", 3), during=navigate).times("a") == about([0, 7, 8])


def test_max_pages_counts_pages_in_flight_and_not_those_that_fail():
    site = in_turn(Answer(404), Answer(404), Answer(latency=1))
    run = Simulation({"a": site}, rate=1000, concurrency=8, crawl={"max_pages": 3})
    run.run(pages("a", 10))
    assert (len(run.hits), run.ends) == (5, {"done": 3, "http_status": 2, "queued": 5})


def test_nothing_is_sent_while_the_job_is_paused():
    async def pause():
        await asyncio.sleep(1.5)
        run.dispatcher.paused = True
        await asyncio.sleep(10)
        run.dispatcher.paused = False
        run.tracker.wake()

    run = Simulation()
    assert run.run(pages("a", 4), during=pause).times("a") == about([0, 1, 11.5, 12.5])


# Backing off


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_pauses_the_whole_host_and_no_other(form):
    run = Simulation(rate=10)
    value = 30 if form == "seconds" else formatdate(run.clock.time() + 30, usegmt=True)
    run.sites["a"] = in_turn(retry_after(value, 503), OK)
    run.run(pages("a", 3) + pages("b", 3))
    assert 30 <= run.gaps("a")[0] < 30.2
    assert (run.times("b")[-1], run.ends) == (about(0.2), {"done": 6})


def test_a_pause_outlives_a_restart():
    run = Simulation({"a": in_turn(retry_after(30), OK)}).run(pages("a", 2), stop_at=5)
    assert run.ends == {"queued": 2}
    assert (run.run().ends, run.times("a")[1]) == ({"done": 2}, about(30))


def test_without_retry_after_the_pause_doubles():
    site = in_turn(Answer(503), Answer(429), Answer(429), OK)
    run = Simulation({"a": site}, rate=20).run(pages("a", 4))
    for gap, least in zip(run.gaps("a"), [0.5, 1, 2], strict=False):
        assert least <= gap <= 1.25 * least + 0.02
    assert run.ends == {"done": 4}


def test_a_pause_over_the_limit_fails_the_host_without_asking_again():
    run = Simulation({"a": retry_after(86400)}).run(pages("a", 5))
    assert (len(run.hits), run.ends) == (1, {"http_status": 5})
    assert details(run) == {"HTTP 429, and asks for 86400 s, which is over limits.retry_after"}


def test_a_host_that_refuses_every_request_is_given_up_on():
    run = Simulation({"a": Answer(429)}).run(pages("a", 50))
    assert (len(run.hits), details(run)) == (5, {"HTTP 429 to every request"})


def test_a_bot_wall_is_no_request_to_slow_down():
    run = Simulation({"a": in_turn(Answer(503, {"cf-mitigated": "challenge"}), OK)}, rate=10)
    assert run.run(pages("a", 3)).gaps("a")[:2] == about([0.1, 0.1])


@pytest.mark.parametrize(
    "trouble",
    [Answer(500), Answer(latency=1), Answer(error=PageError(Reason.TIMEOUT, transient=True))],
    ids=["errors", "lag", "timeouts"],
)
def test_the_rate_falls_under_strain_and_recovers_up_to_the_limit(trouble):
    run = Simulation({"a": in_turn(OK, *[trouble] * 8, OK)}, rate=10, concurrency=1)
    gaps = run.run(pages("a", 60)).gaps("a")
    assert min(gaps[9:12]) > 0.2
    assert (gaps[-5:], run.ends) == (about([0.1] * 5), {"done": 60})


def test_a_retry_waits_longer_each_time_until_the_attempts_are_spent():
    run = Simulation({"a": Answer(500)}, rate=100, http={"attempts": 3}).run(pages("a", 1))
    first, second = run.gaps("a")
    assert (1 <= first < 1.4, 2 <= second < 2.7, run.ends) == (True, True, {"http_status": 1})


def test_a_request_that_never_reached_the_site_costs_no_attempt():
    unsent = Answer(error=UnsentError(Reason.CONNECTION, transient=True))
    run = Simulation({"a": in_turn(unsent, unsent, OK)}, http={"attempts": 1})
    assert run.run(pages("a", 1)).ends == {"done": 1}


# robots.txt


def test_nothing_is_sent_before_robots_txt_is_known_and_forbidden_pages_cost_no_time():
    run = Simulation(robots={"a": rules("Disallow: /1")._replace(latency=5)}).run(pages("a", 3))
    assert run.paths("a") == ["/robots.txt", "/0", "/2"]
    assert (run.times("a"), run.ends) == (about([0, 5, 6]), {"done": 2, "robots": 1})


@pytest.mark.parametrize(("delay", "gap"), [(7, 7), (0.1, 1)])
def test_crawl_delay_only_ever_lengthens_the_interval(delay, gap):
    run = Simulation(robots={"a": rules(f"Crawl-delay: {delay}")}).run(pages("a", 3))
    assert run.gaps("a") == about([gap] * 3)


def test_a_crawl_delay_over_the_limit_skips_the_host():
    run = Simulation(robots={"a": rules("Crawl-delay: 86400")}).run(pages("a", 3))
    assert (run.paths("a"), run.ends) == (["/robots.txt"], {"robots": 3})


@pytest.mark.parametrize(
    "failure", [Answer(503), Answer(429), Answer(error=PageError(Reason.CONNECTION))]
)
def test_an_unreadable_robots_txt_is_tried_again_and_nothing_else_is_fetched(failure):
    run = Simulation(robots={"a": failure}, rate=100).run(pages("a", 3))
    assert (run.paths("a"), run.ends) == (["/robots.txt"] * 3, {"robots_unavailable": 3})
    first, second = run.gaps("a")
    assert (first >= 1, second >= 2) == (True, True)


def test_robots_txt_is_refreshed_and_a_stale_copy_outlives_an_error():
    robots = {"a": in_turn(rules(), rules("Disallow: /9"), Answer(500))}
    run = Simulation(robots=robots, politeness={"robots_ttl": 2}).run(pages("a", 10))
    assert run.paths("a").count("/robots.txt") == 3
    assert (run.ends, run.outcomes["http://a/9"].reason) == ({"done": 9, "robots": 1}, "robots")


def test_a_redirect_of_robots_txt_keeps_to_the_rate_of_the_host_that_it_leads_to():
    run = Simulation({"b": rules("Disallow: /0")}, robots={"a": redirect("http://b/rules")})
    run.run(pages("a", 2) + pages("b", 2))
    assert run.paths("a") == ["/robots.txt", "/1"]
    assert run.gaps("b") == about([1, 1, 1])


# Dead hosts and outages


@pytest.mark.parametrize(
    ("reason", "tries"), [(Reason.REFUSED, 4), (Reason.DNS, 4), (Reason.TLS, 1)]
)
def test_a_dead_host_fails_all_its_pages_promptly(reason, tries):
    run = Simulation({"dead": unreachable(reason)}).run(pages("a", 2) + pages("dead", 50))
    assert len(run.times("dead")) <= tries
    assert run.ends == {"done": 2, reason: 50}
    assert run.now < 6


def test_a_failing_host_gets_one_request_at_a_time():
    run = Simulation({"dead": unreachable()._replace(latency=1)}, rate=1000)
    run.run(pages("dead", 20))
    assert [gap > 1 for gap in run.gaps("dead")] == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("back_at", "ends"),
    [(60, {"done": 6}), (2 * WAIT_FOR_KNOWN_HOST, {"done": 2, "refused": 4})],
    ids=["returns", "stays away"],
)
def test_a_host_that_used_to_answer_is_waited_for_but_not_for_ever(back_at, ends, caplog):
    run = Simulation({"a": lambda hit: unreachable() if 0.5 < hit.at < back_at else OK})
    assert run.run(pages("a", 5) + pages("b", 1)).ends == ends
    assert "Waiting for http://a, which has stopped answering" in caplog.text


def outage(until, **options):
    """Nothing can be reached from the first second on, when ``new`` has yet to answer."""

    def route(hit):
        is_down = hit.at < until and (hit.at > 0.5 or hit.host == "new")
        return unreachable() if is_down else OK

    run = Simulation({"a": route, "new": route}, http={"attempts": 1}, **options)
    run.is_up = lambda: run.now >= until
    return run.run(pages("a", 5) + pages("new", 5))


def test_an_outage_is_waited_out_and_fails_no_page():
    run = outage(until=2 * WAIT_FOR_KNOWN_HOST)
    assert (run.ends, run.job.error) == ({"done": 10}, None)
    assert max(run.gaps("a")) < 8.1


def test_an_outage_over_the_limit_stops_the_job_with_its_pages_queued():
    run = outage(until=100, limits={"outage": 30})
    assert "run the same command again" in str(run.job.error)
    assert run.ends == {"done": 1, "queued": 9}


def test_a_resolver_that_is_down_is_not_taken_for_dead_hosts():
    """The address of ``a`` is cached, so it answers all through the outage."""
    run = Simulation({"new": lambda hit: unreachable(Reason.DNS) if hit.at < 30 else OK})
    run.resolves = lambda: run.now >= 30
    assert run.run(pages("a", 40) + pages("new", 5)).ends == {"done": 45}
