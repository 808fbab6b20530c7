import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.web.urls import UrlCanonicaliser, parse_seed, registered_domain, resolve

SITE = "https://site.test"


def key(href, **options):
    return UrlCanonicaliser(**options)(resolve(SITE, href))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("HTTPS://SITE.test:443", "/"),
        ("/a/./b/../c#top", "/a/c"),
        ("/?b=2&a=1", "/?a=1&b=2"),
        ("/a?utm_source=x&FBCLID=y", "/a?"),
        ("/a;jsessionid=1?PHPSESSID=2", "/a"),
        ("/?sid=" + "a" * 32, "/"),
        ("/%7eme/caf%c3%a9", "/~me/café"),
        ("/?q=a b", "/?q=a+b"),
        ("//bücher.test/", "//xn--bcher-kva.test/"),
        ("//me:secret@site.test/", "/"),
        ("/app#/", "/app"),
    ],
)
def test_one_page(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/d", "/d/"),
        ("/a", "/A"),
        ("/a%2Fb", "/a/b"),
        ("/X%252FY", "/X%2FY"),
        ("/?a=1&a=2", "/?a=2&a=1"),
        ("/?a=1%26b=2", "/?a=1&b=2"),
        ("/?q=a%2Bb", "/?q=a+b"),
        ("/?q=%E9", "/?q=%E8"),
        ("/?sid=1", "/?sid=2"),
        ("/app#/one", "/app#/two"),
        ("/app#!one", "/app"),
    ],
)
def test_two_pages(one, other):
    assert key(one) != key(other)


def test_options():
    assert key("/d/?x", merge_trailing_slash=True) == key("/d?x")
    assert key("/?ref=a&utm_x=b", strip_params=["ref"]) == f"{SITE}/?utm_x=b"


def test_seeds_without_a_scheme():
    assert parse_seed(" site.test ") == parse_seed("//site.test") == f"{SITE}/"
    assert parse_seed("localhost:8000/a") == "https://localhost:8000/a"


@pytest.mark.parametrize("text", ["", "42", "/a", "me@a.test", "file:///a", "http://", "a b.test"])
def test_hopeless_seeds(text):
    with pytest.raises(ValueError, match="URL"):
        parse_seed(text)


def test_registered_domain():
    hosts = ["a.b.example.co.uk", "me.github.io", "a.corp.internal", "127.0.0.1"]
    domains = ["example.co.uk", "me.github.io", "corp.internal", "127.0.0.1"]
    assert list(map(registered_domain, hosts)) == domains


PIECES = [*"/?&=;#.%+ aé|\\'!", "%2F", "%2e", "%41", "%25", "%20", "utm_a", ";jsessionid=1", "41"]
paths = st.lists(st.sampled_from(PIECES)).map(lambda pieces: f"{SITE}/" + "".join(pieces))


@given(paths, st.booleans())
def test_a_key_is_its_own_key(url, merge):
    canonicalise = UrlCanonicaliser(merge_trailing_slash=merge)
    once = canonicalise(resolve(SITE, url))
    assert once.isascii()
    assert canonicalise(once) == once


@given(st.dictionaries(st.text("abé", min_size=1), st.text("ab %é/")), st.randoms())
def test_order_tracking_and_fragment_do_not_count(params, random):
    pairs = [f"{name}={value}" for name, value in params.items()]
    noisy = random.sample([*pairs, "utm_source=x"], len(pairs) + 1)
    assert key(f"/p?{'&'.join(noisy)}#end") == key(f"/p?{'&'.join(pairs)}#")


@given(st.text(st.characters()), st.sampled_from(["utf-8", "cp1252", "gb18030", "iso2022_jp"]))
def test_any_href_gives_a_settled_url_or_nothing(href, encoding):
    url = resolve(SITE, href, encoding)
    assert url is None or resolve(SITE, url) == url
