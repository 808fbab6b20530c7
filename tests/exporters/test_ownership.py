"""What ``-o`` and ``-O`` do with a file that is already there."""

import codecs
import threading

import pytest

from tests.crawling import lines_of, wait_for
from tests.exporters.stores import csv_rows
from tests.sites import html


@pytest.fixture
def site(serve):
    return serve({"/": html("Home", links=["/a"]), "/a": html("A")})


def test_appending_keeps_what_was_there_and_adds_each_record_once(site, shell, tmp_path):
    old = b"\xef\xbb\xbftitle,note,url\r\nOld,mine,x"
    (tmp_path / "out.csv").write_bytes(old)
    (tmp_path / "out.jsonl").write_text('{"title": "Old"}')
    flags = ("-o", "out.csv", "-o", "out.jsonl", "-o", "new.csv", "-o", "new.parquet")
    flags += ("-s", "FEED_EXPORT_FIELDS=url,title")
    shell.crawl("site", *flags, url=site.url(), tier="http", max_pages=1)
    shell.crawl("site", *flags, url=site.url(), tier="http")
    assert (tmp_path / "out.csv").read_bytes().startswith(old)
    assert (tmp_path / "out.csv").read_bytes().count(codecs.BOM_UTF8) == 1
    new = [{"title": "Home", "url": site.url()}, {"title": "A", "url": site.url("/a")}]
    assert csv_rows(tmp_path / "out.csv")[1:] == [row | {"note": ""} for row in new]
    assert csv_rows(tmp_path / "new.csv") == new
    assert lines_of(tmp_path / "out.jsonl") == [{"title": "Old"}, *new]


def test_a_header_without_room_is_refused_and_costs_no_other_output(site, shell, tmp_path):
    (tmp_path / "out.csv").write_text("a,b\n1,2\n")
    (tmp_path / "out.jsonl").write_text('{"title": "Old"}')
    flags = ("-o", "out.csv", "-o", "out.jsonl", "-o", "out.json")
    run = shell.crawl("site", *flags, url=site.url(), tier="http", status=1)
    assert "out.csv: its header lacks url" in run.stderr
    assert (tmp_path / "out.csv").read_text() == "a,b\n1,2\n"
    assert [row["title"] for row in run.records] == ["Old", "Home", "A"]
    assert (tmp_path / "out.json").exists()


def test_a_format_that_cannot_be_appended_to_is_refused_at_once(site, shell, tmp_path):
    (tmp_path / "out.json").write_text("[]")
    run = shell.crawl("site", "-o", "out.json", url=site.url(), status=2)
    assert "use -O" in run.stderr
    assert (tmp_path / "out.json").read_text() == "[]"
    assert not site.hits


def test_a_change_between_runs_is_refused_unless_overwriting(site, shell, tmp_path):
    shell.crawl("site", "-o", "out.jsonl", url=site.url(), tier="http", max_pages=1)
    with (tmp_path / "out.jsonl").open("a") as file:
        file.write('{"title": "Mine"}\n')
    run = shell.crawl("site", "-o", "out.jsonl", url=site.url(), tier="http", status=1)
    assert "changed by something else" in run.stderr
    assert [row["title"] for row in run.records] == ["Home", "Mine"]
    run = shell.crawl("site", "-O", "out.jsonl", url=site.url(), tier="http")
    assert [row["title"] for row in run.records] == ["Home", "A"]


def test_a_change_during_the_crawl_is_kept_and_the_crawl_goes_on(site, shell, tmp_path):
    released = threading.Event()
    site.routes["/a"] = lambda hit: released.wait(60) and html("A")
    flags = ("-o", "out.jsonl", "-o", "out.csv", "-o", "ok.csv")
    process = shell.start_crawl("site", *flags, url=site.url(), tier="http")
    wait_for(lambda: (tmp_path / "out.jsonl").exists() and (tmp_path / "out.jsonl").read_bytes())
    for name in ("out.jsonl", "out.csv"):
        with (tmp_path / name).open("a") as file:
            file.write("mine\n")
    released.set()
    run = shell.finish(process)
    assert run.status == 1
    for name in ("out.jsonl", "out.csv"):
        assert f"{name} was changed" in run.stderr
        assert (tmp_path / name).read_text().endswith("mine\n")
    assert len(csv_rows(tmp_path / "ok.csv")) == 2
