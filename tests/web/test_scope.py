import pytest

from crawler_project.web.link_rules.scope import CrawlScope, UrlFilter, is_logout, is_media


@pytest.mark.parametrize(
    ("kind", "seed", "inside", "outside"),
    [
        ("host", "a.test/x", "www.a.test/y", "shop.a.test/"),
        ("host", "www.a.test/", "a.test/", "a.test:81/"),
        ("host", "a.test/", "me@a.test/", "a.test@b.test/"),
        ("path", "a.test/docs", "a.test/docs/a", "a.test/docs-old"),
        ("path", "a.test/docs/index.html", "a.test/docs?a", "a.test/?/docs/"),
        ("path", "a.test/3.11", "a.test/3.11/a", "a.test/3.12/"),
        ("path", "a.test/~me/", "a.test/%7Eme/a", "b.test/~me/"),
        ("domain", "a.example.co.uk/", "b.example.co.uk/", "other.co.uk/"),
        ("domain", "me.github.io/", "me.github.io/a", "you.github.io/"),
        ("domain", "127.0.0.1/", "127.0.0.1/a", "127.1.0.1/"),
    ],
)
def test_scope(kind, seed, inside, outside):
    scope = CrawlScope(kind)
    scope.add(f"https://{seed}")
    assert f"http://{inside}" in scope
    assert f"https://{outside}" not in scope
    assert f"https://{outside}" in CrawlScope("any")


def test_filters():
    wanted = UrlFilter(["/café", "?a=", r"re:/\d+$"])
    assert all(wanted.matches(f"https://a.test{path}") for path in ("/caf%C3%A9", "/?a=", "/12"))
    assert not wanted.matches("https://a.test/12/a=")
    assert not UrlFilter([]).matches("https://a.test/")


def test_logout_links():
    for path in ("/logout", "/users/sign_out", "/wp-login.php?action=logout&n=1", "/LogOff.aspx"):
        assert is_logout(f"https://a.test{path}")
    for path in ("/catalog-outlet", "/blog/how-to-log-out"):
        assert not is_logout(f"https://a.test{path}")


def test_media():
    assert all(map(is_media, ["video/mp4", "application/x-7z-compressed", "application/zip; a=b"]))
    assert not any(map(is_media, ["application/pdf", "text/html", ""]))
