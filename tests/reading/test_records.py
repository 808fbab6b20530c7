"""A job gives the same, whichever process reads its pages."""

import json

import pytest

from crawler_project.browsers.chromium.discovery import find_chromium
from crawler_project.store.sql.facts import unpack_facts
from tests.crawling import Shell
from tests.needs import need
from tests.sites import Reply, html, redirect

PROSE = "<p>A lamp gives light to read by, and this one has done so for many years.</p>" * 14


def listing(number):
    rows = "".join(
        f"<li class=row><h2><a href=/lamp/{number}{row}>Lamp {number}{row}</a></h2>"
        f"<span class=price>€ {row},50</span>"
        for row in range(3)
    )
    following = f"<a rel=next href=/list?page={number + 1}>Next</a>" if number < 3 else ""
    return html(f"List {number}", f"<ul>{rows}</ul>{following}")


def other(hit):
    if hit.path.startswith("/list"):
        return listing(int(hit.path.partition("=")[2]))
    if hit.path.startswith("/day/"):
        return html("Day", f"<p>Nothing on {hit.path}</p>", [f"/day/{int(hit.path[5:]) + 1}"])
    if not hit.path.startswith("/lamp/"):
        return Reply("gone", 404)
    mark = "<p class=sold-out>None left</p>" * hit.path.endswith("21")
    return html(hit.path, f"<article><b class=code>{hit.path[6:]}</b>{PROSE}{mark}</article>")


HEAD = (
    '<link rel=canonical href=/article><link rel=alternate hreflang=de href="/de">'
    "<link rel=stylesheet href=/style.css><meta name=description content='Of lamps'>"
    '<script type="application/ld+json">{"@type": "Article", "author": "Ann"}</script>'
)
PLAIN = {
    "/article": html("Article", f"<main><h2 id=a>Arc</h2>{PROSE}<img src=/a.png></main>", (), HEAD),
    "/latin": Reply(html("Café", PROSE).encode("cp1252"), type="text/html; charset=cp1252"),
    "/hidden": html("Hidden", PROSE, (), "<meta name=tiercrawl content=noindex>"),
    "/acts": html(
        "Acts",
        "<a href=/posts/7 data-method=delete>Remove</a><a href=/up data-method=post>Up</a>"
        "<a href=/paid rel=nofollow>Paid</a>",
    ),
    "/data": Reply('{"price": 3}', type="application/json"),
    "/moved": redirect("/lamp/moved"),
    "/deep": "<div>" * 12_000,
}
ODD = {
    "/shell": "<title>App</title><div id=root></div><script>start()</script>",
    "/scripted": html("Scripted", f"{PROSE}<div id=reviews></div><script>count()</script>"),
    "/refresh": '<meta http-equiv=refresh content="0; url=/lamp/moved">',
    "/wall": Reply(html("Wait"), headers={"cf-mitigated": "challenge"}),
}
JOBS = {
    "content": {
        "content": "text,markdown,article,html,links,structured",
        "check": "assets,anchors",
        "politeness.obey_nofollow": True,
        "politeness.obey_noindex": True,
        "crawl.follow": "body",
        "limits.barren_pages": 3,
    },
    "rows": {
        "each": "li.row",
        "extract": json.dumps({"name": "h2", "price": ".price", "none": "//nothing"}),
        "detail": json.dumps({"follow": "h2 a", "extract": {"code": ".code"}}),
        "clean": json.dumps([{"price": "price"}]),
        "paginate": "auto",
        "limits.barren_pages": 3,
    },
}
_PIPELINE = 'ITEM_PIPELINES={"tests.reading.components.Pipeline": 5}'


def site_of(serve, pages):
    start = html("Start", PROSE, [*pages, "/list?page=1", "/day/1", "/article#nowhere"])
    return serve({"/": start, "*": other, **pages})


def crawl(folder, site, processes, job):
    folder.mkdir()
    options = {"url": site.url(), "processes": processes, "router.audit": "off", **job}
    run = Shell(folder).crawl("site", "-s", _PIPELINE, **options)
    notes = [line.split() for line in (folder / "notes").read_text().splitlines()]
    assert len({process for process, _ in notes}) == 1
    return run, [what for _, what in notes]


def results(run):
    """The records without their times, the facts and the outcomes."""
    records = run.records
    for record in records:
        del record["fetched_at"], record["duration_ms"]
    facts = (unpack_facts(data) for [data] in run.query("SELECT data FROM facts"))
    facts = [one._replace(response_ms=None) for one in facts]
    pages = run.query("SELECT url, state, reason, detail FROM pages ORDER BY url, state")
    return sorted(records, key=json.dumps), sorted(facts, key=repr), pages


@pytest.mark.parametrize("job", JOBS)
def test_readers_give_the_same_and_the_crawler_parses_nothing(serve, tmp_path, job):
    site = site_of(serve, PLAIN | {"/scripted": ODD["/scripted"]})
    alone, notes_alone = crawl(tmp_path / "alone", site, 1, JOBS[job])
    pooled, notes = crawl(tmp_path / "pooled", site, 2, JOBS[job])
    assert results(pooled) == results(alone)
    assert len(pooled.records) >= 9
    assert pooled.outcomes("failed")["/deep"] == "too_deep"
    assert "trap" in pooled.outcomes("skipped").values()
    assert notes_alone.count("parse") > 20
    assert (notes.count("open"), notes.count("parse")) == (1, 0)


def test_a_users_check_and_pages_that_are_not_whole(serve, tmp_path):
    site = site_of(serve, ODD | {"/article": PLAIN["/article"]})
    job = {"tier": "http", "content": "markdown", "limits.barren_pages": 3}
    job |= {"router.validity.checks": "tests.reading.components.sold_out"}
    alone, _ = crawl(tmp_path / "alone", site, 1, job)
    pooled, notes = crawl(tmp_path / "pooled", site, 2, job)
    assert results(pooled) == results(alone)
    assert pooled.outcomes("failed") == {"/lamp/21": "check", "/wall": "blocked"}
    assert pooled.by_path["/shell"]["metadata"]["incomplete"] == "spa_shell"
    assert "check" in notes


def test_a_page_that_only_chromium_can_fetch_is_read_as_rendered(serve, shell):
    def malformed(hit):
        body = html("Café", PROSE, ["/thé"], "<meta charset=cp1252>").encode("cp1252")
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nnot a header\r\n\r\n"
        hit.handler.connection.sendall(head + body)

    need(find_chromium(), "Chromium")
    site = serve({"/": malformed})
    [record] = shell.crawl("site", url=site.url(), content="links", processes=2).records
    assert (record["tier"], record["title"]) == ("chromium", "Café")
    assert record["links"] == [site.url("/th%C3%A9")]
