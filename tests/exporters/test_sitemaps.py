import gzip

from lxml import etree

from crawler_project.exporters import sitemap_files as parts
from tests.exporters.stores import SITE, fill, locs, record, valid_sitemap, write
from tests.sites import Reply, html, redirect


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def test_only_indexable_pages_are_listed_and_under_their_canonical_url(serve, shell, tmp_path):
    routes = {
        "/q&a": html("Q"),
        "/p?x=1&y=2": html("P"),
        "/a|b": html("Bar"),
        "/tracked?utm_source=x": html("Tracked"),
        "/dated": Reply(html("D"), headers={"Last-Modified": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        "/en": html("En", head='<link rel="alternate" hreflang="de" href="/de?a&b">'),
        "/print": html("Print", head=canonical("/dated")),
        "/copy": html("Copy", head=canonical("/unlinked")),
        "/syndicated": html("S", head=canonical("https://elsewhere.example/")),
        "/to-gone": html("G", head=canonical("/gone")),
        "/to-hidden": html("H", head=canonical("/hidden")),
        "/to-old": html("O", head=canonical("/old")),
        "/hidden": html("Hidden", head='<meta name="robots" content="noindex">'),
        "/by-header": Reply(html("Header"), headers={"X-Robots-Tag": "noindex"}),
        "/other-status": Reply(html("203"), status=203),
        "/gone": Reply(status=404),
        "/old": redirect("/new"),
    }
    index = html("Home", links=[path.replace("&", "&amp;") for path in routes])
    site = serve(routes | {"/": index, "/new": html("New", head=canonical("/old"))})
    shell.crawl("site", "-O", "map.xml:sitemap", "-O", "map.rss", url=site.url(), tier="http")

    root = valid_sitemap(tmp_path / "map.xml")
    paths = ["/", "/a%7Cb", "/dated", "/en", "/new", "/p?x=1&y=2", "/q&a", "/tracked", "/unlinked"]
    assert locs(root) == list(map(site.url, paths))
    assert [one.text for one in root.iter("{*}lastmod")] == ["2015-10-21T07:28:00Z"]
    assert [dict(link.attrib) for link in root.iter("{*}link")] == [
        {"rel": "alternate", "hreflang": "de", "href": site.url("/de?a&b")}
    ]
    feed = etree.parse(tmp_path / "map.rss")
    assert feed.xpath("//item/link/text()") == locs(root)
    assert feed.xpath("//pubDate/text()") == ["Wed, 21 Oct 2015 07:28:00 GMT"]


def test_what_a_sitemap_said_is_kept_if_it_is_valid(tmp_path):
    said = [
        {"lastmod": "2020-01-02T03:04+02:00", "changefreq": "daily", "priority": 0.0},
        {"lastmod": "2020-01-02 03:04:05", "changefreq": "often"},
        {"lastmod": "yesterday"},
    ]
    pages = [record(f"/{n}", metadata={"sitemap": facts}) for n, facts in enumerate(said)]
    fill(tmp_path, *pages, [record("/each", n=1), record("/each", n=2)], record("/" + "x" * 2048))
    write(tmp_path, "map.xml:sitemap")
    assert [[one.text for one in url][1:] for url in valid_sitemap(tmp_path / "map.xml")] == [
        ["2020-01-02T01:04:00Z", "daily", "0.0"],
        ["2020-01-02"],
        [],
        [],
    ]


def test_too_many_urls_for_one_file_give_an_index_and_parts(tmp_path, monkeypatch):
    assert parts.MAX_URLS == 50_000
    monkeypatch.setattr(parts, "MAX_URLS", 2500)
    fill(tmp_path, *(record(f"/{n}") for n in range(6000)))
    write(tmp_path, "sitemap.xml:sitemap")
    names = [f"sitemap-{number}.xml" for number in (1, 2, 3)]
    index = valid_sitemap(tmp_path / "sitemap.xml", "siteindex.xsd")
    assert locs(index) == [f"{SITE}/{name}" for name in names]
    listed = [locs(valid_sitemap(tmp_path / name)) for name in names]
    assert list(map(len, listed)) == [2500, 2500, 1000]
    assert len({url for part in listed for url in part}) == 6000


def test_size_splits_too_and_parts_are_gzipped_like_their_index(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "MAX_BYTES", 1000)
    fill(tmp_path, *(record(f"/{n:0100}") for n in range(10)))
    write(tmp_path, "map.xml.gz:sitemap", "map.txt:sitemap-txt", base_url=f"{SITE}/maps")

    def unzipped(name):
        return gzip.decompress((tmp_path / name).read_bytes())

    urls = locs(etree.XML(unzipped("map.xml.gz")))
    assert urls == [f"{SITE}/maps/map-{number}.xml.gz" for number in (1, 2)]
    bodies = [unzipped(url.rpartition("/")[2]) for url in urls]
    assert max(map(len, bodies)) <= 1000
    assert sum(len(locs(etree.XML(body))) for body in bodies) == 10
    index = valid_sitemap(tmp_path / "map-txt-index.xml", "siteindex.xsd")
    assert locs(index) == [f"{SITE}/maps/map.txt", f"{SITE}/maps/map-2.txt"]
    assert sum(len(path.read_text().split()) for path in tmp_path.glob("map*.txt")) == 10
