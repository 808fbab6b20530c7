"""Links, character sets, refreshes and directives, as a browser reads them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page
from crawler_project.web.urls import UrlCanonicaliser, resolve

SITE = "https://site.test"
READER = LinkReader(UrlCanonicaliser())


def page(body, path="/d/", headers=None):
    body = body.encode() if isinstance(body, str) else body
    return Page(SITE + path, 200, {"content-type": "text/html"} | (headers or {}), body)


def links(page, selectors=()):
    return [link.url.removeprefix(SITE) for link in READER.read(page, selectors)]


def anchors(*hrefs):
    return "".join(f'<a href="{href}">x</a>' for href in hrefs)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        pytest.param(f'<!--{"x" * 5000}--><base href="/shop/"><a href=a>', ["/shop/a"], id="base"),
        ('<!--<base href="/old/">--><a href=a>', ["/d/a"]),
        ('<base href="http://[x/"><a href=a>', ["/d/a"]),
        (anchors("/a", "http://[your-site/", "/b"), ["/a", "/b"]),
        (anchors("f", "/n/no%2376", "/b/X%252FY"), ["/d/f", "/n/no%2376", "/b/X%252FY"]),
        (anchors("/p#/one", "/p#/two", "/p#a", "/p#b"), ["/p#/one", "/p#/two", "/p"]),
        (anchors("mailto:a@b.test", "tel:1", " JavaScript:go()", "file:///a", "data:,a"), []),
        (anchors("\n /a\tb ", "\\c", "?x=1&copy=2&amp;y"), ["/ab", "/c", "/d/?x=1&copy=2&y"]),
        (anchors("/a?utm_source=x", "/a"), ["/a?utm_source=x"]),
        ("<area href=/a><iframe src=/b></iframe><link rel=icon href=/c>", ["/a", "/b"]),
        ("<a href>x</a><a>y</a><iframe src></iframe><link rel href><base href>", []),
        ("</body></html><a href=/a>", ["/a"]),
        ("<script>'<a href=/a>'</script><template><a href=/b></template>", []),
        ("<p-x><template shadowrootmode=open><a href=/a>x</a></template></p-x>", ["/a"]),
    ],
)
def test_links(body, expected):
    assert links(page(body)) == expected


def test_a_link_to_itself_is_the_same_page():
    assert READER.read(page(anchors("/", "#top"), "/")) == [READER.link(f"{SITE}/")]


def test_follow_selectors_and_nofollow():
    shown = page("<nav><a href=/a>a</a></nav><a class=i href=/b>b</a><a href=/c rel='x NoFollow'>")
    assert links(shown, ["nav", "a.i"]) == ["/a", "/b"]
    assert links(shown, ["a.i::attr(href)", "nav:contains('a')"]) == ["/a", "/b"]
    assert READER.nofollow(shown) == {READER.link(f"{SITE}/c").id}


@given(
    st.lists(st.sampled_from([*"/\\?#.: \ta!", "..", "https:", "//"]), min_size=1).map("".join),
    st.sampled_from(["/", "/a/b?c", "/a/c?d", "/b/#/route"]),
)
def test_the_cache_of_hrefs_changes_no_link(href, path):
    url = resolve(SITE + path, href)
    assert [link.url for link in READER.read(page(anchors(href), path))] == ([url] if url else [])


@pytest.mark.parametrize("label", ["windows-1252", "iso-8859-1"])
def test_a_query_is_in_the_pages_encoding(label):
    body = f"<meta charset={label}>" + anchors("/café?q=é", "/s?q=&#9731;", "/e?€")
    assert links(page(body.encode("cp1252"))) == [
        "/caf%C3%A9?q=%E9",
        "/s?q=%26%239731%3B",
        "/e?%80",
    ]


def test_character_sets():
    body = "<meta charset=gbk><title>灯具</title>"
    assert page(body.encode("gbk")).title == "灯具"
    assert page(body.encode("utf-16")).title == "灯具"
    assert page(body, headers={"content-type": "text/html; charset=UTF-8"}).title == "灯具"
    assert Page(SITE, 200, {"content-type": "text/html"}, body.encode(), True).title == "灯具"
    assert page("<title>café</title>").title == "café"
    assert page(b"<meta charset=utf-8><title>a\xff</title>").title == "a\ufffd"


@pytest.mark.parametrize(
    ("content", "redirect", "linked"),
    [
        ("60", None, []),
        ("0; url=/d/", None, []),
        ("0;URL='/new'", f"{SITE}/new", []),
        ("1, new", f"{SITE}/d/new", []),
        ("600; url=/later", None, ["/later"]),
        ("0; url=javascript:go()", None, []),
        ("soon", None, []),
    ],
)
def test_only_a_prompt_refresh_to_another_url_is_a_redirect(content, redirect, linked):
    shown = page(f'<meta http-equiv=Refresh content="{content}"><a href=/a>')
    assert (shown.refresh, links(shown)) == (redirect, ["/a", *linked])
    assert page("", headers={"refresh": content}).refresh == redirect


def test_a_refresh_for_readers_without_scripts_is_none():
    assert (
        page("<noscript><img><meta http-equiv=refresh content='0;/x'></noscript>").refresh is None
    )


@pytest.mark.parametrize(
    ("body", "header", "rules"),
    [
        ("<meta name=ROBOTS content=NONE>", "", {"noindex", "nofollow"}),
        ("<meta name=bot content=noindex><meta name=other content=nofollow>", "", {"noindex"}),
        ("<meta name content>", "max-image-preview: none", set()),
        ("", "other: noindex, bot: nofollow", {"nofollow"}),
    ],
)
def test_directives(body, header, rules):
    assert page(body, headers={"x-robots-tag": header}).directives("bot") == rules


@pytest.mark.parametrize(
    ("header", "body", "kind"),
    [
        ("Text/HTML; charset=utf-8", "", "text/html"),
        ("text/plain", "<html>", "text/plain"),
        ("", "\ufeff <!DOCTYPE html>", "text/html"),
        ("", '{"a": 1}', "application/json"),
        ("application/octet-stream", "%PDF-1.7", "application/pdf"),
    ],
)
def test_media_types(header, body, kind):
    assert page(body, headers={"content-type": header}).content_type == kind
