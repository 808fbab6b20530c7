"""What may be said of jobs that saw part of a site, and how the report's lists are bounded."""

import asyncio

import pytest

from crawler_project import open_job
from crawler_project.errors import OutputError, UsageError
from crawler_project.reasons import Reason
from crawler_project.report.model import Referrer
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import PageState
from crawler_project.web.facts import RedirectHop, ScriptGap
from tests.crawling import lines_of
from tests.exporters.stores import csv_rows, record
from tests.released import dumps
from tests.report.jobs import SITE, ended, found_in, make_job, page, report_on, sitemap

FAILED, SKIPPED = PageState.FAILED, PageState.SKIPPED


def gone(path, status=404):
    return ended(path, FAILED, Reason.HTTP_STATUS, status)


@pytest.mark.parametrize(
    ("other", "is_known"),
    [
        (gone("/a"), True),
        (ended("/a", SKIPPED, Reason.ROBOTS), True),
        (ended("https://other.example/", SKIPPED, Reason.OUT_OF_SCOPE), True),
        (ended("/a", PageState.QUEUED), False),
        (ended("/a", SKIPPED, Reason.DEPTH), False),
        (ended("/a", SKIPPED, Reason.FILTERED), False),
        (ended("/a", FAILED, Reason.TIMEOUT), False),
        (gone("/a", 429), False),
        (page("/a", reason=Reason.INFINITE_SCROLL), False),
    ],
)
def test_an_orphan_needs_every_page_that_could_link_to_it(tmp_path, other, is_known):
    pages = [page("/", [other[0]]), sitemap("/map.xml", ["/", "/far"]), page("/far"), other]
    make_job(tmp_path, pages)
    report = report_on(tmp_path)
    assert found_in(report).get("orphan") == (["/far"] if is_known else None)
    assert ("Pages that nothing links to" in [one.subject for one in report.unknowns]) != is_known
    assert "orphan" not in [kind.name for kind in report.passed]


def test_no_page_is_missing_from_a_sitemap_that_was_read_in_part(tmp_path):
    pages = [page("/", ["/a"]), page("/a"), sitemap("/index.xml", []), sitemap("/1.xml", ["/"])]
    make_job(tmp_path / "whole", pages)
    make_job(tmp_path / "part", [*pages, gone("/2.xml")], found_on={"/2.xml": "/index.xml"})
    assert found_in(report_on(tmp_path / "whole")) == {"not_in_sitemap": ["/a"]}
    assert found_in(report_on(tmp_path / "part")) == {"failed_page": ["/2.xml"]}


def test_the_options_that_would_show_more_are_named(tmp_path):
    outside = ended("https://other.example/", SKIPPED, Reason.OUT_OF_SCOPE)
    make_job(tmp_path, [page("/", [outside[0]]), outside])
    report = report_on(tmp_path)
    assert report.groups == ()
    assert {one.remedy for one in report.unknowns} == {
        "Crawl with --check external,assets.",
        "Crawl with --sitemap.",
    }


def test_a_refusal_by_another_site_is_no_broken_link(tmp_path):
    pages = [gone("https://other.example/a", 403), gone("/b", 403), gone("/c", 429)]
    make_job(tmp_path, [page("/", [path for path, _ in pages]), *pages])
    assert found_in(report_on(tmp_path)) == {
        "broken_link": ["/b"],
        "failed_page": ["/c", "https://other.example/a"],
    }


def test_chapters_may_not_share_a_title_as_the_pages_of_a_listing_may(tmp_path):
    paths = ["/guide/setup/", "/guide/usage.html", "/news/2/", "/news-3.html", "/news?after=x"]
    pages = [page(path, title="Lamps", has_previous=True) for path in paths]
    make_job(tmp_path, [page("/", paths), *pages])
    assert found_in(report_on(tmp_path)) == {"duplicate_title": paths[:2]}


@pytest.mark.parametrize(
    ("response_ms", "shown"),
    [(30, ("Response time", "under 0.1 s")), (None, ("Time to read a page", "2 to 5 s"))],
)
def test_the_crawlers_own_time_is_not_blamed_on_the_server(tmp_path, response_ms, shown):
    path, result = page("/", response_ms=response_ms)
    make_job(tmp_path, [(path, result | {"duration_ms": 3000})])
    timings = [chart for chart in report_on(tmp_path).charts if "time" in chart.title.lower()]
    assert [(one.title, bar.label) for one in timings for bar in one.bars if bar.count] == [shown]


def test_depth_counts_links_even_to_pages_that_a_sitemap_lists(tmp_path):
    pages = [page("/", ["/a"]), sitemap("/map.xml", ["/b", "/far"]), page("/a", ["/", "/b"])]
    make_job(tmp_path, [*pages, page("/b"), page("/far")])
    [chart] = [one for one in report_on(tmp_path).charts if one.title == "Depth"]
    bars = {bar.label: bar.count for bar in chart.bars}
    assert bars == {"0": 1, "1": 1, "2": 1, "no path found": 1}


def test_a_detour_for_a_cookie_is_no_redirect(tmp_path):
    hops = [RedirectHop(f"{SITE}/a", 302, f"{SITE}/c"), RedirectHop(f"{SITE}/c", 302, f"{SITE}/a")]
    make_job(tmp_path, [page("/", ["/a"]), page("/a", redirects=hops)])
    assert report_on(tmp_path).groups == ()


def test_scripted_pages_insecure_assets_and_fields(tmp_path):
    shell, partial = ScriptGap("spa_shell", "", 0, 90), ScriptGap("audit", "", 50, 90)
    records = [record("/", name="Lamp", price=None), record("/", name="Shade", price=0)]
    pages = [page("/", insecure_assets=["http://cdn.example/a.js"], records=records)]
    pages += [page(f"/app/{n}", template=1, script_gap=shell) for n in (1, 2)]
    pages += [page("/reviews", template=2, script_gap=partial, reason=Reason.FRAME, h1=None)]
    make_job(tmp_path, pages)
    report = report_on(tmp_path)
    assert found_in(report) == {
        "mixed_content": ["http://cdn.example/a.js"],
        "needs_javascript": ["/app/1", "/app/2", "/reviews"],
        "incomplete_page": ["/reviews"],
    }
    templates = [(one.name, one.empty, one.partial) for one in report.templates.items]
    assert templates == [(f"{SITE}/app/*", 2, 0), (f"{SITE}/reviews", 0, 1)]
    assert [(one.reason, one.pages.total) for one in report.incomplete] == [("frame", 1)]
    fills = [(one.name, one.filled, one.samples) for one in report.fields.items]
    assert fills == [("name", 2, ("Lamp", "Shade")), ("price", 1, ("0",))]
    [root] = report.tree.items
    branches = [(one.name, one.pages, one.findings) for one in root.children.items]
    assert branches == [("app", 2, 2), ("reviews", 1, 2)]


def test_the_page_cuts_its_lists_and_the_rows_do_not(tmp_path):
    paths = [f"/{n:03}{'x' * 1500}" for n in range(210)]
    make_job(
        tmp_path, [page("/"), *(page(path, ["/gone"], h1=None) for path in paths), gone("/gone")]
    )
    report = report_on(tmp_path)
    broken, headless = (group.findings for group in report.groups)
    assert broken.items[0].referrers.items[0] == Referrer(f"{SITE}/")
    assert broken.items[0].referrers.items[1].text == "to /gone"
    assert (broken.items[0].referrers.total, headless.total) == (211, 210)
    assert 0 < headless.omitted < 210
    assert report.tree.items[0].children.omitted == 11
    open_job(tmp_path).report(tmp_path / "all.jsonl")
    rows = lines_of(tmp_path / "all.jsonl")
    assert (len(rows), len(rows[0]["referrers"])) == (211, 211)


def test_cells_stay_text_and_passwords_stay_out(tmp_path):
    path, result = ended("https://ann:secret@shop.example/a", FAILED, Reason.HTTP_STATUS)
    pages = [page("/", [path]), (path, result | {"detail": "=cmd()"})]
    make_job(tmp_path, pages)
    open_job(tmp_path).report(tmp_path / "a.csv", tmp_path / "a.html")
    [row] = csv_rows(tmp_path / "a.csv")
    assert (row["url"], row["detail"]) == (f"{SITE}/a", "'=cmd()")
    assert "secret" not in (tmp_path / "a.html").read_text()


def test_a_report_that_fails_leaves_the_last_one(tmp_path, monkeypatch):
    def fill_the_disk(report, file):
        file.write("half")
        raise OSError(28, "No space left on device")

    make_job(tmp_path / "job", [page("/")])
    job, path = open_job(tmp_path / "job"), tmp_path / "report.html"
    path.write_text("last")
    with pytest.raises(UsageError, match=r"ends in \.html"):
        job.report(path, tmp_path / "report.pdf")
    monkeypatch.setattr("crawler_project.operations.report.write_html", fill_the_disk)
    with pytest.raises(OutputError, match="No space left"):
        job.report(path)
    assert path.read_text() == "last"
    assert sorted(one.name for one in tmp_path.iterdir()) == ["job", "report.html"]


def test_a_running_job(tmp_path):
    make_job(tmp_path, [page("/")])
    with asyncio.Runner() as runner:
        runner.run((store := SqliteStore(tmp_path)).open())
        try:
            assert report_on(tmp_path).overview.state == "running"
        finally:
            runner.run(store.close())


def restored(folder, dump):
    dumps.restore(folder / "job.sqlite", dump.read_text())
    return folder


def test_a_job_of_the_last_release_says_what_it_cannot_know(tmp_path):
    report = report_on(restored(tmp_path, dumps.DUMPS.parent / "demo-job-1.sql"))
    found = {
        kind: [url.rpartition("/")[2] for url in urls] for kind, urls in found_in(report).items()
    }
    assert found["broken_link"] == ["sale"]
    assert found["needs_javascript"] == ["colours", "offers", "reviews"]
    assert not {"missing_h1", "missing_description"} & {*found, *(k.name for k in report.passed)}
    assert any("Earlier releases" in one.cause for one in report.unknowns)


def test_a_sitemap_that_the_last_release_read_is_not_called_unread(tmp_path):
    make_job(tmp_path, [page("/"), ended("/map.xml", PageState.READ)], **{"crawl.sitemaps": "auto"})
    report = report_on(tmp_path)
    [cause] = [one.cause for one in report.unknowns if "sitemap" in one.subject]
    assert cause.startswith("Earlier releases")
    assert "not_in_sitemap" not in {*found_in(report), *(kind.name for kind in report.passed)}


@pytest.mark.parametrize("name", ["site", "addon", "check"])
def test_a_killed_job_of_the_last_release(tmp_path, name):
    report = report_on(restored(tmp_path, dumps.DUMPS / f"{name}-sqlite-1.sql"))
    assert report.overview.state == "interrupted"
    assert any("not yet fetched" in one.cause for one in report.unknowns)
    assert not {"orphan", "not_in_sitemap"} & found_in(report).keys()
