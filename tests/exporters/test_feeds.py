"""What Scrapy's users expect of ``FEEDS``, and the job file's ``output``."""

import bz2
import gzip
import json
import os
import tomllib

import pytest

from tests.crawling import lines_of
from tests.exporters.stores import csv_rows, duck
from tests.needs import ROOT
from tests.sites import Reply, html


@pytest.fixture
def site(serve):
    return serve({"/": html("Home", links=["/a", "/b"]), "/a": html("A"), "/b": html("B")})


def crawl_with(shell, site, feeds, *flags, **arguments):
    flags += ("-s", f"FEEDS={json.dumps(feeds)}", "-s", "JOBDIR=job")
    arguments = {"url": site.url(), "tier": "http", "rate": "off"} | arguments
    words = [word for pair in arguments.items() for word in ("-a", "=".join(pair))]
    return shell.finish(shell.start("scrapy", "crawl", "site", *flags, *words))


def test_names_batches_and_postprocessing_are_the_same_after_a_resume(site, shell, tmp_path):
    plugin = "scrapy.extensions.postprocessing.Bz2Plugin"
    feeds = {
        "%(name)s/%(time)s.json": {"format": "json", "indent": 2},
        "batch-%(batch_id)02d.csv": {"format": "csv", "batch_item_count": 2, "encoding": "utf-8"},
        "timed/%(batch_time)s.jl": {"format": "jl", "batch_item_count": 1},
        "out.bz2": {"format": "jsonl", "postprocessing": [plugin], "fields": ["title"]},
        (tmp_path / "scrapyd items/1.jl").as_uri(): {"format": "jsonlines"},
    }
    for limit in ("1", "9"):
        run = crawl_with(shell, site, feeds, max_pages=limit)
        assert run.status == 0, run.stderr
    [timed] = tmp_path.glob("site/*.json")
    assert len(json.loads(timed.read_text())) == len(list(tmp_path.glob("timed/*"))) == 3
    assert [len(csv_rows(path)) for path in sorted(tmp_path.glob("batch-0?.csv"))] == [2, 1]
    assert (tmp_path / "batch-01.csv").read_bytes().startswith(b"url,")
    titles = bz2.decompress((tmp_path / "out.bz2").read_bytes()).decode().splitlines()
    assert sorted(titles) == [json.dumps({"title": title}) for title in ("A", "B", "Home")]
    assert len(lines_of(tmp_path / "scrapyd items/1.jl")) == 3

    feeds["batch-%(batch_id)02d.csv"]["batch_item_count"] = 3
    assert crawl_with(shell, site, feeds).status == 0
    assert [len(csv_rows(path)) for path in tmp_path.glob("batch-0?.csv")] == [3]


def test_s3_gets_each_feed_and_a_refusal_names_the_feed(site, serve, shell, tmp_path):
    store = serve({"*": Reply(headers={"ETag": '"1"'}), "/shut/out.csv": Reply(status=403)})
    store.RequestHandlerClass = type(
        "Handler", (store.RequestHandlerClass,), {"do_PUT": store.RequestHandlerClass.do_GET}
    )
    shell.env |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": store.origin}
    shell.env |= {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
    feeds = {uri: {} for uri in ("s3://me:secret@shut/out.csv", "s3://open/%(name)s.parquet")}
    run = crawl_with(shell, site, feeds)
    assert run.status == 1
    assert "cannot write s3://shut/out.csv" in run.stderr
    assert "secret" not in run.stderr
    assert "Traceback" not in run.stderr
    [upload] = [hit for hit in store.hits if hit.path == "/open/site.parquet"]
    (tmp_path / "got.parquet").write_bytes(upload.body)
    assert len(duck(f"FROM '{tmp_path / 'got.parquet'}'")) == 3

    shell.tiercrawl("export", "job", "-o", "s3://open/later.jsonl")
    assert store.hits[-1].body.count(b"\n") == 3


def test_standard_output_ends_quietly_when_nobody_reads_it(site, shell, tmp_path):
    job = {"url": site.url(), "tier": "http"}
    run = shell.crawl("site", "-o", "-:jsonl", **job)
    assert len([json.loads(line) for line in run.stdout.splitlines()]) == 3
    reader, writer = os.pipe()
    os.close(reader)
    flags = ("-o", "-:jsonl", "-o", "out.csv")
    run = shell.finish(shell.start_crawl("site", *flags, popen={"stdout": writer}, **job))
    os.close(writer)
    assert run.status == 0
    assert "pipe" not in run.stderr.lower()
    assert len(csv_rows(tmp_path / "out.csv")) == 3


def test_a_job_files_outputs_are_relative_to_it(site, shell, tmp_path):
    folder = tmp_path / "conf"
    folder.mkdir()
    (folder / "t.j2").write_text("{{ name }};")
    (folder / "job.yaml").write_text(
        """
        extract: {name: h1}
        output:
          - {path: out.txt, format: template, template: t.j2}
          - {path: names.z, format: csv, fields: [name], gzip: true, encoding: utf-8}
          - {path: map.rss, title: Lamps}
          - map.txt:sitemap-txt
          - "-:tree"
        """
    )
    run = shell.crawl("site", config="conf/job.yaml", url=site.url(), tier="http", concurrency=1)
    assert (folder / "out.txt").read_text() == "Home;A;B;"
    assert gzip.decompress((folder / "names.z").read_bytes()).split() == b"name Home A B".split()
    assert "<title>Lamps</title>" in (folder / "map.rss").read_text()
    assert (folder / "map.txt").read_text().split() == run.stdout.split()


def test_another_projects_items_are_exported_as_they_are(site, shell, tmp_path):
    (tmp_path / "theirs.py").write_text(
        f"""if True:
        import scrapy
        ADDONS = {{"crawler_project.Addon": 0}}
        SPIDER_MODULES = ["theirs"]
        TIERCRAWL_TIER = "http"
        class Theirs(scrapy.Spider):
            name = "theirs"
            start_urls = [{site.url()!r}]
            def parse(self, response):
                yield {{"sum": "=1+1", "tags": ["a", "b"]}}
                yield {{"extracted": {{"n": 1}}, "metadata": {{"n": 2}}, "canonical_url": "x"}}
        """
    )
    # An editable install has the entry points of the day when it was made.
    points = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    (info := tmp_path / "current-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: current\nVersion: 0\n")
    command = points["scrapy.commands"]["crawl"]
    (info / "entry_points.txt").write_text(f"[scrapy.commands]\ncrawl = {command}\n")
    shell.env["SCRAPY_SETTINGS_MODULE"] = "theirs"
    run = shell.crawl("theirs", "-O", "out.jsonl", "-O", "out.csv", "-O", "out.parquet", rate=None)

    assert run.records[0] == {"sum": "=1+1", "tags": ["a", "b"]}
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[:2] == ["sum,tags", '=1+1,"a,b"']
    rows = duck(f"FROM '{tmp_path / 'out.parquet'}'")
    assert [{k: v for k, v in row.items() if v} for row in rows] == run.records
