"""Links, redirects and headers read as a browser reads them, all on one site in one crawl."""

import gzip
import zlib
from types import SimpleNamespace

import pytest

from tests.crawling import path_of
from tests.fake_internet import any_page, hits_on
from tests.sites import Reply, html, redirect

SPELLINGS = [
    *("/one?a=1&b=2", "/one?b=2&a=1", "/x/../one?a=1&b=2#top", "/%6Fne?a=1&b=2&utm_source=x"),
    "/one;jsessionid=F00?a=1&b=2",
]
AS_WRITTEN = ["/n/no%2376", "/b/X%252FY", "/q?z=1&a&b=%7E", "/two//slashes", "/p?x=[1]|2", "/e?"]
NO_PAGES = ["mailto:a@site.example", "tel:123", "javascript:go()", "http://[your-site/", "data:,x"]


def refresh(content):
    return f'<meta http-equiv="refresh" content="{content}">'


def needs_cookie(hit):
    if "seen=1" in hit.headers.get("Cookie", ""):
        return any_page(hit)
    return redirect(hit.path, **{"Set-Cookie": "seen=1"})


def raw(head):
    def send(hit):
        body = any_page(hit).encode()
        hit.handler.wfile.write(head.replace(b"LENGTH", b"%d" % len(body)) + b"\r\n\r\n" + body)

    return send


def coded(coding, encode):
    return lambda hit: Reply(encode(any_page(hit).encode()), headers={"Content-Encoding": coding})


ODD_REPLIES = {
    "/csp": Reply(html("csp"), headers={"Content-Security-Policy": "img-src " + "a " * 10_000}),
    "/many-headers": Reply(html("many"), headers={"X-Tag": ["a"] * 500}),
    "/latin-header": Reply(html("latin"), headers={"Set-Cookie": "n=caf\xe9", "ETag": "\xff"}),
    "/untyped": Reply(html("untyped"), type=None),
    "/no-length": raw(b"HTTP/1.0 200 OK\r\nContent-Type: text/html"),
    "/no-phrase": raw(b"HTTP/1.1 200\r\nContent-Length: LENGTH\r\nConnection: close"),
    "/early-hints": raw(b"HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\nHTTP/1.0 200 OK"),
    "/folded": raw(b"HTTP/1.0 200 OK\r\nX-A: b\r\n c"),
    "/two-lengths": raw(b"HTTP/1.0 200 OK\r\nContent-Length: LENGTH\r\nContent-Length: LENGTH"),
    "/spaced-name": raw(b"HTTP/1.0 200 OK\r\nX Powered By: me"),
    "/gzip": coded("gzip", gzip.compress),
    "/x-gzip": coded("X-GZIP", gzip.compress),
    "/deflate": coded("deflate", zlib.compress),
    "/bare-deflate": coded("deflate", lambda body: zlib.compress(body)[2:-4]),
    "/gzip-and-more": coded("gzip", lambda body: gzip.compress(body) + b"<!-- cached -->"),
    "/no-coding": coded("UTF-8", bytes),
}


@pytest.fixture(scope="module")
def crawled(shared_internet):
    other = shared_internet.serve({"*": any_page})
    western = html("western", links=["/café?q=é", "/s?q=&#9731;"]).encode("cp1252")
    routes = ODD_REPLIES | {
        "/cookie": needs_cookie,
        "/loop": redirect("/pool"),
        "/pool": redirect("/loop"),
        "/chain": redirect("/link", 301),
        "/link": redirect("end", 308),
        "/way1": redirect("/goal"),
        "/way2": redirect("/goal#part"),
        "/away": redirect(other.url("/")),
        "/to-mail": redirect("mailto:a@site.example"),
        "/nowhere": Reply(status=302),
        "/to-utf8": redirect("/ü b".encode().decode("latin-1")),
        "/live": html("live", links=["/from-live"], head=refresh("60")),
        "/prompt": html("prompt", head=refresh("0; URL='/after-prompt'")),
        "/late": html("late", head=refresh("30;url=/after-late")),
        "/by-header": Reply(html("by header"), headers={"Refresh": "0;url=/after-header"}),
        "/noscript": html("noscript", head=f"<noscript>{refresh('0;url=/no-js')}</noscript>"),
        "/based": f"<!--{'x' * 5000}-->" + html("based", links=["a"], head='<base href="/shop/">'),
        "/d": redirect("/d/", 301),
        "/d/": html("folder", links=["f"]),
        "/western": Reply(western, type="text/html; charset=windows-1252"),
        "/twin/1/": html("twin", links=["child"]),
        "/twin/2/": html("twin", links=["child"]),
    }
    links = ["/", *NO_PAGES, *SPELLINGS, *AS_WRITTEN, "/goal", "/slash", "/slash/"]
    links += [path for path in routes if path not in ("/pool", "/link", "/d/")]
    site = shared_internet.serve(routes | {"/": html("home", links=links), "*": any_page})
    run = shared_internet.crawl("site", url=site.url())
    finals = [path_of(record["final_url"]) for record in run.records]
    return SimpleNamespace(run=run, site=site, other=other, finals=finals, records=run.by_path)


def test_each_page_has_one_record(crawled):
    assert len(set(crawled.finals)) == len(crawled.finals)
    assert {"/", "/cookie", "/goal", "/slash", "/slash/"} <= set(crawled.finals)
    assert len(hits_on(crawled.site, "/")) == 1


def test_spellings_of_a_url_are_one_request(crawled):
    assert [path for path in crawled.site.paths if "a=1" in path] == SPELLINGS[:1]


@pytest.mark.parametrize(
    "path",
    [*AS_WRITTEN, "/shop/a", "/d/f", "/caf%C3%A9?q=%E9", "/s?q=%26%239731%3B", "/%C3%BC%20b"],
)
def test_the_server_is_asked_what_a_browser_would_ask(crawled, path):
    assert path in crawled.site.paths


@pytest.mark.parametrize("path", ODD_REPLIES)
def test_a_reply_that_a_browser_accepts_is_read(crawled, path):
    assert crawled.records[path]["title"]


def test_a_chain_of_redirects_is_recorded(crawled):
    record = crawled.records["/chain"]
    assert list(map(path_of, record["metadata"]["redirects"])) == ["/chain", "/link"]
    assert path_of(record["final_url"]) == "/end"


def test_redirects_that_lead_to_no_page_have_a_reason(crawled):
    failed = {"/loop": "redirect_loop", "/to-mail": "invalid_url", "/nowhere": "http_status"}
    assert crawled.run.outcomes("failed") == failed
    assert crawled.run.outcomes("skipped") == {"/away": "out_of_scope"}
    assert not crawled.other.hits


def test_only_a_prompt_refresh_to_another_url_is_a_redirect(crawled):
    pages = {"/live", "/from-live", "/late", "/after-late", "/noscript"}
    assert pages | {"/after-prompt", "/after-header"} <= set(crawled.finals)
    assert not {"/prompt", "/by-header", "/no-js"} & set(crawled.finals)


def test_a_duplicate_names_its_original_and_its_links_are_followed(crawled):
    [pair] = crawled.run.query(
        "SELECT a.url, b.url FROM pages a JOIN pages b ON a.twin = b.id"
        " WHERE a.reason = 'same_content'"
    )
    assert sorted(map(path_of, pair)) == ["/twin/1/", "/twin/2/"]
    assert {"/twin/1/child", "/twin/2/child"} <= set(crawled.finals)


def test_batch_keeps_duplicates(internet):
    site = internet.serve({"*": html("same")})
    assert len(internet.crawl("batch", url=f"{site.url('/a')} {site.url('/b')}").records) == 2


def test_which_spellings_are_one_page_is_an_option(internet):
    links = ["/a", "/a/", "/a?ref=1", "/a?utm_source=x"]
    site = internet.serve({"/": html("home", links=links), "*": any_page})
    internet.crawl(
        "site", url=site.url(), crawl__strip_params="[ref]", crawl__merge_trailing_slash=1
    )
    assert sorted(site.paths) == ["/", "/a", "/a?utm_source=x"]
