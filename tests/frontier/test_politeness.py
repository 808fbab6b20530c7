"""Politeness as a real server sees it. The rules are tested in ``test_dispatcher``."""

import threading
import time

from tests.fake_internet import any_page, assert_spaced, in_turn
from tests.sites import Reply, html, redirect


def pages(site, count):
    return [site.url(f"/{number}") for number in range(count)]


def test_the_default_is_one_request_a_second_from_an_honest_agent(internet):
    site = internet.serve({"/": html("home", links=["/a"]), "*": any_page})
    internet.crawl("site", url=site.url(), rate=None, http__contact="mailto:me@site.example")
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/", "/a"]
    assert_spaced(site.hits, 1)
    for hit in site.hits:
        assert hit.headers["User-Agent"].startswith("tiercrawl/")
        assert hit.headers["User-Agent"].endswith(" (+mailto:me@site.example)")


def test_redirects_and_retries_spend_the_rate_of_the_host_that_gets_them(internet):
    routes = {f"/{n}": redirect(f"/hop{n}") for n in range(3)}
    routes |= {f"/hop{n}": redirect(f"/end{n}") for n in range(3)}
    routes["/3"] = in_turn(Reply(status=500), any_page)
    routes["/4"] = html("moved", head='<meta http-equiv=refresh content="0;url=/end4">')
    site = internet.serve(routes | {"*": any_page})
    senders = [internet.serve({"/": redirect(site.url(f"/from{n}"))}) for n in range(5)]
    urls = pages(site, 5) + [sender.url() for sender in senders]
    run = internet.crawl("batch", urls=internet.listing(urls), rate="8/s")
    assert len(run.records) == 10
    assert len(site.hits) == 19
    assert_spaced(site.hits, 1 / 8)


class ConcurrencyCounter:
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


def test_concurrency_holds_through_redirects(internet):
    site = internet.serve({"*": (counter := ConcurrencyCounter())})
    run = internet.crawl("batch", urls=internet.listing(pages(site, 12)), concurrency=3)
    assert len(run.records) == 12
    assert 1 < counter.most <= 3


def test_replies_and_their_latency_reach_the_throttle(internet):
    def lagging(hit):
        return Reply(any_page(hit), delay=0.5 if hit.path in ("/1", "/2", "/3") else 0)

    busy = internet.serve({"*": in_turn(Reply(status=429, headers={"Retry-After": "2"}), any_page)})
    slow = internet.serve({"*": lagging})
    urls = internet.listing(pages(busy, 2) + pages(slow, 7))
    assert len(internet.crawl("batch", urls=urls, rate="20/s", concurrency=1).records) == 9
    assert busy.hits[2].at - busy.hits[1].at >= 2
    # At the full rate, these two gaps would come to 0.1 s.
    assert slow.hits[-1].at - slow.hits[-3].at > 0.3
