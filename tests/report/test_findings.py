"""The findings of real crawls: a site with planted faults, and a sound one."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest
from selectolax.lexbor import LexborHTMLParser

from crawler_project import open_job
from crawler_project.errors import UsageError
from tests.crawling import Shell, lines_of, path_of
from tests.exporters.stores import csv_rows
from tests.report.faulty_site import PLANTED, faulty_routes, other_routes, sound_routes
from tests.sites import Site

WHOLE = {"check": "external,assets", "crawl__sitemaps": "auto", "http__attempts": 1}


@pytest.fixture(scope="module")
def other():
    with closing(Site(other_routes())) as site:
        yield site.origin


@pytest.fixture(scope="module")
def faulty(tmp_path_factory, other):
    folder = tmp_path_factory.mktemp("faulty")
    with closing(Site({})) as site, closing(Shell(folder)) as shell:
        site.routes = faulty_routes(site.origin, other)
        crawl = shell.crawl("site", url=site.url(), **WHOLE)
        outputs = ("-o", "report.html", "-o", "findings.csv", "-o", "-")
        report = shell.tiercrawl("report", "job", *outputs)
    rows = [json.loads(line) for line in report.stdout.splitlines()]
    return SimpleNamespace(folder=folder, crawl=crawl, report=report, rows=rows, site=site)


def test_every_planted_fault_is_found_once_and_nothing_else(faulty):
    found = [
        ((row["kind"], path_of(row["url"])), [*map(path_of, row["referrers"])])
        for row in faulty.rows
    ]
    assert sorted(found) == sorted(PLANTED.items())
    assert list(faulty.rows[0]) == ["kind", "severity", "url", "detail", "referrers"]


def test_details_say_what_happened(faulty):
    details = {(row["kind"], path_of(row["url"])): row["detail"] for row in faulty.rows}
    hop, end = faulty.site.url("/hop2"), faulty.site.url("/guide")
    assert details["redirect_chain", "/hop1"] == f"redirects to {hop} (301), then {end} (302)"
    assert details["broken_link", "/gone"] == "HTTP 404"


def test_the_table_has_the_same_rows(faulty):
    rows = csv_rows(faulty.folder / "findings.csv")
    assert [row | {"referrers": json.loads(row["referrers"])} for row in rows] == faulty.rows


def test_the_jobs_own_output_is_not_replaced(faulty):
    with pytest.raises(UsageError, match="holds the job's records"):
        open_job(faulty.folder / "job").report(faulty.folder / "out.jsonl")


def test_the_page_has_link_texts_and_the_commands_say_what_they_did(faulty):
    text = LexborHTMLParser((faulty.folder / "report.html").read_text()).body.text()
    assert "to /gone" in text
    assert "/new as “to /sale”" in " ".join(text.split())
    assert "to /guide#nowhere" in text
    assert "redirects to /hop2 (301), then /guide (302)" in text
    assert "Response time" in text
    assert "tiercrawl report " in faulty.crawl.stderr
    assert "7 errors" in faulty.report.stderr
    assert "3 URLs refused the crawler" in faulty.report.stderr


def test_a_sound_site_has_none(serve, shell, other):
    site = serve({})
    site.routes = sound_routes(site.origin, other)
    shell.crawl("site", url=site.url(), **WHOLE)
    open_job(shell.folder / "job").report(shell.folder / "findings.jsonl")
    assert lines_of(shell.folder / "findings.jsonl") == []
