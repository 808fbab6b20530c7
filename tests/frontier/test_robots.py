"""robots.txt and robots directives, as the server sees them obeyed."""

import gzip
from types import SimpleNamespace

import pytest

from tests.fake_internet import any_page, hits_on, in_turn, reasons
from tests.sites import Reply, html, redirect

RULES = "User-agent: *\nDisallow: /b\nAllow: /b/open\n"
CUT = b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-agent: *"
SLOPPY = b"HTTP/1.1 200 OK\r\nno header\r\n\r\n" + RULES.encode()
HUGE = RULES + "# padding\n" * 500_000
PATHS = ["/a", "/b", "/b/open"]


def text(body):
    return Reply(body, type="text/plain")


@pytest.fixture(scope="module")
def crawled(shared_internet):
    elsewhere = shared_internet.serve({"/rules": text(RULES)})
    routes = {
        "plain": {"/robots.txt": text(RULES)},
        "mislabelled": {"/robots.txt": Reply(RULES, type="application/octet-stream")},
        "huge": {"/robots.txt": text(HUGE)},
        "inflating": {
            "/robots.txt": Reply(gzip.compress(HUGE.encode()), 200, {"Content-Encoding": "gzip"})
        },
        "moved": {"/robots.txt": redirect("/2"), "/2": redirect(elsewhere.url("/rules"), 301)},
        "recovering": {"/robots.txt": in_turn(Reply(status=503), text(RULES))},
        "detour": {"/robots.txt": text(RULES), "/a": redirect("/b")},
        "sloppy": {"/robots.txt": lambda hit: hit.handler.connection.sendall(SLOPPY)},
        "missing": {},
        "forbidden": {"/robots.txt": Reply(RULES, 403)},
        "looping": {"/robots.txt": redirect("/robots.txt")},
        "home_page": {"/robots.txt": html("Welcome")},
        "other_agent": {"/robots.txt": text("User-agent: bot\nDisallow: /\n")},
        "hung_up": {"/robots.txt": lambda hit: None},
        "malformed": {"/robots.txt": lambda hit: hit.handler.connection.sendall(b"lamp\r\n\r\n")},
        "cut": {"/robots.txt": lambda hit: hit.handler.connection.sendall(CUT)},
    }
    sites = {name: shared_internet.serve(own | {"*": any_page}) for name, own in routes.items()}
    urls = [site.url(path) for site in sites.values() for path in PATHS]
    run = shared_internet.crawl(
        "batch",
        urls=shared_internet.listing(urls),
        http__contact="https://site.example/bot",
        http__attempts=2,
        limits__body_size="100KB",
    )
    return SimpleNamespace(sites=sites, reasons=reasons(run))


@pytest.mark.parametrize(
    "name", ["plain", "mislabelled", "huge", "inflating", "sloppy", "moved", "recovering", "detour"]
)
def test_rules_are_obeyed(crawled, name):
    site = crawled.sites[name]
    assert sorted(set(site.paths) - {"/2"}) == ["/a", "/b/open"]
    assert crawled.reasons[site.url("/b")] == "robots"
    assert len(hits_on(site, "/robots.txt")) == 1 + (name in ("recovering", "sloppy"))


@pytest.mark.parametrize("name", ["missing", "forbidden", "looping", "home_page", "other_agent"])
def test_without_rules_for_us_everything_is_fetched(crawled, name):
    assert sorted(crawled.sites[name].paths) == PATHS


@pytest.mark.parametrize("name", ["hung_up", "malformed", "cut"])
def test_a_broken_reply_is_tried_again_and_nothing_else_is_fetched(crawled, name):
    site = crawled.sites[name]
    assert [hit.path for hit in site.hits] == ["/robots.txt"] * (4 if name == "malformed" else 2)
    assert {crawled.reasons[site.url(path)] for path in PATHS} == {"robots_unavailable"}


def test_a_job_that_robots_txt_stopped_tries_again_when_rerun(internet):
    site = internet.serve({"/robots.txt": in_turn(Reply(status=503), text("")), "*": any_page})
    run = internet.crawl("site", url=site.url(), http__attempts=1, status=1)
    assert "robots.txt cannot be read (HTTP 503)" in run.stderr
    assert list(internet.crawl("site", url=site.url()).by_path) == ["/"]


def test_ignoring_the_file_is_said_aloud(internet):
    site = internet.serve({"/robots.txt": text(RULES), "*": any_page})
    run = internet.crawl("batch", url=site.url("/b"), politeness__obey_robots=False)
    assert [hit.path for hit in site.hits] == ["/b"]
    assert "robots.txt is being ignored" in run.stderr


def test_rotating_agents_all_keep_to_their_rules(internet):
    rules = "User-agent: one\nDisallow: /1\n\nUser-agent: two\nDisallow: /2\n"
    site = internet.serve({"/robots.txt": text(rules), "*": any_page})
    urls = internet.listing(site.url(f"/{number}") for number in range(6))
    internet.crawl("batch", urls=urls, http__user_agent="[one/1, two/2]")
    assert {hit.headers["User-Agent"] for hit in site.hits[1:]} == {"one/1", "two/2"}
    assert sorted(site.paths) == ["/0", "/3", "/4", "/5"]


@pytest.mark.parametrize("obey", [False, True])
def test_nofollow_and_noindex_are_recorded_and_obeyed_by_option(internet, obey):
    site = internet.serve(
        {
            "/": html("home", '<a rel=nofollow href="/ad">ad</a>', ["/meta", "/header"]),
            "/meta": html("meta", links=["/x"], head="<meta name=robots content=nofollow>"),
            "/header": Reply(html("header", links=["/y"]), headers={"X-Robots-Tag": "noindex"}),
            "*": any_page,
        }
    )
    run = internet.crawl(
        "site", url=site.url(), politeness__obey_nofollow=obey, politeness__obey_noindex=obey
    )
    assert run.by_path["/meta"]["metadata"]["robots"] == ["nofollow"]
    skipped = {"/ad": "not_followed", "/x": "not_followed", "/header": "noindex"}
    assert run.outcomes("skipped") == (skipped if obey else {})
    assert "/y" in run.by_path
