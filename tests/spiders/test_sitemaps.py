"""The sitemap spider, and sitemaps as extra seeds."""

import gzip

from tests.fake_internet import any_page, hits_on
from tests.sites import Reply, html, redirect

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'


def xml(body):
    return Reply(body, type="application/xml")


def urlset(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return f"{DECLARATION}<urlset>{entries}</urlset>"


def index(*urls):
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return xml(f"<sitemapindex>{entries}</sitemapindex>")


def packed(text):
    return gzip.compress(text.encode())


def test_every_form_is_read_from_robots_txt_down(internet):
    site = internet.serve({"*": any_page})
    url = site.url
    store = internet.serve({"/map": xml(urlset(url("/stored")))})
    facts = (
        "<lastmod>2026-01-02</lastmod><changefreq>daily</changefreq><priority>0.8</priority>"
        f'<xhtml:link rel="alternate" hreflang="de" href="{url("/de")}"/>'
    )
    maps = {
        "/amp.xml": xml(urlset(url("/q?a=1&b=2"), url("/q?c=1&amp;d=2"))),
        "/lines.txt": Reply(f"{url('/line1')}\r\n{url('/line2')}", type="text/plain"),
        "/lines.gz": Reply(packed(url("/packed-line")), type="application/gzip"),
        "/gzip.xml": xml(packed(urlset(url("/gzip")))),
        "/plain.xml.gz": Reply(urlset(url("/plain")), type="application/x-gzip"),
        "/coded.xml.gz": Reply(packed(urlset(url("/coded"))), headers={"Content-Encoding": "gzip"}),
        "/notice.xml": Reply("Notice: undefined index\n" + urlset(url("/notice"))),
        "/rss": xml(f"<rss><channel><item><link>{url('/item')}</link></item></channel></rss>"),
        "/atom": xml(f'<feed><entry><link href="{url("/entry")}"/></entry></feed>'),
        "/facts.xml": xml(f"<urlset><url><loc>{url('/facts')}</loc>{facts}</url></urlset>"),
        "/moved.xml": redirect(store.url("/map")),
        "/others.xml": xml(urlset(url("/private"), store.url("/foreign"), url("/plain"))),
        "/cut.xml": xml(urlset(url("/before-cut"), url("/after-cut"))[:-30]),
        "/gone.xml": Reply(status=404),
        "/page.xml": html("not found"),
    }
    site.routes |= maps | {
        "/robots.txt": "User-agent: *\nDisallow: /private\nSitemap: /outer.xml",
        "/outer.xml": index(url("/inner.xml")),
        "/inner.xml": index(url("/outer.xml"), *map(url, maps)),
    }
    run = internet.crawl("sitemap", url=url())
    assert set(run.by_path) == {
        *("/q?a=1&b=2", "/q?c=1&d=2", "/line1", "/line2", "/packed-line", "/gzip", "/plain"),
        *("/coded", "/notice", "/item", "/entry", "/facts", "/stored", "/before-cut"),
    }
    assert run.by_path["/facts"]["metadata"]["sitemap"] == {
        "lastmod": "2026-01-02",
        "changefreq": "daily",
        "priority": 0.8,
        "alternates": {"de": url("/de")},
    }
    failed = {"/cut.xml": "bad_sitemap", "/page.xml": "bad_sitemap", "/gone.xml": "http_status"}
    assert run.outcomes("failed") == failed
    assert run.outcomes("skipped") == {"/private": "robots", "/foreign": "out_of_scope"}
    assert len(hits_on(site, "/outer.xml")) == 1


def test_the_usual_paths_are_tried_for_a_site_that_names_none(internet):
    missing, soft, moved = (internet.serve({"/a": any_page}) for _ in range(3))
    soft.routes |= {"/robots.txt": html("home"), "*": html("home")}
    old = internet.serve(
        dict.fromkeys(["/robots.txt", "*"], lambda hit: redirect(moved.url(hit.path)))
    )
    for site in (missing, soft, moved):
        site.routes["/wp-sitemap.xml"] = xml(urlset(site.url("/a")))
    seeds = f"{missing.origin.removeprefix('http://')} {soft.url('/robots.txt')} {old.url()}"
    run = internet.crawl("sitemap", url=seeds)
    assert {record["url"] for record in run.records} == {
        s.url("/a") for s in (missing, soft, moved)
    }
    assert run.outcomes("failed") == {}


def test_a_site_without_a_sitemap_is_a_job_that_could_not_be_done(internet):
    site = internet.serve({"/robots.txt": "User-agent: *\nDisallow:"})
    run = internet.crawl("sitemap", url=site.url(), status=1)
    assert "has no sitemap in robots.txt or at the usual paths" in run.stderr


def test_size_and_nesting_are_limited(internet):
    site = internet.serve({"/a": any_page, "*": lambda hit: index(site.url(hit.path + "x"))})
    site.routes["/top"] = index(*map(site.url, ["/deep", "/big", "/small"]))
    site.routes["/big"] = xml(packed(urlset(" " * 2_000_000)))
    site.routes["/small"] = xml(urlset(site.url("/a")))
    run = internet.crawl(
        "sitemap", url=site.url("/top"), limits__sitemap_size="1MB", limits__sitemap_nesting=2
    )
    assert list(run.by_path) == ["/a"]
    assert run.outcomes("failed") == {"/big": "too_large"}
    assert run.outcomes("skipped") == {"/deepxx": "sitemap_nesting"}


def test_site_finds_sitemaps_and_follows_their_pages(internet):
    site = internet.serve({"/orphan": html("orphan", links=["/child"]), "*": any_page})
    site.routes["/sitemap.xml"] = xml(urlset(site.url("/orphan")))
    run = internet.crawl("site", url=site.url(), crawl__sitemaps="auto", depth=1)
    assert sorted(run.by_path) == ["/", "/child", "/orphan"]


def test_a_sitemap_on_another_host_gains_that_host_nothing(internet):
    site, store = internet.serve({"*": any_page}), internet.serve({"*": any_page})
    store.routes["/map"] = xml(urlset(site.url("/orphan"), store.url("/foreign")))
    run = internet.crawl(
        "site", url=site.url(), crawl__sitemaps=store.url("/map"), http__auth="a:b"
    )
    assert sorted(run.by_path) == ["/", "/orphan"]
    assert not any("Authorization" in hit.headers for hit in store.hits)
