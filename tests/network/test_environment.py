"""Proxies from the environment. The expected choices are those of curl 7.88."""

import asyncio
import socket
import threading
from socketserver import BaseRequestHandler, TCPServer

import pytest

from crawler_project.errors import UnsentError
from crawler_project.network import dial, proxy_watch
from crawler_project.network.dial import UpstreamProxy
from crawler_project.network.environment import ProxyEnvironment
from tests.fake_internet import any_page
from tests.ports import free_port
from tests.proxies import Microsocks, Tinyproxy
from tests.sites import html

CHOICES = [
    ({"http_proxy": "a:1", "all_proxy": "b:1"}, "http", "http://a:1"),
    ({"HTTP_PROXY": "a:1"}, "http", "http://a:1"),
    ({"HTTP_PROXY": "a:1", "REQUEST_METHOD": "GET"}, "http", None),
    ({"http_proxy": "a:1"}, "https", None),
    ({"https_proxy": "a", "HTTPS_PROXY": "b"}, "https", "http://a:1080"),
    ({"https_proxy": "", "HTTPS_PROXY": "HTTP://b/"}, "https", "http://b:1080"),
    ({"ALL_PROXY": "socks5h://u:p%40:s@[::1]"}, "https", "socks5h://u:p%40%3As@[::1]:1080"),
    ({"all_proxy": "https://a", "ALL_PROXY": "b"}, "http", "https://a:443"),
]
EXEMPTIONS = [
    ("*", "shop.test", True),
    ("a.test,*", "shop.test", False),
    ("*.shop.test", "www.shop.test", False),
    ("a.test, SHOP.test", "www.shop.test", True),
    (".shop.test", "shop.test.", True),
    ("hop.test", "shop.test", False),
    ("shop.test:80", "shop.test", False),
    ("127.0.0.0/8", "127.1.2.3", True),
    ("127.0.0.0/24", "127.1.2.3", False),
    ("127.0.0.1", "localhost", False),
    ("0.1", "127.0.0.1", False),
    ("::1", "[::1]", True),
]


@pytest.mark.parametrize(("variables", "scheme", "url"), CHOICES)
def test_the_variable_and_its_defaults(variables, scheme, url):
    proxy = ProxyEnvironment(variables).proxy_for(scheme, "shop.test")
    assert (proxy and proxy.url) == url


@pytest.mark.parametrize(("exempt", "host", "is_direct"), EXEMPTIONS)
def test_no_proxy(exempt, host, is_direct):
    environment = ProxyEnvironment({"all_proxy": "a", "NO_PROXY": exempt})
    assert (environment.proxy_for("http", host) is None) == is_direct


def test_each_request_of_a_page_takes_the_way_that_is_named_for_it(internet):
    direct = internet.serve({"*": ""}, "cdn.direct.test")
    secure = internet.serve({"*": ""}, "secure.test", tls=internet.certificate("secure.test"))
    scripts = f"<script src={direct.url('/a.js')}></script><script src={secure.url()}></script>"
    site = internet.serve({"/": html("home", scripts)})
    with Tinyproxy("ann", "hush") as tiny, Microsocks("bo", "hush @", source="127.0.0.3") as socks:
        # Only the crawler knows secure.test, so socks5:// has to be given its address.
        internet.env |= {"http_proxy": tiny.url.removeprefix("http://"), "ALL_PROXY": socks.url}
        internet.env |= {"no_proxy": "direct.test", "CURL_CA_BUNDLE": "ca.pem"}
        run = internet.crawl("batch", "-L", "DEBUG", url=site.url(), tier="lightpanda")
    ways = [{hit.handler.client_address[0] for hit in one.hits} for one in (site, secure, direct)]
    assert ways == [{tiny.source}, {socks.source}, {"127.0.0.1"}]
    assert "hush" not in run.stderr


def test_a_refused_password_and_a_dead_proxy_stop_the_job_which_then_resumes(internet):
    site = internet.serve({"*": any_page}, tls=internet.certificate("127.0.0.1"))
    job = {"url": site.url(), "http__ca_file": "ca.pem", "tier": "http"}
    with Tinyproxy("ann", "hush") as proxy:
        for url, cause, options in (
            (proxy.url_with(None, None), "407", {}),
            (f"ann:hush@127.0.0.1:{free_port()}", "no proxy has worked", {"limits__outage": 0.1}),
        ):
            internet.env["https_proxy"] = url
            run = internet.crawl("site", status=1, **job, **options)
            assert cause in run.stderr
            assert "https_proxy" in run.stderr
            assert "hush" not in run.stderr
            assert (run.outcomes("queued"), site.hits) == ({"/": None}, [])
        internet.env["https_proxy"] = proxy.url
        assert len(internet.crawl("site", **job).records) == 1


def test_a_proxy_that_hangs_up_on_a_tls_handshake_fails_no_page(internet):
    site = internet.serve({"*": any_page})
    with TCPServer(("127.0.0.1", 0), BaseRequestHandler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        internet.env["http_proxy"] = f"https://127.0.0.1:{proxy.server_address[1]}"
        run = internet.crawl("batch", url=site.url(), limits__outage=0.1, status=1)
        proxy.shutdown()
    assert "mend the proxy or http_proxy" in run.stderr
    assert run.outcomes("queued") == {"/": None}


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
def test_requests_to_a_silent_proxy_are_ended(monkeypatch, scheme):
    monkeypatch.setattr(proxy_watch, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(dial, "PROBE_SECONDS", 0.05)

    async def wait(upstream):
        watch = proxy_watch.ProxyWatch()
        waits = [watch.wait_for(asyncio.Future(), upstream) for _ in range(3)]
        return await asyncio.gather(*waits, return_exceptions=True)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        errors = asyncio.run(wait(UpstreamProxy(scheme, *silent.getsockname())))
    for error in errors:
        assert isinstance(error, UnsentError)
        assert "does not answer" in error.detail


@pytest.mark.parametrize("server", [Tinyproxy, Microsocks])
def test_a_working_proxy_answers_a_probe(monkeypatch, server):
    monkeypatch.setattr(dial, "PROBE_SECONDS", 60)
    with server("ann", "hush") as proxy:
        assert asyncio.run(UpstreamProxy.from_url(proxy.url).probe()) is dial.ProbeResult.ANSWERS
