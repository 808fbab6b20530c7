"""Real proxy servers, which the site tells apart by the address that they connect from."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware

from crawler_project.errors import UsageError
from crawler_project.network.dial import UpstreamProxy
from crawler_project.network.proxies import parse_proxy, proxy_of, read_proxies
from tests.crawling import wait_for
from tests.fake_internet import TIERS, any_page, reasons
from tests.ports import free_port
from tests.proxies import Microsocks, Tinyproxy
from tests.sites import Reply, html

FETCHES = "<script>fetch('/data' + location.pathname).then(reply => reply.text())</script>"


@pytest.fixture
def tiny():
    with Tinyproxy("user", "hush-1", source="127.0.0.2") as proxy:
        yield proxy


@pytest.fixture
def socks():
    with Microsocks("user", "hush @:/#%41", source="127.0.0.3") as proxy:
        yield proxy


def sources(site):
    return {hit.handler.client_address[0] for hit in site.hits}


def pages(sites, count):
    return [site.url(f"/{number}") for site in sites for number in range(count)]


@pytest.mark.parametrize("tier", TIERS)
def test_every_request_of_every_tier_goes_through_a_proxy(internet, tiny, socks, tier):
    routes = {"*": lambda hit: html(hit.path, FETCHES)}
    sites = [internet.serve(routes), internet.serve(routes, tls=internet.certificate("127.0.0.1"))]
    run = internet.crawl(
        "batch",
        *("-L", "DEBUG"),
        urls=internet.listing(pages(sites, 3)),
        tier=tier,
        proxy__list=internet.write("proxies.txt", f"{tiny.url}\n{socks.url}\n"),
        http__ca_file="ca.pem",
    )
    assert [record["tier"] for record in run.records] == [tier] * 6
    assert sources(sites[0]) | sources(sites[1]) == {tiny.source, socks.source}
    for site in sites:
        assert len(site.paths) == (3 if tier == "http" else 6)
        assert not any("Proxy-Authorization" in hit.headers for hit in site.hits)
    assert "hush" not in run.stderr + str(run.records) + str(run.query("SELECT * FROM pages"))


@pytest.mark.parametrize("rotation", ["per_domain", "sticky", "random"])
def test_rotations_pass_over_proxies_that_do_not_work(internet, tiny, socks, rotation):
    broken = [f"127.0.0.1:{free_port()}", *(p.url_with("user", "hush-0") for p in (tiny, socks))]
    sites = [internet.serve({"*": any_page}) for _ in range(12)]
    run = internet.crawl(
        "batch",
        urls=internet.listing(pages(sites, 3)),
        proxy__list=internet.write("proxies.txt", "\n".join([*broken, tiny.url, socks.url])),
        proxy__rotation=rotation,
        http__attempts=1,
    )
    assert len(run.records) == 36
    used = [sources(site) for site in sites]
    assert set().union(*used) <= {tiny.source, socks.source}
    assert any(len(ways) > 1 for ways in used) == (rotation == "random")
    assert rotation != "sticky" or len(set().union(*used)) == 1
    assert "Resting a proxy" in run.stderr
    assert "hush" not in run.stderr


def test_the_job_waits_for_a_proxy_to_recover_and_takes_up_a_new_list(internet, tiny, socks):
    site = internet.serve({"*": lambda hit: Reply(any_page(hit), delay=0.05)})
    proxies = internet.write("proxies.txt", socks.url)
    urls = internet.listing(pages([site], 12))
    process = internet.start_crawl("batch", urls=urls, proxy__list=proxies, rate="8/s")
    wait_for(lambda: len(site.paths) >= 2)
    socks.stop()
    assert "Resting a proxy" in process.stderr.readline()
    before = len(site.paths)
    socks.start()
    wait_for(lambda: len(site.paths) > before)
    socks.stop()
    time.sleep(0.3)
    internet.write("proxies.txt", tiny.url)
    run = internet.finish(process)
    assert (run.status, len(run.records)) == (0, 12)
    assert sources(site) == {tiny.source, socks.source}


def test_with_every_proxy_down_the_job_stops_and_never_goes_direct(internet):
    site = internet.serve({"*": any_page})
    proxies = internet.write("proxies.txt", f"127.0.0.1:{free_port()}")
    run = internet.crawl("site", url=site.url(), proxy__list=proxies, limits__outage=0.5, status=1)
    assert "no proxy has worked" in run.stderr
    assert run.outcomes("queued") == {"/": None}
    assert not site.hits


@pytest.mark.parametrize("kind", ["tiny", "socks"])
def test_a_dead_host_or_a_sites_own_407_is_not_blamed_on_the_proxy(internet, request, kind):
    site, dead = internet.serve({"*": any_page}), f"127.0.0.1:{free_port()}"
    site.routes["/407"] = Reply("Sign in", 407, {"Proxy-Authenticate": "Basic"})
    urls = [f"http://{dead}/", f"https://{dead}/", site.url().removeprefix("http://")]
    urls.append(site.url("/407"))
    proxies = internet.write("proxies.txt", request.getfixturevalue(kind).url)
    run = internet.crawl("batch", urls=internet.listing(urls), proxy__list=proxies)
    assert len(run.records) == 1
    assert run.outcomes("failed")["/407"] == "http_status"
    assert set(reasons(run).values()) <= {"refused", "connection", "http_status"}
    assert "Resting a proxy" not in run.stderr


@given(st.text("ab1:@/?#[]&=+!", min_size=1))
def test_a_password_is_read_as_it_was_pasted(tmp_path_factory, password):
    path = tmp_path_factory.getbasetemp() / "proxies.txt"
    path.write_text(f"HTTP://sam:{password}@a.test:81/\r\na.test:81:sam:{password} # ours")
    [url] = read_proxies(path)
    assert UpstreamProxy.from_url(url) == UpstreamProxy("http", "a.test", 81, "sam", password)


def test_a_proxy_with_no_scheme_is_read_as_curl_reads_it():
    assert parse_proxy("a.test") == "http://a.test:1080"
    request = Request("http://shop.test", meta={"proxy": "a.test:81"})
    HttpProxyMiddleware().process_request(request)
    assert proxy_of(request) == "http://a.test:81"


@pytest.mark.parametrize("line", ["Proxies", "ftp://a.test:1", "a.test:99999", "u:hushé@a.test:1"])
def test_a_bad_line_is_named_and_not_quoted(tmp_path, line):
    (tmp_path / "proxies.txt").write_text(f"a.test:81\n{line}\n", "utf-8")
    with pytest.raises(UsageError, match=r"proxies\.txt:2: ") as raised:
        read_proxies(tmp_path / "proxies.txt")
    assert line not in str(raised.value)
