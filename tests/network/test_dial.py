"""Connections, straight and through proxies, and the proxy that browsers connect through."""

import asyncio

import pytest
import python_socks
from python_socks.async_.asyncio import Proxy

from crawler_project.browsers.proxy import BrowserProxy
from crawler_project.errors import PageError
from crawler_project.network.dial import UpstreamProxy, dial
from crawler_project.network.guard import AddressGuard
from crawler_project.reasons import Reason
from tests.ports import free_port
from tests.proxies import Microsocks, Tinyproxy

REQUEST = b"GET / HTTP/1.1\r\nHost: shop.test\r\nConnection: close\r\n\r\n"


async def loopback(name, port):
    return ["127.0.0.1"]


async def exchange(connection):
    reader, writer = await asyncio.open_connection(sock=connection)
    writer.write(REQUEST)
    try:
        return await reader.read()
    finally:
        writer.close()


def get(host, port, proxy=None, *, allow_private=True):
    """The reply, or the reason why there is none."""

    async def attempt():
        guard = AddressGuard(allow_private, loopback)
        try:
            return await exchange(
                await dial(host, port, guard, proxy and UpstreamProxy.from_url(proxy))
            )
        except PageError as error:
            return error.reason

    return asyncio.run(attempt())


def test_a_proxy_url_is_read_and_printed_without_its_password():
    upstream = UpstreamProxy.from_url("socks5://ann:p%40ss@proxy.test")
    assert (upstream.port, upstream.password) == (1080, "p@ss")
    assert "p@ss" not in f"{upstream} {upstream!r}"
    assert str(UpstreamProxy.from_url("proxy.test:3128")) == "http://proxy.test:3128"
    assert str(UpstreamProxy.from_url("http://[::1]:3128")) == "http://[::1]:3128"


@pytest.mark.parametrize("url", ["ftp://proxy.test", "http://", "http://proxy.test:port"])
def test_a_bad_proxy_url_is_refused(url):
    with pytest.raises(PageError, match="proxy"):
        UpstreamProxy.from_url(url)


def test_a_direct_connection_goes_where_the_guard_says(serve):
    site = serve({"/": "lamp"})
    assert get("shop.test", site.server_port, allow_private=False) is Reason.PRIVATE_ADDRESS
    assert site.hits == []
    assert get("shop.test", site.server_port).endswith(b"lamp")
    assert get("shop.test", free_port()) is Reason.REFUSED


@pytest.mark.parametrize("server", [Tinyproxy, Microsocks])
def test_a_fault_of_the_proxy_is_told_from_a_fault_of_the_host(serve, server):
    site = serve({"/": "lamp"})
    address = ("127.0.0.1", site.server_port)
    with server("ann", "s3cret") as proxy:
        assert get(*address, proxy.url).endswith(b"lamp")
        assert get(*address, proxy.url, allow_private=False) is Reason.PRIVATE_ADDRESS
        assert get(*address, proxy.url_with("ann", "wrong")) is Reason.PROXY
        assert get(*address, proxy.url_with(None, None)) is Reason.PROXY
        assert get("127.0.0.1", free_port(), proxy.url) is Reason.CONNECTION
    assert get(*address, proxy.url) is Reason.PROXY
    assert [proxy.carried(hit) for hit in site.hits] == [True]


def test_the_browser_proxy_refuses_connections_until_it_admits(serve):
    site = serve({"/": "lamp"})

    async def visit():
        proxy = BrowserProxy(AddressGuard(True, loopback))
        client = Proxy.from_url(f"socks5://{proxy.address}", rdns=True)
        with pytest.raises((python_socks.ProxyError, OSError)):
            await client.connect("shop.test", site.server_port)
        proxy.admit(None)
        reply = await exchange(await client.connect("shop.test", site.server_port))
        proxy.close()
        return reply

    assert asyncio.run(visit()).endswith(b"lamp")
    assert site.paths == ["/"]
