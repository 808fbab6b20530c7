"""A record has its redirects and its sitemap entry, whatever was fetched first."""

from contextlib import ExitStack

import pytest

from tests.crawling import path_of, wait_for
from tests.postgres import postgres
from tests.sites import Reply, html, redirect


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    with ExitStack() as stack:
        is_shared = request.param == "postgres"
        yield {"store": stack.enter_context(postgres()).url, "job": "late"} if is_shared else {}


def test_what_is_found_after_a_page_reaches_its_record(shell, serve, store):
    out = shell.folder / "out.jsonl"

    def once_streamed(reply):
        def route(hit):
            wait_for(lambda: out.exists() and '"title": "B"' in out.read_text())
            return reply

        return route

    site = serve({"/": html("Home", links=["/b", "/old", "/older", "/first"]), "/b": html("B")})
    entry = "<url><loc>{}</loc><lastmod>2020-01-02</lastmod></url>"
    entries = "".join(entry.format(site.url(path)) for path in ("/", "/b", "/c"))
    site.routes |= {
        "/old": once_streamed(redirect("/between")),
        "/between": redirect("/b"),
        "/older": once_streamed(redirect("/b")),
        "/first": redirect("/c"),
        "/c": html("C", links=["/c"]),
        "/map.xml": once_streamed(Reply(f"<urlset>{entries}</urlset>", type="text/xml")),
    }
    options = {"url": site.url(), "crawl__sitemaps": site.url("/map.xml"), "extract__h": "h1"}
    options |= store | {"concurrency": 8}

    def chains(run):
        pages = {record["title"]: record["metadata"] for record in run.records}
        assert len(pages) == len(run.records)
        assert all(pages[title]["sitemap"]["lastmod"][:4] == "2020" for title in ("Home", "B", "C"))
        found = {t: [one["redirects"], *one.get("other_redirects", ())] for t, one in pages.items()}
        return {t: sorted([*map(path_of, chain)] for chain in its) for t, its in found.items()}

    expected = {"Home": [[]], "B": [["/old", "/between"], ["/older"]], "C": [["/first"]]}
    assert chains(shell.crawl("site", **options)) == expected

    site.routes["/older"] = html("Back again")
    expected |= {"B": [["/old", "/between"]], "Back again": [[]]}
    assert chains(shell.crawl("site", if_finished="refresh", **options)) == expected

    job = ["late", "--store", store["store"]] if store else ["job"]
    run = shell.tiercrawl("extract", *job, "--selector", "t=title", "-o", "out.jsonl")
    assert chains(run) == expected
