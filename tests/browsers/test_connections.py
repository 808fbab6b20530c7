"""Where a browser may connect, by which way, and whom it trusts."""

import errno
import ssl

import pytest
import trustme

from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from crawler_project.reasons import Reason
from tests.browsers.sync_browser import (
    fake_resolver,
    javascript,
    named,
    render_request,
    scripted,
    shown,
)
from tests.ports import free_port
from tests.proxies import Microsocks, Tinyproxy
from tests.sites import html, redirect

FETCH = "fetch('/api').then((reply) => reply.text()).then(show, () => show('failed'));"


class SeedElsewhere(AddressGuard):
    """Takes shop.test for a public site, though tests can only serve it from loopback."""

    def __init__(self):
        super().__init__(resolver=fake_resolver)
        self.asked = set()

    async def resolve(self, hostname, port):
        self.asked.add(hostname)
        return ["127.0.0.1"] if hostname == "shop.test" else await super().resolve(hostname, port)


@pytest.fixture
def private_ca(tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("shop.test", "127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem"), tls


def test_a_page_reaches_no_private_address_and_a_browser_nothing_else(launch, kind, serve):
    inside = serve({"*": "secret"})
    site = serve(
        {
            "/api": "open",
            "/away": redirect(inside.url("/redirected")),
            "/worker.js": javascript(f"fetch('{inside.url()}').catch(() => postMessage(0))"),
        }
    )
    names = ("127.0.0.1", "localhost", "inside.test")
    script = FETCH + "fetch('/away').catch(() => {}); new Worker('/worker.js');"
    markup = ""
    for url in (named(inside, name) for name in names):
        script += f"fetch('{url}', {{mode: 'no-cors'}}).catch(() => {{}});"
        script += f"new WebSocket('{url.replace('http', 'ws')}'); navigator.sendBeacon('{url}');"
        markup += f"<script src={url}></script><iframe src={url}></iframe>"
    guard = SeedElsewhere()
    browser = launch(kind, guard=guard)
    assert shown(browser.render(named(site, "shop.test"), scripted(script, markup))) == ["open"]

    for failure in browser.render_all(
        [
            render_request(named(site, "shop.test", "/away")),
            render_request(named(site, "shop.test"), scripted(f"location.href = '{inside.url()}'")),
        ]
    ):
        assert (failure.reason, failure.transient) == (Reason.PRIVATE_ADDRESS, False)
    assert inside.hits == []
    assert guard.asked == {"shop.test", *names}


def test_a_page_reads_no_local_file(browser, serve, tmp_path):
    file = tmp_path / "local.js"
    file.write_text("show('sec' + 'ret') // secret")
    url = file.as_uri()
    site = serve({"/away": redirect(url)})
    reading = f"fetch('{url}').then((reply) => reply.text()).then(show, () => {{}})"
    embedded, *others = browser.render_all(
        [
            render_request(site.url(), scripted(reading, f"<script defer src={url}></script>")),
            render_request(site.url(), scripted(f"location.href = '{url}'")),
            render_request(site.url("/away")),
            render_request(url),
        ]
    )
    assert shown(embedded) == []
    for result in others:
        assert isinstance(result, PageError) or b"secret" not in result.page.body
    assert others[-1].reason is Reason.INVALID_URL


def test_a_failed_navigation_gives_the_reason(browser, serve):
    site = serve({"/loop": redirect("/loop"), "/drop": lambda hit: None})
    expected = {
        f"http://127.0.0.1:{free_port()}/": Reason.REFUSED,
        "http://nowhere.invalid/": Reason.DNS,
        site.url("/loop"): Reason.REDIRECT_LOOP,
        site.url("/drop"): Reason.CONNECTION,
    }
    failures = browser.render_all(map(render_request, expected))
    assert [failure.reason for failure in failures] == list(expected.values())


@pytest.mark.parametrize("server", [Tinyproxy, Microsocks])
def test_every_request_goes_through_the_proxy(browser, serve, server):
    site = serve({"/": scripted(FETCH), "/api": "lamp"})
    # This leaves a direct connection open, which the next page must not use.
    browser.render(site.url())
    site.hits.clear()
    with server("ann", "s3cret") as proxy:
        assert shown(browser.render(site.url(), proxy=proxy.url)) == ["lamp"]
        assert [proxy.carried(hit) for hit in site.hits] == [True, True]
        assert not any(hit.headers["Proxy-Authorization"] for hit in site.hits)
        site.hits.clear()
        wrong = proxy.url_with("ann", "wrong")
        failures = browser.render_all([render_request(site.url(), scripted(FETCH), proxy=wrong)])
    failures += browser.render_all([render_request(site.url(), proxy=proxy.url)])
    for failure in failures:
        assert (failure.reason, failure.transient) == (Reason.PROXY, True)
        assert "s3cret" not in str(failure)
    assert site.hits == []


def test_an_unknown_certificate_is_refused(browser, serve, private_ca):
    site = serve({"/": html("Shop")}, tls=private_ca[1])
    [failure] = browser.render_all([render_request(site.url())])
    assert (failure.reason, site.hits) == (Reason.TLS, [])


def test_a_private_ca_is_trusted_for_its_own_names(launch, kind, serve, private_ca):
    ca_file, tls = private_ca
    site = serve({"/": scripted(FETCH), "/api": "lamp"}, tls=tls)
    browser = launch(kind, ca_file=ca_file)
    assert shown(browser.render(named(site, "shop.test"))) == ["lamp"]
    site.routes["/large"] = html("Large", "lamp " * 200_000)
    assert len(browser.render(named(site, "shop.test", "/large")).page.body) > 1_000_000
    [failure] = browser.render_all([render_request(named(site, "other.test"))])
    assert failure.reason is Reason.TLS
    site.hits.clear()
    with Tinyproxy("ann", "s3cret") as proxy:
        assert shown(browser.render(site.url(), proxy=proxy.url)) == ["lamp"]
        assert all(map(proxy.carried, site.hits))


@pytest.mark.parametrize(
    ("kind", "is_pem"), [("chromium", True), ("lightpanda", True), ("lightpanda", False)]
)
def test_a_browser_trusts_the_file_that_http_does(
    launch, kind, serve, private_ca, monkeypatch, is_pem
):
    ca_file, tls = private_ca
    monkeypatch.setenv("SSL_CERT_FILE", ca_file if is_pem else __file__)
    site = serve({"/": scripted(FETCH), "/api": "lamp"}, tls=tls)
    [outcome] = launch(kind).render_all([render_request(site.url())])
    assert shown(outcome) == ["lamp"] if is_pem else outcome.reason is Reason.TLS


def test_verification_can_be_turned_off(launch, kind, serve, private_ca):
    site = serve({"/": scripted(FETCH), "/api": "lamp"}, tls=private_ca[1])
    assert shown(launch(kind, verify_tls=False).render(named(site, "other.test"))) == ["lamp"]


def test_a_page_whose_connection_finds_no_file_free_is_tried_again(launch, serve):
    async def resolve(name, port):
        if name == "cdn.test":
            raise OSError(errno.EMFILE, "Too many open files")
        return ["127.0.0.1"]

    browser = launch("lightpanda", guard=AddressGuard(True, resolve))
    site = serve({})
    page = html("home", f"<script src={named(site, 'cdn.test')}></script>")
    with pytest.raises(PageError, match="ulimit -n") as caught:
        browser.render(site.url(), page)
    assert caught.value.transient
