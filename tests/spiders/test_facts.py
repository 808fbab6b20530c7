"""A page's facts and the link check, on one site in one crawl."""

from types import SimpleNamespace

import pytest

from crawler_project.job.location import JobLocation
from crawler_project.operations.snapshots import read_here
from crawler_project.operations.status import failures_of
from crawler_project.store.link_reader import link_reader_of
from tests.crawling import path_of
from tests.sites import Reply, html, redirect

WORKING = [
    *("#", "#top", "#here", "/guide#install", "/guide#caf%C3%A9", "/guide#old", "/moved#install"),
    *("/guide#:~:text=x", "/paper.pdf#page=2", "/to-part#any", "/shell#made-by-script"),
    *("/hidden#in", "/cdn-cgi/l/email-protection#0a1b", "/photo.jpg", "/data.zip"),
]
BROKEN = ["#nowhere", "/guide#instal", "/moved#gone", "/hidden#out", "/missing#x", "/loop"]
HEAD = """<meta name="Description" content=" A  home "><link rel=stylesheet href="/css/a.css">
    <link rel=canonical href="/"><link rel=alternate hreflang=de href="/guide">
    <style>p { background: url(in-style.png) }</style>"""
BODY = """<p id=here style="background: url('in-attribute.png')">
    <a href="/guide"><img src="/photo.jpg" alt="The guide"></a><a href="/guide"> Read
    <b>on</b></a><img src="/cdn-cgi/trace">"""


def css(text):
    return Reply(text, type="text/css")


@pytest.fixture(scope="module")
def crawled(shared_internet):
    places = '<p id="install"><p id="café"><a name="old"></a>'
    site = shared_internet.serve(
        {
            "/": html("Home", BODY, WORKING + BROKEN, HEAD),
            "/guide": html("Guide", places, ["#instal"]),
            "/hidden": "<meta name=robots content=noindex><p id=in>Not for search engines",
            "/shell": '<title>App</title><div id="root"></div><script src="/app.js"></script>',
            "/app.js": Reply("", type="text/javascript"),
            "/moved": redirect("/moved-again", 301),
            "/moved-again": redirect("/guide", 308),
            "/to-part": redirect("/guide#install"),
            "/loop": redirect("/loop"),
            "/css/a.css": css("@import 'more/b.css'; a { b: url(data:,x), url(../photo.jpg) }"),
            "/css/more/b.css": css("@import '../a.css'; a { b: url(gone.png) }"),
            "/photo.jpg": Reply(b"\xff\xd8\xff", type="image/jpeg"),
            "/data.zip": Reply(b"PK\x03\x04", type="application/zip"),
            "/paper.pdf": Reply(b"%PDF-", type="application/pdf"),
        }
    )
    site.routes["/map.txt"] = Reply(f"{site.url('/')}\n{site.url('/guide')}", type="text/plain")
    run = shared_internet.crawl(
        *("site", "-O", "listed.txt:sitemap-txt"),
        url=site.url(),
        check="assets,anchors,external",
        fail_on="broken",
        crawl__sitemaps=site.url("/map.txt"),
        router__tier_preference="http",
        status=3,
    )

    async def read(store):
        paths = {one.id: path_of(one.url) async for one in store.outcomes()}
        return SimpleNamespace(
            run=run,
            site=site,
            paths=paths,
            facts={paths[page]: one async for group in store.facts() for page, one in group},
            failures={path_of(one["url"]): one async for one in failures_of(store)},
            reader=await link_reader_of(store),
        )

    return read_here(JobLocation(run.folder / "job"), read)


def test_every_broken_link_fails_with_its_referrers_and_no_other_does(crawled):
    found = {
        path: (one["reason"], *map(path_of, one["referrers"]))
        for path, one in crawled.failures.items()
    }
    assert found == {
        "/#nowhere": ("anchor", "/"),
        "/guide#instal": ("anchor", "/", "/guide"),
        "/moved#gone": ("anchor", "/"),
        "/hidden#out": ("anchor", "/"),
        "/missing": ("http_status", "/"),
        "/loop": ("redirect_loop", "/"),
        "/in-style.png": ("http_status", "/"),
        "/in-attribute.png": ("http_status", "/"),
        "/css/more/gone.png": ("http_status", "/css/more/b.css"),
    }
    assert "anchor 4" in crawled.run.stderr
    assert not [path for path in crawled.site.paths if "cdn-cgi" in path]


def test_a_sitemap_lists_only_pages_and_documents(crawled):
    listed = (crawled.run.folder / "listed.txt").read_text().split()
    assert list(map(path_of, listed)) == ["/", "/guide", "/paper.pdf", "/shell"]


def test_a_page_keeps_what_it_says_of_itself(crawled):
    home, hidden = crawled.facts["/"], crawled.facts["/hidden"]
    assert (home.title, home.description, home.h1, home.noindex) == (
        "Home",
        "A home",
        "Home",
        False,
    )
    assert (home.canonical, home.alternates) == (home.url, {"de": crawled.site.url("/guide")})
    assert (hidden.title, hidden.description, hidden.h1, hidden.noindex) == (None, None, None, True)
    assert crawled.facts["/photo.jpg"].media_type == "image/jpeg"
    assert crawled.facts["/shell"].script_gap.is_empty
    assert home.script_gap is None


def test_links_keep_their_texts_and_fragments(crawled):
    links = crawled.facts["/"].links(crawled.reader)
    found = [(crawled.paths[target.id], fragment, text) for target, fragment, text in links]
    assert found[:2] == [("/guide", "", "The guide"), ("/guide", "", "Read on")]
    assert ("/guide", "instal", "/guide#instal") in found


def test_redirects_keep_their_statuses(crawled):
    def hops(path):
        return [(path_of(hop.target), hop.cause) for hop in crawled.facts[path].redirects]

    assert hops("/moved") == [("/moved-again", 301), ("/guide", 308)]
    assert set(hops("/loop")) == {("/loop", 302)}


def test_a_sitemap_keeps_the_pages_that_it_lists(crawled):
    assert [crawled.paths[page] for page in crawled.facts["/map.txt"].listed] == ["/", "/guide"]
