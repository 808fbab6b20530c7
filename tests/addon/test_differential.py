"""Everyday spiders on one site give the same with the add-on as without it."""

import json
import re

import pytest

from tests.addon.everyday_spiders import SPIDERS
from tests.crawling import Shell
from tests.ports import free_port
from tests.sites import Reply, Site, html, redirect

# Times and memory vary, and the crawlers of one process count each other's log lines.
VARYING = re.compile(r"_time|memusage/|log_count/|_per_minute")
each_spider = pytest.mark.parametrize("spider", [spider.name for spider in SPIDERS])


def routes_of(site):
    def book(number):
        facts = f'<table><tr><td>{number}.50</td></tr></table><img src="/cover/{number}.png">'
        return html(f"Book {number}", facts, ["/list/1"])

    def listing(number):
        pages = [f"/book/{2 * number - 1}", f"/book/{2 * number}", f"/list/{min(number + 1, 3)}"]
        return html(f"List {number}", links=[*pages, "http://127.0.0.2:1/elsewhere"])

    def log_in(hit):
        return redirect("/account", **{"Set-Cookie": f"posted={hit.body.decode()}"})

    def account(hit):
        sent = {name: hit.headers[name] for name in ("Cookie", "Referer", "Accept-Language")}
        return Reply(json.dumps(sent), type="application/json")

    urls = "".join(f"<url><loc>{site.origin}/book/{number}</loc></url>" for number in (1, 5))
    robots = f"User-agent: *\nDisallow: /private\nSitemap: {site.origin}/sitemap.xml"
    form = '<form method="post" action="/session"><input name="token" value="t/1"></form>'
    news = "<rss><item><title>One</title></item><item><title>Two</title></item></rss>"
    return {
        **{f"/book/{number}": book(number) for number in range(1, 7)},
        **{f"/list/{number}": listing(number) for number in range(1, 4)},
        "/cover/1.png": Reply(b"\x89PNG", type="image/png"),
        "/robots.txt": Reply(robots, type="text/plain"),
        "/sitemap.xml": Reply(f"<urlset>{urls}</urlset>", type="application/xml"),
        "/news.xml": Reply(news, type="application/rss+xml"),
        "/login": html("Log in", form),
        "/session": log_in,
        "/account": account,
        "/broken": Reply(status=500),
        "/moved": redirect("/book/1", 301),
        "/refresh": html("Moved", head='<meta http-equiv="refresh" content="0; url=/book/2">'),
        "/loop": redirect("/loop"),
        "/raises": book(7),
    }


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Where the spiders ran without the add-on, and where they ran with it."""
    site = Site({})
    site.routes = routes_of(site)
    dead = f"http://127.0.0.1:{free_port()}/"
    shells = [Shell(tmp_path_factory.mktemp(side)) for side in ("stock", "addon")]
    try:
        for shell, addons in zip(shells, ({}, {"tiercrawl.Addon": 0}), strict=True):
            module = "tests.addon.everyday_spiders"
            run = shell.finish(shell.start(module, site.origin, dead, json.dumps(addons)))
            assert run.status == 0, run.stderr
    finally:
        site.close()
        for shell in shells:
            shell.close()
    jobs = [len(list(shell.folder.glob("home/jobs/*"))) for shell in shells]
    assert jobs == [0, len(SPIDERS)]
    return [shell.folder for shell in shells]


@each_spider
def test_the_items_are_the_same(folders, spider):
    stock, addon = (sorted((at / f"{spider}.jsonl").read_text().splitlines()) for at in folders)
    assert stock
    assert addon == stock


@each_spider
def test_scrapys_stats_are_the_same(folders, spider):
    stock, addon = (json.loads((at / "stats.json").read_text())[spider] for at in folders)
    sections = {name.partition("/")[0] for name in stock}

    def standard(stats):
        names = (name for name in stats if name.partition("/")[0] in sections)
        return {name: stats[name] for name in names if not VARYING.search(name)}

    assert standard(addon) == standard(stock)


def test_the_files_are_the_same(folders):
    stock, addon = ({f.name: f.read_bytes() for f in at.glob("files/*/*")} for at in folders)
    assert len(stock) == 1
    assert addon == stock
