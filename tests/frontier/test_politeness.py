"""Rates, concurrency and backing off, as the server sees them."""

import threading
import time
from email.utils import formatdate
from itertools import pairwise
from types import SimpleNamespace

import pytest

from tests.sites import Reply, html, redirect
from tests.world import any_page, assert_spaced, hits_on, in_turn, reasons


def pages(site, count):
    return [site.url(f"/{number}") for number in range(count)]


def test_the_default_is_one_request_a_second_from_an_honest_agent(world):
    site = world.serve({"/": html("home", links=["/a"]), "*": any_page})
    world.crawl("site", url=site.url(), rate=None, http__contact="mailto:me@site.example")
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/", "/a"]
    assert_spaced(site.hits, 1)
    for hit in site.hits:
        assert hit.headers["User-Agent"].startswith("tiercrawl/")
        assert hit.headers["User-Agent"].endswith(" (+mailto:me@site.example)")


def test_redirects_and_retries_spend_the_rate_of_the_host_that_gets_them(world):
    routes = {f"/{n}": redirect(f"/hop{n}") for n in range(3)}
    routes |= {f"/hop{n}": redirect(f"/end{n}") for n in range(3)}
    routes["/3"] = in_turn(Reply(status=500), any_page)
    routes["/4"] = html("moved", head='<meta http-equiv=refresh content="0;url=/end4">')
    site = world.serve(routes | {"*": any_page})
    senders = [world.serve({"/": redirect(site.url(f"/from{n}"))}) for n in range(5)]
    urls = pages(site, 5) + [sender.url() for sender in senders]
    run = world.crawl("batch", urls=world.listing(urls), rate="8/s")
    assert len(run.records) == 10
    assert len(site.hits) == 19
    assert_spaced(site.hits, 1 / 8)


class Crowd:
    """A route that knows the most requests that it ever held at once."""

    def __init__(self):
        self.most = self._now = 0
        self._lock = threading.Lock()

    def __call__(self, hit):
        with self._lock:
            self._now += 1
            self.most = max(self.most, self._now)
        time.sleep(0.1)
        with self._lock:
            self._now -= 1
        return any_page(hit) if "end" in hit.path else redirect(f"/end{hit.path}")


@pytest.mark.parametrize(
    ("hosts", "option"), [(1, "concurrency"), (6, "politeness__global_concurrent")]
)
def test_concurrency_holds_through_redirects(world, hosts, option):
    crowd = Crowd()
    sites = [world.serve({"*": crowd}) for _ in range(hosts)]
    urls = [url for site in sites for url in pages(site, 12 // hosts)]
    run = world.crawl("batch", urls=world.listing(urls), **{option: 3})
    assert len(run.records) == 12
    assert 1 < crowd.most <= 3


@pytest.fixture(scope="module")
def strained(shared_world):
    """Hosts that push back, each in its own way."""

    def refusal(status, **headers):
        return Reply("slow down", status, headers)

    def by_date(hit):
        return refusal(503, **{"Retry-After": formatdate(time.time() + 3.5, usegmt=True)})

    def sluggish(hit):
        return Reply(any_page(hit), delay=1 if 5 <= int(hit.path[1:]) < 9 else 0)

    def for_a_while(hit):
        early = hit.at < hit.handler.server.hits[0].at + 2.5
        return refusal(429) if early else any_page(hit)

    routes = {
        "seconds": (in_turn(refusal(429, **{"Retry-After": "2"}), any_page), 3),
        "date": (in_turn(by_date, any_page), 3),
        "silent": (in_turn(refusal(503), refusal(429), any_page), 3),
        "lasting": (for_a_while, 1),
        "tomorrow": (refusal(429, **{"Retry-After": "86400"}), 5),
        "erring": (in_turn(*[refusal(500)] * 7, any_page), 24),
        "sluggish": (sluggish, 22),
    }
    sites = {name: shared_world.serve({"*": route}) for name, (route, _) in routes.items()}
    urls = [url for name, site in sites.items() for url in pages(site, routes[name][1])]
    run = shared_world.crawl("batch", urls=shared_world.listing(urls), rate="20/s", concurrency=1)
    return SimpleNamespace(run=run, **sites)


def gaps(site):
    times = [hit.at for hit in site.hits[1:]]
    return [after - before for before, after in pairwise(times)]


def test_retry_after_pauses_the_whole_host_in_both_forms(strained):
    assert gaps(strained.seconds)[0] >= 2
    assert gaps(strained.date)[0] >= 2


def test_without_retry_after_the_pause_doubles(strained):
    first, second, *_ = gaps(strained.silent)
    assert first >= 0.5
    assert second >= 1


def test_a_pause_over_the_limit_fails_the_host_without_asking_again(strained):
    assert len(strained.tomorrow.paths) == 1
    assert "limits.retry_after" in str(strained.run.query("SELECT detail FROM pages"))


def test_every_host_that_recovers_gives_all_its_pages(strained):
    assert reasons(strained.run) == dict.fromkeys(pages(strained.tomorrow, 5), "http_status")


@pytest.mark.parametrize(
    ("name", "first", "least"), [("erring", 4, 0.55), ("sluggish", 8, 1.8)], ids=["errors", "lag"]
)
def test_the_rate_falls_under_strain_and_recovers_up_to_the_limit(strained, name, first, least):
    """At the full rate the six gaps would come to 0.3 s, or with one slow reply to 1.25 s."""
    site = getattr(strained, name)
    slowed = sum(gaps(site)[first : first + 6])
    assert slowed > least
    assert min(gaps(site)[-6:]) < slowed / 6
    assert_spaced(site.hits, 1 / 20)


def test_a_pause_outlives_a_restart(world):
    site = world.serve({"/": in_turn(Reply(status=429, headers={"Retry-After": "4"}), any_page)})
    process = world.start_crawl("batch", url=site.url())
    while not site.paths:
        assert process.poll() is None
        time.sleep(0.01)
    time.sleep(0.3)
    process.terminate()
    world.finish(process)
    world.crawl("batch", url=site.url())
    first, second = hits_on(site, "/")
    assert second.at - first.at >= 4
