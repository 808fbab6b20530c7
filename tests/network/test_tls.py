"""What TLS accepts as browsers do, and what it says when it refuses."""

import asyncio
import socket
import ssl
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, pkcs7
from scrapy.settings import Settings

from crawler_project.errors import PageError
from crawler_project.network.dial import UpstreamProxy, dial
from crawler_project.network.guard import AddressGuard
from crawler_project.network.tls import TlsClient
from tests.proxies import Tinyproxy
from tests.sites import Reply, html, redirect

HOST = "shop.test"


class Identity:
    """A certificate as a company makes it: no key usage, no key ids, and nothing critical."""

    def __init__(self, name, issuer=None, *, issuer_url=None, days=1):
        self.key, self.name = ec.generate_private_key(ec.SECP256R1()), name
        issuer, now = issuer or self, datetime.now(UTC)
        names = (x509.Name.from_rfc4514_string(f"CN={one.name}") for one in (issuer, self))
        span = (now - timedelta(days=2), now + timedelta(days=days))
        builder = x509.CertificateBuilder(*names, self.key.public_key(), 1, *span)
        extensions = [x509.BasicConstraints(ca=True, path_length=None)]
        if name.endswith(".test"):
            extensions = [x509.SubjectAlternativeName([x509.DNSName(name)])]
        if issuer_url:
            method = x509.AuthorityInformationAccessOID.CA_ISSUERS
            access = x509.AccessDescription(method, x509.UniformResourceIdentifier(issuer_url))
            extensions.append(x509.AuthorityInformationAccess([access]))
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        self.certificate = builder.sign(issuer.key, hashes.SHA256())
        self.pem, self.der = map(self.certificate.public_bytes, (Encoding.PEM, Encoding.DER))

    def server_context(self, folder):
        key = self.key.private_bytes(
            Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (folder / "site.pem").write_bytes(key + self.pem)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "site.pem")
        return context


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = Identity("Root")
    (tmp_path / "ca.pem").write_bytes(root.pem)
    # The public roots would be most of each test's time.
    monkeypatch.setattr("certifi.where", lambda: str(tmp_path / "ca.pem"))
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.setenv(name, str(tmp_path / "ca.pem"))
    return root


@pytest.fixture
def refusal(serve, tmp_path):
    """Gives why three handshakes at once with a site fail, or ``None``."""

    async def loopback(name, port):
        return ["127.0.0.1"]

    async def shake(port, upstream, allow_private):
        guard = AddressGuard(allow_private, loopback)
        client = TlsClient(Settings({"DOWNLOAD_VERIFY_CERTIFICATES": True}), guard, None)
        connect = partial(dial, HOST, port, AddressGuard(True, loopback))
        shakes = [client.connect(HOST, upstream, connect, asyncio.open_connection) for _ in "abc"]
        results = await asyncio.gather(*shakes, return_exceptions=True)
        if isinstance(results[0], PageError):
            return results[0].detail
        for _, writer in results:
            writer.transport.abort()
        return None

    def attempt(leaf, upstream=None, *, allow_private=True):
        site = serve({}, tls=leaf.server_context(tmp_path))
        return asyncio.run(shake(site.server_port, upstream, allow_private))

    return attempt


def test_a_company_ca_passes_and_each_refusal_names_its_cause_and_option(root, refusal):
    assert refusal(Identity(HOST, root)) is None
    for leaf, cause, option in (
        (Identity(HOST, root, days=-1), "expired", "http.verify_tls"),
        (Identity("other.test", root), "mismatch", "http.verify_tls"),
        (Identity(HOST), "signed", "http.ca_file"),
        (Identity(HOST, Identity("Other")), "unknown authority", "http.ca_file"),
    ):
        detail = refusal(leaf)
        assert cause in detail
        assert option in detail


@pytest.mark.parametrize(
    ("version", "outcome"), [(b"\3\3", "UNEXPECTED_MESSAGE"), (b"\3\1", "DOWNLOAD_TLS_MIN_VERSION")]
)
def test_a_server_needs_tls_1_2_but_no_secure_renegotiation(root, version, outcome):
    """No server at hand leaves the extension out, so this is a bare ServerHello, sent twice."""
    hello = b"\2\0\0\x26" + version + bytes(32) + b"\0\xc0\x2b\0"

    async def connect():
        near, far = socket.socketpair()
        far.sendall(2 * (b"\x16" + version + len(hello).to_bytes(2) + hello))
        sockets.append(far)
        return near

    sockets, client = [], TlsClient(Settings(), AddressGuard(), None)
    with pytest.raises(PageError, match=outcome):
        asyncio.run(client.connect(HOST, None, connect, asyncio.open_connection))
    sockets[0].close()


def test_missing_intermediates_are_fetched_once_through_the_guard_and_proxy(root, refusal, serve):
    files = serve({"/moved": redirect("/lower")})
    upper = Identity("Upper", root)
    lower = Identity("Lower", upper, issuer_url=files.url("/upper"))
    bundle = pkcs7.serialize_certificates([upper.certificate], Encoding.DER)
    files.routes |= {"/lower": Reply(lower.der), "/upper": Reply(bundle)}
    leaf = Identity(HOST, lower, issuer_url=files.url("/moved"))
    assert "missing intermediate" in refusal(leaf, allow_private=False)
    with Tinyproxy("ann", "hush") as proxy:
        assert refusal(leaf, UpstreamProxy.from_url(proxy.url)) is None
    assert files.paths == ["/moved", "/lower", "/upper"]
    assert all(map(proxy.carried, files.hits))
    assert "mismatch" in refusal(Identity("other.test", lower, issuer_url=files.url("/lower")))


def test_what_is_fetched_is_never_a_root(root, refusal, serve):
    files, impostor = serve({"/junk": "junk"}), Identity("Unknown")
    for number, issuer in enumerate((impostor, Identity("Intermediate", impostor))):
        files.routes[f"/{number}"] = Reply(issuer.pem)
        assert refusal(Identity(HOST, issuer, issuer_url=files.url(f"/{number}")))
    assert refusal(Identity(HOST, issuer, issuer_url=files.url("/junk")))
    assert files.paths == ["/0", "/1", "/junk"]


def test_a_browser_opens_a_site_whose_intermediate_was_fetched(internet, root):
    issuer = Identity("Intermediate", root)
    leaf = Identity(HOST, issuer, issuer_url=internet.serve({"/": Reply(issuer.der)}).url())
    routes = {"/": html("home", "<script src=/a.js></script>"), "/a.js": ""}
    site = internet.serve(routes, HOST, tls=leaf.server_context(internet.folder))
    internet.crawl("batch", url=site.url(), tier="lightpanda", http__ca_file="ca.pem")
    assert site.paths == ["/", "/a.js"]
