"""Workers take turns at one host, which sees one polite crawler."""

import json
import signal
import time
from itertools import pairwise

import pytest

from crawler_project.frontier.cluster import turns
from crawler_project.job.options.model import SessionOptions
from tests.crawling import wait_for
from tests.frontier.cluster.workers import WideSite, assert_paced
from tests.sites import Reply, html

SLOW = {"extract__name": "h1", "clean": "[tests.frontier.cluster.workers.slow_step]"}


def start(cluster, web, name, **arguments):
    arguments |= {"url": web.site.url("/0"), "http__headers__X-Worker": name}
    return cluster.start("site", **SLOW, **arguments)


def wait_for_turn(web, name):
    before = len(web.site.hits)
    wait_for(lambda: any(hit.headers["X-Worker"] == name for hit in web.site.hits[before:]))


def test_a_hosts_limits_hold_while_workers_join_stall_and_die(cluster, serve, tmp_path):
    refused = []

    def page(hit, title, links):
        if hit.headers["X-Worker"] == "killed" and not refused:
            refused.append(time.monotonic())
            return Reply(status=429, headers={"Retry-After": "1"})
        frame = f'<iframe src="{hit.path}/frame"></iframe>' if hit.path.endswith("0") else ""
        return html(title, frame, [*links, "/private"])

    robots = Reply("User-agent: *\nDisallow: /private\nCrawl-delay: 0.01", type="text/plain")
    web = WideSite(serve, routes={"/robots.txt": robots})
    web.page, arguments = page, {"concurrency": 1, "content": "text", "limits__lease": 3}
    stalled = start(cluster, web, "stalled", **arguments)
    wait_for_turn(web, "stalled")
    killed = start(cluster, web, "killed", **arguments)
    wait_for(lambda: refused)
    stalled.send_signal(signal.SIGSTOP)
    last = start(cluster, web, "last", **arguments)
    wait_for_turn(web, "killed")
    killed.kill()
    wait_for_turn(web, "last")
    (tmp_path / "hurry").touch()
    web.end()
    stalled.send_signal(signal.SIGCONT)
    cluster.finish(stalled)
    records = [one for one in cluster.finish(last).records if "/frame" not in one["url"]]
    assert sorted(record["url"] for record in records) == web.urls
    assert all("/frame" in one["text"] for one in records if one["url"].endswith("0"))
    hits = web.site.hits
    assert (web.most_at_once, len(hits) - len(web.site.paths)) == (1, 1)
    assert_paced(web.site, 100)
    for one, following in pairwise(hits):
        if one.headers["X-Worker"] != following.headers["X-Worker"]:
            assert following.at - one.at >= 0.01
    assert not [hit for hit in hits if 0 < hit.at - refused[0] < 1]


def robots_for_two(cluster):
    """Routes with which the crawl begins only when two workers have joined."""

    def robots(hit):
        joined = "SELECT 1 FROM JOB.workers WHERE appetite > 0"
        wait_for(lambda: time.sleep(0.1) or len(cluster.query(joined)) == 2)
        return Reply(status=404)

    return {"/robots.txt": robots}


def test_a_small_site_of_slow_pages_is_shared_with_its_cookie(cluster, serve, tmp_path):
    def page(hit, title, links):
        cookie = {"Set-Cookie": "visit=1"} if hit.path == "/0" else {}
        return Reply(html(title, links=links), headers=cookie)

    web = WideSite(serve, size=60, routes=robots_for_two(cluster))
    web.page = page
    pipeline = 'ITEM_PIPELINES={"tests.frontier.cluster.workers.WaitingPipeline": 1}'
    arguments = {"url": web.site.url("/0"), "concurrency": 2, "limits__lease": 60}
    workers = [
        cluster.start("site", "-s", pipeline, http__headers__X_Worker=name, **arguments)
        for name in "ab"
    ]
    wait_for(lambda: len({hit.headers["X_Worker"] for hit in web.site.hits}) == 2)
    (tmp_path / "hurry").touch()
    for worker in workers:
        assert sorted(record["url"] for record in cluster.finish(worker).records) == web.urls
    assert [hit.headers["Cookie"] for hit in web.site.hits[2:]] == ["visit=1"] * 59


def test_no_page_beyond_the_hosts_quota_is_asked_for(cluster, serve, tmp_path):
    web = WideSite(serve, routes=robots_for_two(cluster))
    # A worker that lost its lease on a busy machine would have its pages fetched again.
    arguments = {"crawl__max_pages_per_host": 150, "limits__lease": 60}
    workers = [start(cluster, web, name, **arguments) for name in "ab"]
    wait_for(lambda: len({hit.headers["X-Worker"] for hit in web.site.hits}) == 2)
    wait_for(lambda: len(web.site.paths) >= 150)
    (tmp_path / "hurry").touch()
    assert [len(cluster.finish(worker).records) for worker in workers] == [150, 150]
    assert len(web.site.paths) == 150
    stats = cluster.machine().tiercrawl("stats", cluster.name, "--store", cluster.url, "--json")
    shares = [worker["shares"] for worker in json.loads(stats.stdout)["workers"]]
    assert sum(share[web.site.origin.removeprefix("http://")] for share in shares) == 150


def replies_held(page_time, reply_gap, interval=0, bunch=1):
    """How many replies pile up, at most 64, and the hold, after a worker has read 20 pages."""
    hold = turns.ReplyHold()
    for number in range(20):
        hold.record_read(now := number * page_time)
    for count in range(64):
        now += reply_gap * bunch * (count % bunch == 0)
        if count and not hold.is_on(now):
            return count, hold
        hold.record_reply(now, interval, bunch)
        if not hold.is_on(now):
            return 0, hold
    return 64, hold


@pytest.mark.parametrize(
    ("page_time", "reply_gap", "interval", "bunch", "held"),
    [
        pytest.param(0.05, 0.002, 0, 1, 64, id="the worker is the limit"),
        pytest.param(0.5, 0.1, 0.1, 1, 64, id="the worker is, under a rate"),
        pytest.param(0.1, 0.04, 0, 8, 64, id="the worker is, with replies in bunches"),
        pytest.param(0.1, 0.1, 0.1, 1, 0, id="the rate is"),
        pytest.param(0.15, 0.1, 0.1, 1, 0, id="the rate nearly is"),
        pytest.param(0.1, 0.1, 0, 4, 4, id="the latency is"),
        pytest.param(0.002, 0.0001, 0, 1, 0, id="a turn would be too short"),
    ],
)
def test_replies_pile_up_only_if_the_host_could_go_faster(
    page_time, reply_gap, interval, bunch, held
):
    assert replies_held(page_time, reply_gap, interval, bunch)[0] == held


def test_a_hold_that_ran_out_is_not_soon_repeated():
    _, hold = replies_held(0.1, 0.1, bunch=4)
    for now, is_on in ((5, False), (6, True)):
        hold.record_reply(now, 0, 4)
        assert hold.is_on(now) == is_on


def test_a_pause_is_not_taken_for_slow_pages():
    hold = turns.ReplyHold()
    for number in range(20):
        hold.record_read(number * 0.01 + 60 * (number > 10))
    assert hold.page_time == pytest.approx(0.01)


def test_very_slow_pages_fill_a_turn_soon():
    hold = turns.ReplyHold()
    for now in range(3):
        hold.record_read(now)
    filled = []
    for now in (2.01, 3.01, 3.02, 3.03):  # The last page is finished after the first reply.
        hold.record_reply(now, 0, 2)
        filled.append(hold.fills_turn(2))
    assert filled == [False, False, False, True]


@pytest.mark.parametrize(
    ("page_time", "pages", "room_at", "is_slow"),
    [(1, 12, 8, True), (1 / 8, 40, 24, True), (1 / 512, 64, 32, False)],
)
def test_a_backlog_is_limited_by_its_time(page_time, pages, room_at, is_slow):
    limit = turns.BacklogLimit()
    limit.record_reply(0)
    for number in range(int(10 / page_time)):
        limit.record_finish(number * page_time)
    assert (limit.pages(10), limit.has_slow_pages(10)) == (pages, is_slow)
    assert limit.has_room(10, room_at)
    assert not limit.has_room(10, room_at + 1)


def test_a_limit_rises_while_it_is_reached_and_to_that_of_a_peer():
    limit = turns.BacklogLimit()
    for step in range(1, 9):
        limit.adjust(step / 4, processing=8, is_reached=step <= 4, of_peers=0)
    assert limit.pages(2) == 12
    limit.adjust(3, processing=0, is_reached=False, of_peers=0)
    assert limit.pages(3) == 8
    limit.adjust(4, processing=0, is_reached=False, of_peers=40)
    assert limit.pages(4) == 40
    assert (limit.is_ahead(4, 40), limit.is_ahead(4, 41)) == (False, True)


def test_a_session_and_an_addon_keep_their_hosts():
    login = {"url": "http://shop.example/login", "fields": {"user": "ann"}}
    assert turns.may_take_turns(SessionOptions(), is_addon=False)
    assert not turns.may_take_turns(SessionOptions(), is_addon=True)
    for session in ({"login": login}, {"check": ".account"}, {"cookies": __file__}):
        assert not turns.may_take_turns(SessionOptions(**session), is_addon=False)
