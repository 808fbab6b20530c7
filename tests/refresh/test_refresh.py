import itertools
import json
import secrets
import signal
import zlib

from crawler_project import open_job
from tests.crawling import lines_of, path_of, wait_for
from tests.shop import shop
from tests.sites import Reply, html, redirect


def tagged(pages):
    """A site that answers conditional requests."""

    def reply(hit):
        page = pages.get(hit.path, Reply(status=404))
        page = page(hit) if callable(page) else page
        if not isinstance(page, str):
            return page
        etag = f'"{zlib.crc32(page.encode())}"'
        if hit.headers["If-None-Match"] == etag:
            return Reply(status=304)
        return Reply(page, headers={"ETag": etag})

    return {"*": reply}


def priced(title, price, links=()):
    return html(title, f"<b class=price>{price}</b>", links)


def test_a_refresh_tells_what_was_added_changed_and_removed(shell, serve):
    app = """<title>App</title><div id=root></div><script>fetch("/api").then((r) => r.text())
        .then((text) => root.innerHTML =
            `<p>Today the lamp costs <b class=price>${text}</b>`)</script>"""
    paths = ["/same", "/cheaper", "/gone", "/down", "/token", "/app", "/old"]
    pages = {path: priced(path, 10) for path in paths} | {
        "/": priced("Home", 0, paths),
        "/token": lambda hit: (
            priced("/token", 10) + f"<input type=hidden value={secrets.token_hex()}>"
        ),
        "/app": app,
        "/api": Reply("10", type="text/plain"),
        "/old": redirect("/moved"),
        "/moved": priced("Moved", 10),
    }
    site = serve(tagged(pages))
    shell.crawl("site", url=site.url(), extract__price=".price", http__attempts=1)
    site.hits.clear()
    assert not shell.tiercrawl("refresh", "job", "--fail-on", "changed").stdout
    assert not site.hits

    del pages["/gone"]
    pages |= {"/cheaper": priced("/cheaper", 7, ["/new"]), "/new": priced("New", 3)}
    pages |= {"/down": Reply(status=500), "/api": Reply("12", type="text/plain")}
    run = shell.tiercrawl("refresh", "job", "--all")

    assert {path: record["extracted"]["price"] for path, record in run.by_path.items()} == {
        **dict.fromkeys(["/same", "/down", "/token", "/old"], "10"),
        **{"/": "0", "/cheaper": "7", "/app": "12", "/new": "3"},
    }
    assert run.changes == {"added": 1, "changed": 2, "removed": 1, "unchanged": 4, "unchecked": 1}
    conditional = {hit.path for hit in site.hits if hit.headers["If-None-Match"]}
    assert conditional >= {"/", "/same", "/moved"}
    assert not conditional & {"/app", "/old"}

    shell.tiercrawl("export", "job", "--changes", "-o", "changes.jsonl", "-o", "changes.csv")
    rows = [row | {"url": path_of(row["url"])} for row in lines_of(shell.folder / "changes.jsonl")]
    assert sorted(tuple(row.values()) for row in rows) == [
        ("/app", "changed", "price", "10", "12"),
        ("/cheaper", "changed", "price", "10", "7"),
        ("/gone", "removed", None, None, None),
        ("/new", "added", None, None, None),
    ]
    assert "url,change,field,old,new" in (shell.folder / "changes.csv").read_text()
    shell.tiercrawl("resume", "job", "--fail-on", "changed", status=0)
    shell.tiercrawl("extract", "job", "--selector", "name=h1")
    entries = shell.tiercrawl("export", "job", "-o", "-:sitemap").stdout.splitlines()
    assert sum("<lastmod>" in entry for entry in entries) == 3


def test_a_duplicate_takes_over_when_its_original_goes_or_changes(shell, serve):
    pages = {"/": html("Home", links=["/a", "/b", "/old", "/c"]), "/old": redirect("/target")}
    pages |= {"/a": html("Twin"), "/b": html("Twin"), "/target": html("Target")}
    pages["/c"] = html("C", links=["/target"])
    site = serve(tagged(pages))
    arguments = {"url": site.url(), "concurrency": 1, "if_finished": "refresh"}
    assert shell.crawl("site", **arguments).by_path.keys() == {"/", "/a", "/old", "/c"}
    del pages["/old"]
    pages["/a"] = html("Single")
    titles = {path: one["title"] for path, one in shell.crawl("site", **arguments).by_path.items()}
    assert titles == {"/": "Home", "/a": "Single", "/b": "Twin", "/target": "Target", "/c": "C"}


def test_sitemaps_bring_new_pages_and_make_changed_ones_due(shell, serve):
    def sitemap(**dates):
        urls = (
            f"<url><loc>{site.url('/' + n)}</loc><lastmod>{d}</lastmod></url>"
            for n, d in dates.items()
        )
        return Reply(f"<urlset>{''.join(urls)}</urlset>", type="application/xml")

    visits = itertools.count()
    site = serve({"*": lambda hit: html(f"{hit.path} {next(visits)}")})
    site.routes["/sitemap.xml"] = sitemap(a="2024-01-01", b="2024-01-01")
    shell.crawl("sitemap", url=site.url("/sitemap.xml"), http__attempts=1)
    site.routes["/sitemap.xml"] = Reply(status=500)
    assert len(shell.tiercrawl("refresh", "job").records) == 2
    site.hits.clear()
    site.routes["/sitemap.xml"] = sitemap(a="2024-01-01", b="2025-01-01", c="2025-01-01")
    assert shell.tiercrawl("refresh", "job").changes == {"added": 1, "changed": 1}
    assert sorted(site.paths) == ["/b", "/c", "/sitemap.xml"]


def test_under_max_pages_the_best_linked_pages_go_first(shell, serve):
    leaves = [f"/{number}" for number in range(20)]
    site = serve(
        {"/": html("Home", links=leaves), "*": lambda hit: html(hit.path, links=["/", "/19"])}
    )
    shell.crawl("site", url=site.url())
    site.hits.clear()
    assert len(shell.tiercrawl("refresh", "job", "--all", "--max-pages", "2").records) == 21
    assert sorted(site.paths) == ["/", "/19"]
    shell.tiercrawl("refresh", "job", "--all")
    assert len(site.paths) == 2 + 21


def test_a_refresh_survives_a_kill(shell, serve):
    first = shop(300)["*"]
    site = serve({"*": first})
    shell.crawl("site", url=site.url(), extract__price=".price")
    site.routes["*"] = lambda hit: Reply(first(hit).body.replace("euros", "pounds"), delay=0.02)
    refresh = ("refresh", "job", "--all", "--fail-on", "broken,changed")
    process = shell.start("crawler_project.cli", *refresh)
    wait_for(lambda: len(site.paths) > 450)
    process.kill()
    shell.finish(process)
    run = shell.tiercrawl("refresh", "job", "--all", status=3)
    assert run.changes == {"changed": 300}
    assert run.stdout.count("pounds") >= 100
    assert run.stdout.endswith("Pages: 300 changed.\n")
    urls = [change["url"] for change in open_job(shell.folder / "job").changes()]
    assert len(urls) == len(set(urls)) == 300
    assert [("pounds" in record["extracted"]["price"]) for record in run.records] == [True] * 300
    assert len(site.paths) < 700


def test_watch_revisits_a_page_whenever_it_is_due(shell, serve):
    site = serve({"/": lambda hit: html(f"Visit {len(site.paths)}")})
    shell.crawl("site", url=site.url(), refresh__interval=2)
    process = shell.start("crawler_project.cli", "refresh", "job", "--watch")
    wait_for(lambda: len(site.paths) == 3)
    process.terminate()
    run = shell.finish(process)
    assert run.status == 128 + signal.SIGTERM
    assert run.records[0]["title"] in ("Visit 2", "Visit 3")


def test_a_record_that_moves_between_pages_or_cursors_comes_once(shell, serve):
    def listing(items, after=None):
        rows = "".join(f"<li>{item}</li>" for item in items)
        return html("List", rows + (f'<a rel="next" href="{after}">Next</a>' if after else ""))

    pages = {"/": listing("abc", "/?after=c"), "/?after=c": listing("cde")}
    arguments = {"url": serve(tagged(pages)).url(), "paginate": "auto", "each": "li"}
    arguments |= {"extract__name": "{xpath: .}", "clean": "[{unique: [name]}]"}

    def names():
        run = shell.crawl("batch", **arguments, if_finished="refresh")
        return "".join(sorted(record["extracted"]["name"] for record in run.records))

    assert names() == "abcde"
    pages["/"] = listing("ab", "/?after=c")
    assert names() == "abcde"
    pages |= {"/": listing("za", "/?after=a"), "/?after=a": listing("bcd")}
    assert names() == "abcdz"


def test_the_link_check_follows_the_site_through_refreshes(shell, serve):
    other = serve({}, host="localhost")
    pages = {
        "/": html("Home", "<img src=/b>", ["/out", "/a"]),
        "/out": redirect(other.url("/gone")),
    }
    pages |= {"/a": html("A", links=["/b"]), "/b": html("B", links=["/dead"])}
    site = serve(tagged(pages))
    arguments = {"url": site.url(), "check": "external,assets", "fail_on": "broken"}

    def failures(status):
        shell.crawl("site", **arguments, if_finished="refresh", http__attempts=1, status=status)
        lines = map(json.loads, shell.tiercrawl("failures", "job").stdout.splitlines())
        return {path_of(line["url"]): line["status_code"] for line in lines}

    assert failures(3) == {"/gone": 404, "/dead": 404}
    pages |= {"/out": html("Out"), "/b": html("B")}
    assert failures(0) == {}
    pages["/a"] = Reply(status=500)
    assert failures(3) == {"/a": 500}
