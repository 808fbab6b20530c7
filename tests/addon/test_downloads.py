"""One spider downloads the same odd things with and without the add-on, and sees no difference."""

import ast
import gzip
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.fake_internet import reasons
from tests.ports import free_port
from tests.raw_site import CLOSE, DROP_NEXT, RESET, STALL, RawSite, reply

# Which request gets a connection that was kept alive is a matter of chance.
OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n"
CHUNKS = b"\r\n4\r\nlamp\r\n0\r\n\r\n"
CUT = [OK + b"Content-Length: 9\r\n\r\nlamp", CLOSE]
GZIP = b"Content-Encoding: gzip"

TARGETS = [
    "/a%2Fb%3a/%7E~/%41?sig=x%2Fy%3A%2b%7E%7e+z%20",
    "/?z=1&a=&b&&z=0&=",
    "//a//b/../c/./d;v=1;w?q=;",
    "/a;",
    "/a?",
    "?q=1",
    "",
    "/[a]|^`{}\\'\"<>?[a]|^`{}\\'\"<>",
    "/é %zz%?é %zz%ff",
    "/a?next=http://b/?c=d#part",
]

REPLIES = {
    "/headers": reply(b"x-b: 1", b"ETag: \xe9\xff", b"X-B: 2", b"Keep-Alive: 5", b"X-E:"),
    "/no-colon": reply(b"X-A: 1", b"nonsense", b"X-B: 2"),
    "/folded": reply(b"X-A: 1", b"  and 2"),
    "/control": reply(b"X-A: a\x01b\x7f"),
    "/same-lengths": reply(b"Content-Length: 4, 4"),
    "/other-lengths": [reply(b"Content-Length: 3"), CLOSE],
    "/bad-length": [OK + b"Content-Length: four\r\n\r\nlamp", CLOSE],
    "/length-and-chunks": CHUNKED + b"Content-Length: 2\r\n" + CHUNKS,
    "/chunked": CHUNKED + CHUNKS,
    "/chunked-twice": CHUNKED + b"Transfer-Encoding: chunked\r\n" + CHUNKS,
    "/line-feeds": b"HTTP/1.1 200\nConnection: close\nContent-Length: 4\n\nlamp",
    "/hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + reply(b"nonsense"),
    "/unsized": [b"HTTP/1.0 200 OK\r\n\r\nlamp", CLOSE],
    "/empty": reply(body=b""),
    "/no-content": b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n",
    "/status-999": reply(status=b"999 Denied"),
    "/after-the-end": reply() + b"more",
    "/space-in-name": reply(b"X-A : 1"),
    "/bare-cr": reply(b"X-A: a\rb"),
    "/version-2": reply().replace(b"HTTP/1.1", b"HTTP/2.0"),
    "/bad-chunk": [CHUNKED + b"\r\n4\r\nlamp\r\nzz\r\n", CLOSE],
    "/chunk-extension": CHUNKED + b"\r\n4;a=b\r\nlamp\r\n0\r\nX-T: 1\r\n\r\n",
    "/no-content-with-body": reply(status=b"204 No Content"),
    "/not-modified": reply(status=b"304 Not Modified"),
    "/long-header": reply(b"X-A: " + b"a" * 12_000),
    "/garbage": [b"SSH-2.0-lamp\r\n\r\n", CLOSE],
    "/half-a-head": [OK + b"X-A", CLOSE],
    "/cut": CUT,
    "/cut-chunks": [CHUNKED + b"\r\n4\r\nlamp\r\n", CLOSE],
    "/gzip": reply(GZIP, body=gzip.compress(b"lamp")),
    "/empty-gzip": reply(GZIP, body=b""),
    "/bad-gzip": reply(GZIP),
    "/compress": reply(b"Content-Encoding: compress"),
    "/identity": reply(b"Content-Encoding: identity"),
    "/moved": reply(b"Location: /to%2Fhere?a=%2f%3A+", status=b"302 Found"),
}
OTHER_REPLIES = {
    "/closed": [CLOSE],
    "/reset": [RESET],
    "/kept": [reply(b"Location: /", status=b"302 Found", connection=b"keep-alive"), DROP_NEXT],
    "/stall": [STALL],
    "/half-gzip": reply(GZIP, body=gzip.compress(b"lamp", 0)[:-10]),
    "/bomb": reply(GZIP, body=gzip.compress(bytes(1000))),
    "/film": reply(b"Content-Type: video/mp4"),
    "/head": OK + b"Content-Length: 40\r\n\r\n",
    "/sign-in": reply(status=b"407 Proxy Authentication Required"),
    "127.0.0.1:407": reply(status=b"407 Proxy Authentication Required"),
    "127.0.0.1:503": reply(status=b"503 Service Unavailable"),
}


def cases(site="", secure="", dead="", folder=""):
    def get(url, **meta):
        return {"url": url, "meta": meta}

    odd_headers = {"x-b": ["1", "2"], "dnt": "1", "X_a1b": b"\xe9\x01", "X-C": "a\r\nX-D: b"}
    login = site.replace("//", "//ann:p%40ss@")
    return {
        **{f"target {target}": get(site + target) for target in TARGETS},
        **{path: get(site + path) for path in REPLIES},
        "verbatim": get(site + "/[a]|%zz?{b}", verbatim_url=True),
        "odd headers": {"url": site, "headers": odd_headers | {"Accept": None}},
        "own host": {"url": site, "headers": {"Host": "shop.test"}},
        "bad header": {"url": site, "headers": {"a b": "c"}},
        **{verb: {"url": site, "method": verb} for verb in ("POST", "PATCH", "DELETE")},
        "body": {"url": site, "method": "POST", "body": b"\xff=1"},
        "head": get(site + "/head", download_maxsize=2) | {"method": "HEAD"},
        **{end: get(site + end) for end in ("/closed", "/reset")},
        "stale connection": get(secure + "/kept"),
        "timeout": get(site + "/stall", download_timeout=0.5),
        "loss allowed": get(site + "/cut", download_fail_on_dataloss=False),
        "loss of chunks allowed": get(site + "/cut-chunks", download_fail_on_dataloss=False),
        "half allowed": get(site + "/half-gzip", download_fail_on_dataloss=False),
        "too large": get(site, download_maxsize=2),
        "too many chunks": get(site + "/chunked", download_maxsize=2),
        "inflates too far": get(site + "/bomb", download_maxsize=100),
        "large": get(site + "/warned", download_warnsize=2),
        **{
            f"{key} {fail}": get(site + "/film", **{key: fail})
            for key in ("stop_at_headers", "stop_at_bytes")
            for fail in (True, False)
        },
        "bound": get(site + "/bound", bindaddress=("127.0.0.3", 0)),
        "bound to a port in use": get(site, bindaddress=("127.0.0.1", int(site[17:] or 0))),
        "tls": get(secure),
        "tls without a body": get(secure + "/empty"),
        "refused": get(dead),
        "dns": get("http://nowhere.test/"),
        "scheme": get("gopher://127.0.0.1/"),
        "data": get("data:text/plain,a%20lamp"),
        "file": get(f"file://{folder}/lamp.txt"),
        "no file": get(f"file://{folder}/none.txt"),
        "proxy": get(dead + TARGETS[0], proxy=login),
        "proxy over tls": get(dead + "/a", proxy=secure),
        "proxy refuses": get(dead + "/sign-in", proxy=site),
        "proxy is down": get(site, proxy=dead),
        "tunnel is down": get(secure, proxy=dead),
        "tunnel refused": get("https://127.0.0.1:407/", proxy=login),
        "tunnel fails": get("https://127.0.0.1:503/", proxy=site)
        | {"headers": {"Proxy-Authorization": "Bearer a-b"}},
    }


@pytest.fixture(scope="module")
def runs(shared_internet):
    """Without the add-on, and with it."""
    shell = shared_internet
    shutil.copytree(Path(__file__).with_name("ordinary"), shell.folder / "ordinary")
    shell.env["SCRAPY_SETTINGS_MODULE"] = "ordinary.settings"
    routes = REPLIES | OTHER_REPLIES
    sites = [RawSite(routes), RawSite(routes, shell.certificate("127.0.0.1"))]
    shell.sites += sites
    dead = f"http://127.0.0.1:{free_port()}"
    shell.write("lamp.txt", "lamp")
    shell.write("cases.txt", ascii(cases(*(site.origin for site in sites), dead, shell.folder)))

    def crawl(*settings):
        settings += ("SPIDER_MODULES=ordinary.downloads", "DOWNLOAD_BIND_ADDRESS=127.0.0.2")
        settings += (
            "RETRY_ENABLED=0",
            "ROBOTSTXT_OBEY=0",
            "DOWNLOAD_VERIFY_CERTIFICATES=0",
        )
        run = shell.finish(shell.start_crawl("downloads", *(f"-s{one}" for one in settings)))
        requests = [sites[0].requests.pop() for _ in range(len(sites[0].requests))]
        return SimpleNamespace(
            seen={record["case"]: record for record in run.records},
            requests=sorted(one for one in requests if b"/stall" not in one[1]),
            stats=ast.literal_eval((shell.folder / "stats.txt").read_text()),
            log=run.stderr,
            run=run,
        )

    return crawl("JOBDIR="), crawl('ADDONS={"tiercrawl.Addon": 0}', "TIERCRAWL_TIER=http")


@pytest.mark.parametrize("case", [case for case in cases() if case != "half allowed"])
def test_the_project_sees_the_same(runs, case):
    stock, ours = runs
    assert ours.seen[case] == stock.seen[case]


def test_half_of_a_compressed_body_is_flagged_as_data_loss(runs):
    stock, ours = (run.seen for run in runs)
    assert ours["half allowed"] == stock["half allowed"] | {"flags": "['dataloss']"}


def test_the_server_gets_the_same_bytes_from_the_same_address(runs):
    stock, ours = runs
    assert ours.requests == stock.requests
    assert {address for address, _ in ours.requests} == {"127.0.0.2", "127.0.0.3"}


def test_the_downloaders_stats_are_the_same(runs):
    stock, ours = runs
    assert ours.stats == stock.stats


def test_the_job_keeps_its_own_reasons(runs):
    stored = {url.rpartition("/")[2]: why for url, why in reasons(runs[1].run).items()}
    expected = {"cut": "connection", "stall": "timeout", "bomb": "too_large"}
    expected |= {"bad-gzip": "bad_encoding", "garbage": "malformed_reply"}
    assert expected.items() <= stored.items()


@pytest.mark.parametrize("words", ["download warn size", "download max size", "Got data loss"])
def test_the_same_warnings_are_logged(runs, words):
    stock, ours = runs
    assert ours.log.count(words) == stock.log.count(words) > 0
