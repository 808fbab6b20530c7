"""WARC outputs of real crawls, as warcio reads and checks them."""

import gzip
import secrets
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
from scrapy import FormRequest, Request
from scrapy.http import JsonRequest
from warcio.archiveiterator import ArchiveIterator

from crawler_project.exporters.warc_records import is_sign_in
from tests.crawling import Shell, path_of, wait_for
from tests.postgres import postgres
from tests.sites import Reply, Site, html, redirect

PACKED = gzip.compress(html("Packed").encode())
APP = "<!doctype html><div id=app></div><script>app.append('Made by ' + 'a script')</script>"


def records_in(path):
    command = [sys.executable, "-c", "from warcio.cli import main; main()", "check", "-v", path]
    report = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "digest pass" in report.stdout
    assert not report.stderr
    with path.open("rb") as file:
        return [
            SimpleNamespace(
                kind=record.rec_type,
                path=path_of(record.rec_headers["WARC-Target-URI"] or ""),
                warc=record.rec_headers,
                http=record.http_headers,
                body=record.raw_stream.read(),
            )
            for record in ArchiveIterator(file)
        ]


def by_path(records, kind):
    found = [record for record in records if record.kind == kind]
    assert len({record.path for record in found}) == len(found)
    return {record.path: record for record in found}


def chunked(hit):
    head = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nX-Name: é\r\nConnection: close\r\n"
    body = "Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
    hit.handler.wfile.write((head + body).encode())


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    echoes = {"Set-Cookie": "id=hush1", "X-Own": "hush2", "X-Auth-Token": "hush5"}
    links = ["/packed", "/chunked", "/old", "/moved", "/gone", "/was-gone", "/app"]
    routes = {
        "/": Reply(html("Home", links=links), headers=echoes),
        "/packed": Reply(PACKED, headers={"Content-Encoding": "gzip"}),
        "/chunked": chunked,
        "/old": redirect("/moved", 301),
        "/moved": redirect("/packed"),
        "/was-gone": redirect("/gone"),
        "/app": APP,
    }
    with closing(Site(routes)) as site, closing(Shell(tmp_path_factory.mktemp("warc"))) as shell:
        url = site.url().replace("//", "//ann:hush3@")
        headers = "{X-Own: hush2, Cookie: own=hush4}"
        run = shell.crawl("site", "-O", "a.warc.gz", url=url, http__headers=headers)
        assert "hush1" in site.hits[-1].headers["Cookie"]
        shell.tiercrawl("export", "job", "-o", "b.warc")
    run.archive = records_in(run.folder / "a.warc.gz")
    return run


def test_each_url_has_one_request_and_one_response(crawled):
    requests, responses = (by_path(crawled.archive, kind) for kind in ("request", "response"))
    assert {path: int(one.http.get_statuscode()) for path, one in responses.items()} == {
        **{"/": 200, "/packed": 200, "/chunked": 200, "/app": 200},
        **{"/old": 301, "/moved": 302, "/was-gone": 302, "/gone": 404},
    }
    assert crawled.archive[0].kind == "warcinfo"
    for path, response in responses.items():
        assert requests[path].warc["WARC-Concurrent-To"] == response.warc["WARC-Record-ID"]
        assert str(requests[path].http).startswith(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:")
        assert int(response.http["Content-Length"]) == len(response.body)


def test_bodies_are_as_they_were_fetched(crawled):
    responses = by_path(crawled.archive, "response")
    packed, joined = responses["/packed"], responses["/chunked"]
    assert (packed.body, packed.http["Content-Encoding"]) == (PACKED, "gzip")
    assert (joined.body, joined.http["Transfer-Encoding"]) == (b"abc", None)
    assert joined.http["X-Name"] == "é"


def test_a_rendered_page_is_a_conversion_of_its_response(crawled):
    [conversion] = by_path(crawled.archive, "conversion").values()
    response = by_path(crawled.archive, "response")["/app"]
    assert response.body == APP.encode()
    assert b"Made by a script" in conversion.body
    assert conversion.warc["WARC-Refers-To"] == response.warc["WARC-Record-ID"]


def test_no_secret_is_written_or_stored_for_it(crawled):
    plain = (crawled.folder / "b.warc").read_bytes()
    assert plain == gzip.decompress((crawled.folder / "a.warc.gz").read_bytes())
    stored = b"".join(data for (data,) in crawled.query("SELECT data FROM exchanges"))
    for text in (plain, gzip.decompress(stored)):
        assert b"User-Agent" in text
        assert not [word for word in (b"hush", b"Authorization", b"Cookie") if word in text]


@pytest.mark.parametrize("name", ["password", "user[passwd]", "pass", "client_secret", "newPwd"])
def test_a_request_with_a_password_field_is_a_sign_in(name):
    url = "https://shop.example/"
    multipart = f'Content-Disposition: form-data; name="{name}"\r\n\r\nx'
    assert is_sign_in(Request(url, method="POST", body=multipart))
    for kind, keyword in ((FormRequest, "formdata"), (JsonRequest, "data")):
        assert is_sign_in(kind(url, **{keyword: {name: "x"}}))
        assert not is_sign_in(kind(url, **{keyword: {"q": "lamps", "compass": "x"}}))


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    if request.param == "sqlite":
        yield {}
        return
    with postgres() as server:
        yield {"store": server.url, "job": f"warc_{secrets.token_hex(4)}", "limits__lease": 3}


def test_each_page_is_there_once_after_a_kill_and_a_refresh(serve, shell, tmp_path, store):
    released, versions = threading.Event(), {f"/p{n}": 1 for n in range(8)}

    def page(hit):
        if hit.path >= "/p4":
            released.wait(120)
        tag = f'"{versions[hit.path]}"'
        if hit.headers["If-None-Match"] == tag:
            return Reply(status=304)
        return Reply(html(f"{hit.path} version {versions[hit.path]}"), headers={"ETag": tag})

    site = serve({"/": html("Home", links=versions), "*": page})
    flags = ["-O", "out.jsonl", "-O", "a.warc.gz"]
    job = {"url": site.url(), "tier": "http", **store}
    first = shell.start_crawl("site", *flags, **job)
    wait_for(lambda: (tmp_path / "out.jsonl").exists() and (tmp_path / "out.jsonl").read_bytes())
    first.kill()
    shell.finish(first)
    released.set()
    shell.crawl("site", *flags, **job)
    before = by_path(records_in(tmp_path / "a.warc.gz"), "response")
    assert before.keys() == {"/", *versions}

    versions["/p1"] = 2
    shell.crawl("site", *flags, **job, if_finished="refresh")
    after = by_path(records_in(tmp_path / "a.warc.gz"), "response")
    assert after.keys() == before.keys()
    assert [path for path in versions if after[path] != before[path]] == ["/p1"]
    assert b"version 2" in after["/p1"].body


def test_a_job_that_kept_no_exchanges_says_so_and_can_fetch_them(serve, shell, tmp_path):
    def page(hit):
        status = 304 if hit.headers["If-None-Match"] else 200
        return Reply(html(hit.path, links=["/a"]) * (status == 200), status, {"ETag": '"1"'})

    run = shell.crawl("site", url=serve({"*": page}).url(), tier="http")
    assert not run.query("SELECT * FROM exchanges")
    assert "no exchanges" in shell.tiercrawl("export", "job", "-o", "a.warc.gz", status=1).stderr
    assert not (tmp_path / "a.warc.gz").exists()
    shell.tiercrawl("refresh", "job", "--all", "-o", "a.warc.gz")
    assert by_path(records_in(tmp_path / "a.warc.gz"), "response").keys() == {"/", "/a"}

    with closing(sqlite3.connect(tmp_path / "job/job.sqlite")) as db, db:
        db.execute("DELETE FROM exchanges WHERE page = 1")
    assert "1 of the pages" in shell.tiercrawl("export", "job", "-o", "b.warc").stderr
