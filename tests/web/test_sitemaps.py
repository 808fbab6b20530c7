import gzip
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.sitemaps.reader import SitemapEntry, read_sitemap
from crawler_project.web.urls import resolve

SITE = "https://site.test"
URLS = [f"{SITE}/a?x=1&copy=2", f"{SITE}/caf%C3%A9"]
A = f"<url><loc>{SITE}/a?x=1&amp;copy=2</loc></url>"
B = f"<url><loc>{SITE}/café</loc></url>"
HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
OPEN = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
XML = f"{HEAD}{OPEN}{A}{B}</urlset>"


def read(body, max_bytes=10**7):
    body = body.encode() if isinstance(body, str) else body
    return read_sitemap(body, f"{SITE}/sitemap.xml.gz", max_bytes=max_bytes)


FORMS = {
    "plain, named .gz": XML,
    "gzip": gzip.compress(XML.encode()),
    "gzip twice": gzip.compress(gzip.compress(XML.encode())),
    "gzip with a signature": gzip.compress(XML.encode()) + b"<!-- cached -->",
    "bom": XML.encode("utf-8-sig"),
    "utf-16": XML.encode("utf-16"),
    "latin-1": XML.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "bare ampersand": XML.replace("&amp;", "&"),
    "numeric reference": XML.replace("é", "&#233;"),
    "cdata": XML.replace("<loc>", "<loc>\n <![CDATA[").replace("</loc>", "]]> </loc>"),
    "notice": "<br /><b>Notice</b>: Undefined index\n" + XML,
    "long notice": gzip.compress(("Notice\n" * 2000 + XML).encode()),
    "footer": XML + "<p>Served in 3 ms & cached",
    "comment": XML.replace(B, f"<!-- <url><loc>/old</loc></url> -->{B}"),
    "control character": XML.replace(B, "\x0b" + B),
    "relative": XML.replace(SITE, ""),
    "no scheme": XML.replace("https://site", "site"),
    "prefix": f"<urlset>{A}{B}</urlset>".replace("<", "<s:").replace("<s:/", "</s:"),
    "image": XML.replace("<url>", "<url><image:loc>/i.png</image:loc>"),
    "stray end tag": XML.replace(A, A + "</url>"),
    "lost </url>": XML.replace("</url>", ""),
    "lost </loc>": XML.replace("</loc>", ""),
    "two joined": XML.replace(B, "") + XML.replace(A, ""),
    "text": "\r\n".join(URLS),
    "gzipped text": gzip.compress("\n\n".join(URLS).encode()),
    "rss": f"<rss><channel><link>{SITE}</link><image><url>/logo</url></image>"
    + (A + B).replace("url>", "item>").replace("loc>", "link>")
    + "</channel></rss>",
    "atom": "<feed>"
    + "".join(f'<entry><link rel="edit" href="/e"/><link href="{u}"/></entry>' for u in URLS)
    + "</feed>",
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    assert [entry.url for entry in read(FORMS[form])] == URLS


def test_details_are_kept():
    details = (
        "<lastmod>2026-01-02</lastmod><changefreq>Daily</changefreq><priority>0,5</priority>"
        '<xhtml:link rel="alternate" hreflang="de" href="/de?a&amp;b"/>'
    )
    assert list(read(f"{OPEN}<url><loc>/a</loc>{details}</url></urlset>")) == [
        SitemapEntry(f"{SITE}/a", False, "2026-01-02", "daily", 0.5, {"de": f"{SITE}/de?a&b"})
    ]


def test_an_empty_sitemap_is_no_error():
    assert list(read("<urlset/>")) == list(read(f"{OPEN}</urlset>")) == []


def test_entities_are_not_expanded():
    body = '<!DOCTYPE urlset [<!ENTITY e "x">]><urlset><url><loc>/&e;</loc></url></urlset>'
    assert [entry.url for entry in read(body)] == [f"{SITE}/&e;"]


@pytest.mark.parametrize("body", ["", "Not found", f"<html><pre>{XML}</pre></html>", b"\x1f\x8bx"])
def test_what_is_no_sitemap(body):
    with pytest.raises(PageError) as caught:
        list(read(body))
    assert caught.value.reason == Reason.BAD_SITEMAP


@pytest.mark.parametrize("rest", [B[:30], f"<!-- {B}</urlset>", "</x>" * 99 + f"{B}</urlset>"])
def test_entries_are_never_lost_in_silence(rest):
    entries = read(OPEN + A + rest)
    assert next(entries).url == URLS[0]
    with pytest.raises(PageError, match="entries may be missing"):
        next(entries)


def test_reading_stops_at_the_limit():
    # The damaged end would be reported instead if the reader got that far.
    body = gzip.compress(OPEN.encode()) + gzip.compress(b" " * 2**20) * 900 + b"\x1f\x8bx"
    with pytest.raises(PageError) as caught:
        list(read(body, max_bytes=2**21))
    assert caught.value.reason == Reason.TOO_LARGE


@given(
    st.lists(st.text("ab/?=&;<>'\"é☃%", max_size=20)), st.integers(32_000, 66_000), st.booleans()
)
def test_what_is_written_reads_back(paths, padding, zipped):
    urls = [f"{SITE}/{path}" for path in paths]
    entries = "".join(f"<url><loc>{escape(url)}</loc></url>" for url in urls)
    body = f"{OPEN}{' ' * padding}{entries}</urlset>".encode()
    found = read(gzip.compress(body) if zipped else body)
    assert [entry.url for entry in found] == [resolve(SITE, url) for url in urls]


@given(st.sampled_from(list(FORMS.values())), st.integers(0, 250), st.binary(max_size=9))
def test_damage_gives_entries_or_a_reason(body, at, noise):
    body = body.encode() if isinstance(body, str) else body
    with suppress(PageError):
        assert all(e.url.startswith("http") for e in read(body[:at] + noise + body[at + 3 :]))
