"""What pages and style sheets load, and what a fragment can name."""

import pytest

from crawler_project.web.anchors import is_broken_anchor
from crawler_project.web.assets import insecure_assets
from crawler_project.web.css_urls import css_urls
from crawler_project.web.page import Page


@pytest.mark.parametrize(
    ("css", "files", "imports"),
    [
        ("a{b:url( a.png ),URL('b c.png')}", {"a.png", "b c.png"}, set()),
        (r"a{b:u\72l(a\).png);c:url('\62 .png')}", {"a).png", "b.png"}, set()),
        ("/* url(a) */ a{content:'url(b)';c:url();filter:url(#f)}", set(), set()),
        ("@import 'a';@IMPORT url(b) print;@import url('c') supports(x:url(d));", set(), {*"abc"}),
        ("@namespace s url(a);@supports (b:url(b)){@media print{a{b:url(c)}}}", {"c"}, set()),
        ("@font-face{src:local('a'),url(b) format('c')}", {"b"}, set()),
        ("background:image-set('a' 1x,url(b) 2x,'c' type('image/png'))", {*"abc"}, set()),
        pytest.param("a{" * 2000 + "b:url(a)", {"a"}, set(), id="deep"),
    ],
)
def test_the_urls_that_css_loads(css, files, imports):
    assert set(css_urls(css)) == {(url, url in imports) for url in files | imports}


@pytest.mark.parametrize(
    ("url", "expected"),
    [("https://a/", ["http://b/1", "http://b/2", "http://b/3"]), ("http://a/", [])],
)
def test_insecure_assets_are_those_that_an_https_page_loads(url, expected):
    body = b"""<a href="http://b/link"></a><link rel=canonical href="http://b/">
        <img src="//b/safe" srcset="safe 1x, http://b/1 2x"><script src=" http://b/2"></script>
        <p style="background: url(http://b/3)">"""
    assert insecure_assets(Page(url, 200, {"content-type": "text/html"}, body)) == expected


@pytest.mark.parametrize(
    "fragment",
    [
        *("", "Top", "a", "caf%C3%A9", "100%25", "readme"),
        *(":~:text=x", "a:~:text=x", "/", "/x", "!"),
    ],
)
def test_fragments_that_a_browser_can_follow(fragment):
    assert not is_broken_anchor(fragment, {"a", "café", "100%25", "user-content-readme"})


@pytest.mark.parametrize("fragment", ["A", "b", "b:~:text=a", "a%20"])
def test_a_fragment_is_broken_only_if_its_page_is_known(fragment):
    assert is_broken_anchor(fragment, {"a"})
    assert not is_broken_anchor(fragment, None)
