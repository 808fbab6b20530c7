"""One crawl of sites whose bodies, cookies and robots.txt are odd."""

import gzip
import hashlib
import random
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.fake_internet import any_page, hits_on, in_turn, reasons
from tests.sites import Reply, html

GZIP = {"Content-Encoding": "gzip"}
LARGE = random.Random(0).randbytes(1_300_000).hex().encode()


def cut(text, **fields):
    return Reply(gzip.compress(text.encode())[:-15], **fields)


@pytest.fixture(scope="module")
def crawl(shared_internet):
    internet, rules = shared_internet, "User-agent: *\nDisallow: /"
    cookies = ["control=a\x01b", "latin=\xe9", "long=" + "x" * 5000, "plain=1"]
    routes = {
        "/cut": cut(html("cut"), headers=GZIP),
        "/once": in_turn(cut(html("once"), headers=GZIP), html("whole")),
        "/gone": cut(html("gone"), headers=GZIP, status=404),
        "/large": Reply(LARGE, type="text/plain"),
        "/inflates": Reply(gzip.compress(LARGE[1:], 1), headers=GZIP, type="text/plain"),
        "/stored": Reply(gzip.compress(LARGE[2:], 0), headers=GZIP, type="text/plain"),
    }
    home = Reply(html("home", links=routes), headers={"Set-Cookie": cookies})
    site = internet.serve(routes | {"/": home, "*": any_page})
    site.routes["/map.gz"] = in_turn(
        cut(site.url("/listed")), Reply(gzip.compress(site.url("/listed").encode()))
    )
    robots = {
        "cut": cut(rules, headers=GZIP),
        "wall": Reply(html("Just a moment..."), 503, {"cf-mitigated": "challenge"}),
        "undeclared": Reply(gzip.compress(rules.encode())),
    }
    closed = {name: internet.serve({"/robots.txt": reply}) for name, reply in robots.items()}
    arguments = {
        "url": " ".join(one.url() for one in (site, *closed.values())),
        "crawl__sitemaps": site.url("/map.gz"),
        "http__attempts": 2,
        "limits__bodies_in_flight": "1MB",
        "tier": "http",
    }
    run = internet.crawl("site", **arguments)
    return SimpleNamespace(**locals())


def test_a_cut_body_is_retried_and_then_fails(crawl):
    assert reasons(crawl.run)[crawl.site.url("/cut")] == "bad_encoding"
    assert reasons(crawl.run)[crawl.site.url("/gone")] == "http_status"
    assert len(hits_on(crawl.site, "/cut")) == 2
    assert crawl.run.by_path["/once"]["title"] == "whole"
    assert "/listed" in crawl.run.by_path


def test_bodies_over_the_whole_budget_arrive_whole(crawl):
    for start, path in enumerate(["/large", "/inflates", "/stored"]):
        digest = hashlib.sha256(LARGE[start:]).hexdigest()
        assert crawl.run.by_path[path]["content_hash"] == f"sha256:{digest}"


def test_a_robots_txt_that_cannot_be_read_allows_nothing(crawl):
    found = {name: reasons(crawl.run)[site.url()] for name, site in crawl.closed.items()}
    assert found == dict.fromkeys(["cut", "wall"], "robots_unavailable") | {"undeclared": "robots"}
    assert not any(site.paths for site in crawl.closed.values())


def test_the_cookies_and_the_language_of_a_new_job_and_of_one_from_before_the_option(crawl):
    def sent():
        headers = hits_on(crawl.site, "/cut")[-1].headers
        return headers["Cookie"], headers["Accept-Language"]

    assert sent() == ("latin=\xe9; plain=1", None)
    with closing(sqlite3.connect(crawl.internet.folder / "job/job.sqlite")) as db, db:
        db.execute("DELETE FROM notes WHERE key = 'language'")
        db.execute("UPDATE pages SET state = 'queued' WHERE url LIKE '%/cut'")
    crawl.internet.crawl("site", **crawl.arguments)
    assert sent() == ("latin=\xe9; plain=1", "en")
