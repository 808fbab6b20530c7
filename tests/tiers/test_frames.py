"""Frames, and the signs of a partial page, through real crawls."""

import json

import pytest
from parsel import Selector

from crawler_project.browsers.chromium.discovery import find_chromium
from tests.crawling import Shell
from tests.needs import need
from tests.sites import Reply, Site, html

INTRO = "<p>" + "An introduction that is long enough to make the page look complete. " * 4 + "</p>"
FETCHES = """<div id=root></div><script>fetch("words.txt").then((reply) => reply.text())
    .then((words) => root.append(words))</script>"""
WRITES = """<iframe></iframe><script>const inner = document.querySelector("iframe").contentDocument;
    inner.write("<p>Written by the parent</p>"); inner.close()</script>"""


def framing(*frames):
    return html("Outer", INTRO + "".join(f"<iframe {frame}></iframe>" for frame in frames))


def routes(other):
    replies = iter([Reply("Slow down", 429, {"Retry-After": "1"})])
    return {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", type="text/plain"),
        "/plain": framing("src=/docs/inner"),
        "/docs/inner": html("Inner", "<b class=price>12</b><iframe src=deep></iframe>", ["next"]),
        "/docs/deep": "<main>Deep<iframe src=/plain></iframe></main>",
        "/docs/next": html("Next"),
        "/set": "<frameset cols=20%,*><frame src=/docs/next><frame src=/docs/deep></frameset>",
        "/srcdoc": framing("srcdoc='<p>Inline words</p>'"),
        "/outside": framing(
            f"src={other.url()}",
            "src=/pixel width=1 height=1",
            "src=/pixel hidden",
            "id=ad_1 srcdoc=Tracking",
        ),
        "/pixel": html("Tracking"),
        "/scripted": framing("src=/docs/app"),
        "/docs/app": FETCHES,
        "/docs/words.txt": Reply("Fetched by the frame", type="text/plain", delay=0.3),
        "/written": html("Outer", INTRO + WRITES),
        "/forbidden": framing("src=/private"),
        "/private": html("Private"),
        "/guarded": framing("src=/private", "src=/once") + FETCHES.replace("words.", "docs/words."),
        "/once": html("Asked for once"),
        "/tabbed": framing() + "<div role=tabpanel hidden><iframe src=/docs/next></iframe></div>",
        "/busy": framing("src=/throttled"),
        "/throttled": lambda hit: next(replies, html("Served at last")),
        "/broken": framing("src=/gone"),
        "/grid": html("Grid", "<table aria-rowcount=500><tr><td>The only row</table>"),
    }


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    need(find_chromium(), "Chromium")
    other = Site({"/": html("Another site")})
    site, shell = Site(routes(other)), Shell(tmp_path_factory.mktemp("frames"))
    paths = [
        "/plain",
        "/set",
        "/srcdoc",
        "/outside",
        "/scripted",
        "/written",
        "/forbidden",
        "/broken",
        "/guarded",
        "/tabbed",
        "/busy",
        "/grid",
    ]
    run = shell.crawl(
        "site",
        *("-L", "INFO"),
        url=" ".join(map(site.url, paths)),
        content="text,markdown,links,html",
        extract=json.dumps({"price": ".price"}),
    )
    run.site, run.shell = site, shell
    yield run
    for one in (shell, site, other):
        one.close()


@pytest.mark.parametrize(
    ("path", "words", "tier"),
    [
        ("/plain", ["Outer", "Inner", "Deep"], "http"),
        ("/set", ["Next", "Deep"], "http"),
        ("/srcdoc", ["Inline words"], "http"),
        ("/tabbed", ["Next"], "http"),
        ("/busy", ["Served at last"], "http"),
        ("/scripted", ["Fetched by the frame"], "lightpanda"),
        ("/written", ["Written by the parent"], "lightpanda"),
    ],
)
def test_a_frames_content_is_part_of_its_page(crawl, path, words, tier):
    record = crawl.by_path[path]
    for kind in ("text", "markdown"):
        assert [record[kind].count(phrase) for phrase in words] == [1] * len(words)
    assert (record["tier"], record["metadata"].get("incomplete")) == (tier, None)


def test_fields_and_links_come_from_frames_which_are_still_crawled(crawl):
    record = crawl.by_path["/plain"]
    assert (record["title"], record["extracted"]) == ("Outer", {"price": "12"})
    assert crawl.site.url("/docs/next") in record["links"]
    assert {"/docs/inner", "/docs/deep"} <= crawl.by_path.keys()


def test_the_frame_elements_stay_selectable(crawl):
    def sources(path, tag):
        return Selector(crawl.by_path[path]["html"]).css(f"{tag}::attr(src)").getall()

    assert sources("/plain", "body > iframe") == ["/docs/inner"]
    assert sources("/set", "frameset > frame") == ["/docs/next", "/docs/deep"]
    assert crawl.site.url("/docs/deep") in crawl.by_path["/set"]["links"]


def test_hidden_frames_and_other_sites_stay_out(crawl):
    record = crawl.by_path["/outside"]
    assert "Tracking" not in record["text"]
    assert "Another site" not in record["text"]
    assert "incomplete" not in record["metadata"]


def test_what_is_missing_is_flagged_and_counted(crawl):
    flags = {path: one["metadata"].get("incomplete") for path, one in crawl.by_path.items()}
    expected = dict.fromkeys(["/forbidden", "/guarded", "/broken"], "frame")
    expected["/grid"] = "virtual_list"
    assert {path: flag for path, flag in flags.items() if flag} == expected
    assert "/private" not in crawl.site.paths
    assert "incomplete: frame 3, virtual_list 1" in crawl.stderr
    stats = json.loads(crawl.shell.tiercrawl("stats", "job", "--json").stdout)
    assert stats["incomplete"] == {"frame": 3, "virtual_list": 1}


def test_a_throttled_frame_waits_as_long_as_it_is_asked_to(crawl):
    first, second, *_ = (hit.at for hit in crawl.site.hits if hit.path == "/throttled")
    assert second - first >= 1


def test_a_browser_is_handed_the_frames_that_were_fetched(crawl):
    record = crawl.by_path["/guarded"]
    assert (record["tier"], record["text"].count("Asked for once")) == ("lightpanda", 1)
    assert crawl.site.paths.count("/once") == 2  # As a frame, and as a page of its own.


def test_chromium_keeps_to_robots_txt_and_reads_a_frame_in_a_closed_panel(shell, serve):
    need(find_chromium(), "Chromium")
    closed = "<div role=tabpanel hidden><iframe src=/docs/next></iframe></div>"
    site = serve(routes(serve({})) | {"/": framing("src=/private") + closed})
    [record] = shell.crawl("batch", url=site.url(), tier="chromium", content="text").records
    assert ("Next" in record["text"], record["metadata"]["incomplete"]) == (True, "frame")
    assert "/private" not in site.paths


def test_a_frame_that_stays_down_is_retried_and_then_flagged(shell, serve):
    site = serve({"/down": Reply("Bad gateway", 502), "/": framing("src=/down")})
    [record] = shell.crawl("batch", url=site.url(), http__attempts=2).records
    assert (record["metadata"]["incomplete"], site.paths.count("/down")) == ("frame", 2)


def test_forced_http_flags_a_framed_page(shell, serve):
    site = serve({"/": framing("src=/inner")})
    [record] = shell.crawl("batch", url=site.url(), tier="http").records
    assert (record["metadata"]["incomplete"], site.paths) == ("frame", ["/"])
