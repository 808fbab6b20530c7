"""A page cannot lead the crawler inside the network. Every target here is the test's own."""

import asyncio
from ipaddress import ip_network

import pytest

from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from tests.fake_internet import PUBLIC, TIERS, any_page, reasons
from tests.sites import html, redirect


@pytest.fixture
def inside(internet):
    return internet.serve({"*": any_page}, "inside.test")


def test_links_redirects_and_sitemaps_are_judged_on_the_resolved_address(internet, inside):
    hosts = ["inside.test", "127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]
    links = [f"http://{host}:{inside.server_port}/{n}" for n, host in enumerate(hosts)]
    refresh = f'<meta http-equiv=refresh content="0;url={inside.url("/refreshed")}">'
    routes = {
        "/robots.txt": f"Sitemap: {inside.url('/map')}",
        "/": html("home", links=[*links, "/redirect", "/refresh"]),
        "/redirect": redirect(inside.url("/redirected")),
        "/refresh": html("refresh", head=refresh),
    }
    site = internet.serve(routes, "shop.test", host=PUBLIC)
    run = internet.crawl("site", url=site.url(), scope="any", crawl__sitemaps="auto")
    assert not inside.hits
    assert list(run.outcomes("failed").values()) == ["private_address"] * 8


def test_robots_txt_cannot_lead_inside(internet, inside):
    site = internet.serve({"/robots.txt": redirect(inside.url()), "*": any_page}, host=PUBLIC)
    internet.finish(internet.start_crawl("site", url=site.url(), http__attempts=1))
    assert site.hits
    assert not inside.hits


@pytest.mark.parametrize("tier", TIERS[1:])
def test_a_browser_reaches_neither_the_inside_nor_a_local_file(internet, inside, tier):
    file = internet.write("local.js", "document.title = 'read'").as_uri()
    body = (
        f"<script src='{file}'></script><iframe src='{inside.url('/frame')}'></iframe>"
        f"<script src='/bounce'></script><script>fetch('{inside.url('/data')}')</script>"
    )
    routes = {"/": html("home", body, [file]), "/bounce": redirect(inside.url("/bounced"))}
    site = internet.serve(routes, "shop.test", host=PUBLIC)
    run = internet.crawl("site", url=site.url(), tier=tier)
    assert [record["title"] for record in run.records] == ["home"]
    assert "/bounce" in site.paths
    assert not inside.hits


def test_the_guard_can_be_lifted(internet, inside):
    site = internet.serve({"/": redirect(inside.url())}, host=PUBLIC)
    assert reasons(internet.crawl("batch", url=site.url(), status=1)) == {
        site.url(): "private_address"
    }
    assert internet.crawl("batch", url=site.url(), http__allow_private=True).records


def test_public_only_trusts_no_seed_and_holds_on_a_resume(internet, inside):
    seeds = f"{inside.url()} http://127.0.0.1:{inside.server_port}/"
    run = internet.crawl("batch", url=seeds, http__public_only=True, status=1)
    assert list(reasons(run).values()) == ["private_address"] * 2
    internet.tiercrawl("resume", "job", "--retry-failed", status=1)
    assert "http.public_only" in internet.crawl("batch", url=seeds, status=2).stderr
    assert not inside.hits


def test_a_vpn_that_gives_every_name_a_fake_address_is_named_once_and_can_be_allowed(caplog):
    async def vpn(name, port):
        return ["10.0.0.1" if name == "inside.test" else f"198.19.0.{len(name)}"]

    guard = AddressGuard(resolver=vpn)
    for name in ("a.test", "shop.test"):
        with pytest.raises(PageError, match=r"http\.allow_networks=198\.18\.0\.0/15"):
            asyncio.run(guard.resolve(name, 80))
    assert caplog.text.count("VPN") == 1
    guard = AddressGuard(resolver=vpn, allow_networks=[ip_network("198.18.0.0/15")])
    assert asyncio.run(guard.resolve("a.test", 80)) == ["198.19.0.6"]
    with pytest.raises(PageError, match="not public"):
        asyncio.run(guard.resolve("inside.test", 80))


def test_an_allowed_network_opens_no_other(internet, inside):
    beside = internet.serve({"*": any_page}, host="127.0.0.2")
    site = internet.serve({"/": html("home", links=[inside.url(), beside.url()])}, host=PUBLIC)
    internet.crawl("site", url=site.url(), scope="any", http__allow_networks="127.0.0.2/31")
    assert (beside.paths, inside.hits) == (["/"], [])
