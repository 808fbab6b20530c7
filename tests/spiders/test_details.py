"""Records that wait for detail pages and files."""

import csv
import gzip
import hashlib
import json
import sqlite3
import threading
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
import yaml

from crawler_project import UsageError, scrape
from crawler_project.job.readers.merge import read_options
from tests.crawling import Shell, lines_of, path_of, wait_for
from tests.exporters.test_warc import by_path, records_in
from tests.session.members import PASSWORD, MembersSite, login
from tests.sites import Reply, Site, html, redirect

JOB = {
    "each": "li",
    "extract": {"name": "h2", "price": ".price"},
    "detail": {
        "follow": "h2",
        "extract": {
            "code": ".code",
            "photos": {"selector": "img", "multiple": True, "download": True},
        },
    },
    "paginate": "a.next",
    "router": {"audit": "off"},
}


def listing(rows, following=None):
    items = (
        f'<li><h2><a href="{href}">{name}</a></h2><p class=price>{len(name)}</p></li>'
        for name, href in rows.items()
    )
    return html(
        "Lamps", "".join(items) + f'<a class=next href="{following}">more</a>' * bool(following)
    )


def product(code, *photos):
    return html(code, f"<p class=code>{code}</p>" + "".join(f'<img src="{p}">' for p in photos))


def picture(content, **headers):
    return Reply(content, type="image/jpeg", headers=headers)


def shop(pages=2, rows=3, photos_at=""):
    routes = {}
    for page in range(pages):
        names = [f"{page}-{row}" for row in range(rows)]
        following = f"/{page + 1}" if page + 1 < pages else None
        routes[f"/{page}"] = listing({name: f"/p/{name}" for name in names}, following)
        for name in names:
            routes[f"/p/{name}"] = product(f"c{name}", f"{photos_at}/i/{name}.jpg")
            routes[f"/i/{name}.jpg"] = picture(name.encode() * 100)
    return routes


def job_file(shell, **more):
    (shell.folder / "job.yaml").write_text(yaml.safe_dump(JOB | more, sort_keys=False))
    return "job.yaml"


def by_name(records):
    found = {record["extracted"]["name"]: record for record in records}
    assert len(found) == len(records)
    return found


def codes(records):
    return {name: record["extracted"]["code"] for name, record in by_name(records).items()}


def problems(record):
    found = record["metadata"].get("problems", ())
    return [(one["field"], one["reason"].partition(":")[0]) for one in found]


def assert_whole(records, folder, names):
    """Each row is there once with its code and its photo, and the folder has nothing else."""
    assert codes(records) == {name: f"c{name}" for name in names}
    saved = {one["files"][0]["path"]: name.encode() * 100 for name, one in by_name(records).items()}
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == saved


def cut_short(hit):
    hit.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\nhalf")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """One crawl of a shop where much goes wrong. Gives the run, the shop and its other host."""
    other = Site({"/far.jpg": picture(b"far"), "/robots.txt": "User-agent: *\nDisallow: /no"})
    files = ["/a/Same.jpg", "/a/same.jpg", "/zipped.txt", "/large.jpg", "/moved.jpg", "/get?id=1"]
    files += [other.url("/far.jpg"), "/a/same.jpg#again", "/terms", "/mistyped.pdf", "/page.bin"]
    broken = ["/gone.jpg", "/huge.jpg", "/bomb.txt", "/half.jpg", "/wall.jpg", "/damaged.txt"]
    broken += ["/get?id=2"]
    broken += [other.url("/no.jpg"), "data:image/gif;base64,R0lG"]
    rows = {"one": "/p/1", "twin": "/p/1#top", "moved": "/p/old", "gone": "/p/gone"}
    rows |= {"secret": "/private/p", "far": other.url("/p"), "none": "javascript:void(0)"}
    rows |= {"files": "/p/files", "broken": "/p/broken", "seed": "/p/seed"}
    rows |= {"acts": "/p/1?action=delete"}
    gzipped = {"Content-Encoding": "gzip"}
    site = Site(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": listing(rows, "/2"),
            "/2": listing({"late": "/p/1"}),
            "/p/1": product("c1", "/a/same.jpg") + "<li><h2>related</h2></li>",
            "/p/old": redirect("/p/new"),
            "/p/new": product("c2"),
            "/p/seed": product("c3"),
            "/p/files": product("c4", *files),
            "/p/broken": product("c5", *broken),
            "/a/Same.jpg": picture(b"upper"),
            "/a/same.jpg": picture(b"lower"),
            "/zipped.txt": Reply(gzip.compress(b"plain"), headers=gzipped),
            "/large.jpg": picture(b"x" * 1_500_000),
            "/moved.jpg": redirect(other.url("/far.jpg")),
            "/get?id=1": picture(b"got", **{"Content-Disposition": 'inline; filename="../x.png"'}),
            "/huge.jpg": picture(b"x" * 2_100_000),
            "/bomb.txt": Reply(gzip.compress(b"x" * 9_000_000), headers=gzipped),
            "/half.jpg": cut_short,
            "/wall.jpg": html("Sign in"),
            "/get?id=2": redirect("/enter"),
            "/enter": html("Sign in", "<input type=password>"),
            "/terms": Reply(gzip.compress(b"<html>terms"), headers=gzipped),
            "/mistyped.pdf": Reply(b"%PDF-1"),
            "/page.bin": Reply("<html>", headers={"Content-Disposition": "inline; filename=a.htm"}),
            "/damaged.txt": Reply(b"not gzip at all", headers=gzipped),
        }
    )
    shell = Shell(tmp_path_factory.mktemp("details"))
    config = job_file(
        shell,
        seeds=[site.url("/"), site.url("/p/seed")],
        depth=0,
        files="saved",
        limits={"body_size": "2MB"},
        http={"attempts": 1, "headers": {"X-Key": "k"}},
        output=["out.csv", "out.parquet", "out.sqlite"],
    )
    with closing(shell), closing(site), closing(other):
        yield shell.crawl("site", config=config), site, other


def test_a_row_and_its_detail_page_give_one_record(awkward):
    run, site, _ = awkward
    found = by_name(run.records)
    assert found["one"]["extracted"] == {
        "name": "one",
        "price": "3",
        "code": "c1",
        "photos": [site.url("/a/same.jpg")],
    }
    assert {name: code for name, code in codes(run.records).items() if code} == {
        **dict.fromkeys(["one", "twin", "late"], "c1"),
        **{"moved": "c2", "seed": "c3", "files": "c4", "broken": "c5"},
    }
    assert "related" not in found
    assert found["moved"]["metadata"]["detail"] == {
        "url": site.url("/p/old"),
        "final_url": site.url("/p/new"),
        "tier": "http",
        "status_code": 200,
    }
    assert [path for path, count in Counter(site.paths).items() if count > 1] == ["/p/seed"]
    assert "filled: name 100%, price 100%, code 58%" in run.stderr


def test_a_row_whose_detail_page_fails_is_kept_with_a_problem(awkward):
    run, site, _ = awkward
    found = by_name(run.records)
    wanted = {"gone": "http_status", "secret": "robots", "far": "out_of_scope", "acts": "action"}
    for name, reason in (wanted | {"none": "detail.follow gives no http or https URL"}).items():
        assert problems(found[name]) == [("detail", reason)]
        assert (found[name]["extracted"]["photos"], found[name]["files"]) == ([], [])
    assert "/private/p" not in site.paths


def test_files_are_saved_once_and_whole(awkward):
    run, _, other = awkward
    files, folder = by_name(run.records)["files"]["files"], run.folder / "saved"
    contents = [(folder / file["path"]).read_bytes() for file in files]
    assert contents == [
        *(b"upper", b"lower", b"plain", b"x" * 1_500_000, b"far", b"got", b"far"),
        *(b"<html>terms", b"%PDF-1", b"<html>"),
    ]
    for file, content in zip(files, contents, strict=True):
        assert list(file) == ["field", "url", "path", "bytes", "sha256"]
        assert (file["bytes"], file["sha256"]) == (
            len(content),
            hashlib.sha256(content).hexdigest(),
        )
    assert {path.name for path in folder.iterdir()} == {file["path"] for file in files}
    assert not any("X-Key" in hit.headers for hit in other.hits)


def test_a_file_that_fails_is_a_problem_of_its_record(awkward):
    broken = by_name(awkward[0].records)["broken"]
    assert broken["files"] == []
    assert [reason for field, reason in problems(broken) if field == "photos"] == [
        *("invalid_url", "http_status", "too_large", "too_large", "connection"),
        *("not_a_file", "bad_encoding", "not_a_file", "robots"),
    ]


def test_tables_have_the_files(awkward):
    run = awkward[0]
    wanted = {name: record["files"] for name, record in by_name(run.records).items()}
    rows = pq.read_table(run.folder / "out.parquet").to_pylist()
    assert {row["name"]: row["files"] for row in rows} == wanted
    with (run.folder / "out.csv").open(encoding="utf-8-sig") as file:
        assert {row["name"]: json.loads(row["files"]) for row in csv.DictReader(file)} == wanted
    with closing(sqlite3.connect(run.folder / "out.sqlite")) as db:
        [(table,)] = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' LIMIT 1")
        rows = db.execute(f"SELECT name, files FROM {table}").fetchall()
    assert {name: json.loads(files) for name, files in rows} == wanted


def test_cleaning_and_pipelines_see_each_joined_record_once(shell, serve):
    routes = shop() | {"/p/0-1": product("c0-0"), "/p/1-1": Reply(status=404)}
    (shell.folder / "spy.py").write_text(
        "class Spy:\n"
        "    def process_item(self, item):\n"
        "        with open('seen', 'a') as file:\n"
        "            print(item['extracted']['code'], file=file)\n"
        "        return item\n"
    )
    config = job_file(shell, clean=[{"required": "code"}, {"unique": "code"}])
    pipelines = 'ITEM_PIPELINES={"spy.Spy": 300}'
    run = shell.crawl("batch", "-s", pipelines, config=config, url=serve(routes).url("/0"))
    assert codes(run.records) == {name: f"c{name}" for name in ("0-0", "0-2", "1-0", "1-2")}
    seen = (shell.folder / "seen").read_text().split()
    assert sorted(seen) == ["c0-0", "c0-0", "c0-2", "c1-0", "c1-2"]


def test_max_pages_counts_listings_and_completes_their_rows(shell, serve):
    site = serve(shop(pages=3))
    arguments = {"config": job_file(shell), "url": site.url("/0")}
    run = shell.crawl("site", max_pages=1, **arguments)
    assert_whole(run.records, shell.folder / "job/files", ["0-0", "0-1", "0-2"])
    assert "/1" not in site.paths
    assert len(shell.crawl("site", max_pages=3, **arguments).records) == 9
    assert max(Counter(site.paths).values()) == 1


def test_a_killed_job_streams_no_half_record_and_leaves_no_partial_file(shell, serve):
    routes, killed = shop(), threading.Event()

    def stalled(hit):
        hit.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 300\r\n\r\n1-1")
        killed.wait(60)

    site, folder = serve(routes | {"/i/1-1.jpg": stalled}), shell.folder / "job/files"
    arguments = {"config": job_file(shell), "url": site.url("/0")}
    process = shell.start_crawl("site", **arguments)
    out = shell.folder / "out.jsonl"
    wait_for(
        lambda: out.exists() and out.read_text().count("\n") == 3 and "/i/1-1.jpg" in site.paths
    )
    wait_for(lambda: list(folder.glob(".partial-*-*")))
    process.kill()
    process.wait()
    killed.set()
    assert list(codes(lines_of(out)).values()) == ["c0-0", "c0-1", "c0-2"]
    site.routes = routes
    names = [f"{page}-{row}" for page in range(2) for row in range(3)]
    assert_whole(shell.crawl("site", **arguments).records, folder, names)


def test_retry_refresh_and_extract_make_the_records_again(shell, serve):
    routes = shop(pages=1)
    routes["/0"] = lambda hit, page=routes["/0"]: (
        Reply(status=304) if "If-None-Match" in hit.headers else Reply(page, headers={"ETag": "1"})
    )
    site = serve(routes | {"/p/0-1": Reply(status=404)})
    run = shell.crawl("site", config=job_file(shell), url=site.url("/0"))
    assert codes(run.records)["0-1"] is None

    site.routes, site.hits = routes, []
    shell.tiercrawl("resume", "job", "--retry-failed")
    assert_whole(run.records, shell.folder / "job/files", ["0-0", "0-1", "0-2"])
    assert site.paths == ["/p/0-1", "/i/0-1.jpg"]

    routes["/p/0-2"] = product("new", "/i/0-2.jpg") + '<a class=manual href="/m.txt">manual</a>'
    routes["/m.txt"] = Reply("read me", type="text/plain")
    shell.tiercrawl("refresh", "job", "--all")
    changes = shell.tiercrawl("export", "job", "--changes").stdout.splitlines()
    assert [(one["field"], one["old"], one["new"]) for one in map(json.loads, changes)] == [
        ("code", "c0-2", "new")
    ]

    site.hits, fields = [], {"code": "h1"}
    detail = {"follow": "h2 a", "extract": fields}
    shell.tiercrawl("extract", "job", "--config", job_file(shell, detail=detail), "-o", "out.jsonl")
    assert codes(run.records) == {"0-0": "c0-0", "0-1": "c0-1", "0-2": "new"}
    fields["manual"] = {"selector": ".manual", "download": True}
    asked = shell.tiercrawl("extract", "job", "--config", job_file(shell, detail=detail))
    assert "tiercrawl resume job" in asked.stderr
    shell.tiercrawl("resume", "job")
    assert [path_of(file["url"]) for one in run.records for file in one["files"]] == ["/m.txt"]
    assert site.paths == ["/m.txt"]


def test_a_refresh_brings_back_a_file_that_was_deleted(shell, serve):
    def photo(hit):
        is_known = "If-None-Match" in hit.headers
        return Reply(status=304) if is_known else picture(hit.path[3:6].encode() * 100, ETag="1")

    site = serve(shop(pages=1, rows=2) | {"/i/0-0.jpg": photo, "/i/0-1.jpg": photo})
    run, folder = shell.crawl("site", config=job_file(shell), url=site.url("/0")), shell.folder
    (folder / "job/files" / by_name(run.records)["0-1"]["files"][0]["path"]).unlink()
    shell.tiercrawl("refresh", "job", "--all")
    assert_whole(run.records, folder / "job/files", ["0-0", "0-1"])
    conditional = [hit.path for hit in site.hits if "If-None-Match" in hit.headers]
    assert conditional == ["/i/0-0.jpg"]


@pytest.mark.parametrize("more", [{}, {"filters__record": "[/0, /1]"}, {"max_pages": 6}])
def test_detail_pages_that_links_reach_first_are_fetched_once(shell, serve, more):
    routes, names = shop(), [f"{page}-{row}" for page in range(2) for row in range(3)]
    for name, other in zip(names, reversed(names), strict=True):
        routes[f"/p/{name}"] += f'<li><h2><a href="/p/{other}">related</a></h2></li>'
    routes["/"] = html("Home", links=["/p/0-0", "/p/1-1", "/p/0-2", "/0"])
    routes["/0"] = Reply(routes["/0"], delay=0.3)
    routes["/p/0-2"] = Reply(routes["/p/0-2"], delay=0.6)
    site = serve(routes)
    run = shell.crawl("site", config=job_file(shell), url=site.url(), **more)
    assert_whole(run.records, shell.folder / "job/files", names)
    assert sorted(site.paths) == sorted(routes)
    shell.tiercrawl("extract", "job", "--config", "job.yaml", "-o", "out.jsonl")
    assert_whole(run.records, shell.folder / "job/files", names)
    shell.tiercrawl("refresh", "job", "--all")
    assert_whole(run.records, shell.folder / "job/files", names)


@pytest.mark.parametrize("check", [".account", None])
def test_a_session_that_ends_at_a_detail_page_or_a_file_is_renewed(shell, serve, check):
    members = MembersSite()
    site, pages = serve(members.routes), shop(pages=1)
    pages["/p/0-2"], pages["/get?id=2"] = product("c0-2", "/get?id=2"), pages.pop("/i/0-2.jpg")
    endings = {"/p/0-1", "/i/0-0.jpg", "/get?id=2"}

    def private(hit):
        if hit.path in endings:
            endings.remove(hit.path)
            members.session = None
        if f"sid={members.session}" not in hit.headers.get("Cookie", ""):
            return members.routes["/login"](replace(hit, method="GET"))
        page = pages[hit.path]
        return page + "<p class=account>Ann</p>" if isinstance(page, str) else page

    site.routes |= dict.fromkeys(pages, private)
    seeds = [{"url": site.url("/0"), "form": {"q": "lamp"}}]
    config = job_file(shell, seeds=seeds, depth=0, output=["pages.warc.gz"])
    arguments = login(site) | {"url": None, "session__check": check}
    run = shell.crawl("site", config=config, **arguments)
    assert_whole(run.records, shell.folder / "job/files", ["0-0", "0-1", "0-2"])
    archived = records_in(shell.folder / "pages.warc.gz")
    assert by_path(archived, "response").keys() == {"/0", "/p/0-0", "/p/0-1", "/p/0-2"}
    assert all(b"Ann" in one.body for one in archived if one.kind == "response")
    written = gzip.decompress((shell.folder / "pages.warc.gz").read_bytes())
    assert b"sid=" not in written
    written += b"".join(path.read_bytes() for path in shell.folder.glob("job/job.sqlite*"))
    assert PASSWORD[:4].encode() not in written


def test_a_json_listing_and_a_page_without_each_from_arguments(shell, serve):
    rows = json.dumps({"items": [{"name": "a", "link": "/p/a"}, {"name": "b", "link": "p/b"}]})
    routes = {"/": Reply(rows, type="application/json"), "/p/a": product("ca")}
    site = serve(routes | {"/p/b": product("cb")})
    arguments = {"extract__name": "$..name", "detail__extract__code": ".code", "audit": None}
    arguments |= {"url": site.url(), "router__audit": "off"}
    run = shell.crawl("batch", each="$.items", detail__follow="link", **arguments)
    assert codes(run.records) == {"a": "ca", "b": "cb"}
    run = shell.crawl("batch", "-s", "JOBDIR=whole", detail__follow="$.items[1].link", **arguments)
    assert codes(run.records) == {"a": "cb"}


def test_the_api_joins_and_saves_beside_a_job_that_is_not_kept(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TIERCRAWL_HOME", str(tmp_path / "home"))
    site = serve(shop(pages=1, rows=1))
    options = {name: JOB[name] for name in ("extract", "detail", "router")}
    assert_whole([scrape(site.url("/0"), rate="off", **options)], tmp_path / "files", ["0-0"])


def test_a_listing_goes_on_though_a_row_names_a_later_page_of_it(shell, serve):
    site = serve(shop(pages=4, rows=1) | {"/0": listing({"pager": "/2"}, "/1")})
    run = shell.crawl("site", config=job_file(shell), url=site.url("/0"))
    assert codes(run.records) == {"pager": None} | {f"{n}-0": f"c{n}-0" for n in (1, 2, 3)}


def test_a_partial_detail_page_flags_its_record(shell, serve):
    app = "<!doctype html><title>App</title><div id=root></div><script src=/app.js></script>"
    site = serve(shop(pages=1, rows=2) | {"/p/0-1": app})
    run = shell.crawl("batch", config=job_file(shell), url=site.url("/0"), tier="http")
    assert [one["metadata"].get("incomplete") for one in run.records] == [None, "spa_shell"]
    assert "incomplete: spa_shell 1" in run.stderr


def test_a_folder_that_cannot_be_written_stops_the_job_and_loses_nothing(shell, serve):
    (folder := shell.folder / "saved").touch()
    arguments = {"config": job_file(shell, files="saved"), "url": serve(shop(pages=1)).url("/0")}
    run = shell.crawl("batch", status=1, **arguments)
    assert "cannot save a file in" in run.stderr
    assert "waiting for detail pages or files: the records of 1 page" in run.stderr
    folder.unlink()
    assert_whole(shell.crawl("batch", **arguments).records, folder, ["0-0", "0-1", "0-2"])


@pytest.mark.parametrize(
    ("detail", "message"),
    [
        ({"follow": "a"}, "detail.extract: is missing"),
        ({"follow": "a", "extract": {"name": "h1"}}, '"name" is under extract too'),
        ({"follow": {"selector": "a", "multiple": True}, "extract": {"x": "b"}}, "gives one URL"),
        ({"follow": "a", "extract": {"x": {"description": "it"}}}, "leave out description"),
        (
            {"follow": "a", "extract": {"x": {"selector": "b", "table": True, "download": True}}},
            "download needs URLs",
        ),
    ],
)
def test_a_wrong_detail_is_explained(detail, message):
    with pytest.raises(UsageError, match=message):
        read_options({"extract.name": "h2", "detail": detail})
