"""The report's page, from made-up models: as markup, and in one Chromium."""

import io
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright
from selectolax.lexbor import LexborHTMLParser

from crawler_project.browsers.chromium.discovery import find_chromium
from crawler_project.report import model as m
from crawler_project.report.html import filters, write_html
from crawler_project.report.kinds import KINDS
from tests.needs import ROOT, need

SITE = "https://shop.example"
NOON = "2026-05-03T12:00:00+00:00"
HOSTILE = "</script><img src=/x onerror=alert(1)>\"'\u2069\u202eשלום" + "w" * 200
OVERVIEW = m.CrawlOverview("shop", "shop.example", "finished", NOON, NOON, NOON, 40, 40, 0, 0, 0)


def listing(*items, more=0):
    return m.Listing(items, len(items) + more)


def kind(name, category, severity=m.Severity.ERROR):
    return m.FindingKind(name, severity, category, name.replace("_", " "), "Why.", "Fix.")


def report_saying(text, copies=1):
    """A report with ``text`` wherever a site's own words can be, and lists of ``copies``."""

    def many(item, most):
        return listing(*[item] * min(copies, most))

    url = f"{SITE}/{text}"
    finding = m.Finding(url, text, many(m.Referrer(url, text), 10))
    leaf = m.TreeNode(text, url, text, 404, 1, 1)
    folder = replace(leaf, children=many(leaf, 200))
    change = m.ChangedPage(
        url, "changed", NOON, (m.ChangedField(text, text, None),), f"-{text}\n+a"
    )
    reasons = many(m.ReasonGroup("dns", "No such host.", many(finding, 100)), 10).items
    return m.SiteReport(
        replace(OVERVIEW, site=text),
        groups=(
            m.FindingGroup(kind("needs_javascript", "JavaScript"), many(finding, 500)),
            *many(m.FindingGroup(kind("duplicate_title", "Content"), many(finding, 500)), 25).items,
        ),
        templates=many(m.ScriptedTemplate(text, 1, 1, many(finding, 20)), 50),
        charts=(m.Chart("Status codes", (m.Bar("200", 39), m.Bar("404", 1, m.Severity.ERROR))),),
        tree=listing(m.TreeNode(SITE, None, None, None, 40, 1, many(folder, 25))),
        fields=many(m.FieldFill(text, 1, 40, (text,) * 3), 200),
        failures=reasons,
        incomplete=reasons,
        changes=m.ChangeSummary(0, 0, 1, many(change, 500)),
    )


def markup(report):
    write_html(report, file := io.StringIO())
    return file.getvalue()


def text_of(document, selector):
    return " ".join(document.css_first(selector).text().split())


def test_a_clean_site_is_told_apart_from_one_that_was_not_checked():
    report = m.SiteReport(OVERVIEW, passed=(KINDS["broken_link"],))
    document = LexborHTMLParser(markup(report))
    assert "Nothing to fix" in text_of(document, "#first")
    assert "None found Broken links and assets Not known Redirect" in text_of(document, "#links")
    assert "Not known" in text_of(document, "#javascript")
    assert not document.css(".error, .warning, table")


def test_an_unfinished_crawl_says_so_at_the_top():
    report = m.SiteReport(replace(OVERVIEW, state="interrupted", queued=1200))
    header = text_of(LexborHTMLParser(markup(report)), "header")
    assert "was interrupted, with 1,200 URLs still to fetch" in header


def test_the_longest_texts_leave_the_file_under_20_mb_and_each_cut_is_noted():
    page = markup(report_saying('"' * 2000, copies=500))
    assert len(page.encode()) < 20_000_000
    document = LexborHTMLParser(page)
    shown = len(document.css_first("#duplicate_title").css("tbody tr"))
    note = text_of(document, "#duplicate_title .cut")
    assert f"shows {shown} of 500" in note
    assert "-o findings.csv" in note
    assert all(document.css(f"{part} .cut") for part in ("#javascript", ".tree", "#changes"))


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        (f"{SITE}/caf%C3%A9%20noir", "/café%20noir"),
        (f"{SITE}/a%E2%80%8B", "/a%E2%80%8B"),
        (f"{SITE}/caf%E9", "/caf%E9"),
        (f"{SITE}.org/", f"{SITE}.org/"),
        (f"{SITE}//other.example/", f"{SITE}//other.example/"),
    ],
)
def test_a_url_is_shortened_only_where_it_cannot_mislead(url, shown):
    assert filters.readable(url, SITE) == shown


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [filters.percent(part, 1000) for part in (0, 1, 999, 1000)]
    assert shares == ["0%", "<1%", ">99%", "100%"]


def test_the_page_is_written_from_a_zipped_egg(tmp_path):
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    patterns = [f"report/html/{pattern}" for pattern in ("*.py", *settings["package-data"]["*"])]
    with zipfile.ZipFile(egg := tmp_path / "project.egg", "w") as archive:
        for pattern in ("__init__.py", "report/*.py", *patterns):
            for file in (ROOT / "crawler_project").glob(pattern):
                archive.write(file, file.relative_to(ROOT))
    script = f"""import sys; sys.path.insert(0, {str(egg)!r})
from crawler_project.report.html import writer
from crawler_project.report.model import CrawlOverview, SiteReport
assert writer.__file__.startswith(sys.path[0])
writer.write_html(SiteReport({OVERVIEW!r}), sys.stdout)"""
    page = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], encoding="utf-8")
    assert page.endswith("</html>")


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """A tab with a hostile report in it, and what it has requested and logged."""
    report = report_saying(HOSTILE)
    urls = [f"{SITE}/p{n}" for n in (10, 9, 2, 30, 1)] + ["javascript:alert(1)"]
    broken = listing(*(m.Finding(url, "404") for url in urls), more=5)
    report = replace(
        report,
        groups=(m.FindingGroup(kind("broken_link", "Links"), broken), *report.groups),
        fields=listing(*report.fields.items, m.FieldFill("sku", 1200, 1200, ())),
        passed=(kind("orphan", "Indexing"),),
        overview=replace(report.overview, queued=1),
    )
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(markup(report), encoding="utf-8")
    chromium = need(find_chromium(), "Chromium")
    # The browser's own services look names up, and a test keeps to this machine.
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
        events = []
        tab.on("request", lambda request: request.url == path.as_uri() or events.append(request))
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda what: events.append(what))
        tab.goto(path.as_uri())
        yield tab, events


# The contrast of each text with the nearest background behind it, as WCAG defines it.
LOWEST_CONTRAST = """() => {
  const luminance = (color) => color.match(/\\d+/g).slice(0, 3).map((v) => v / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e, color = getComputedStyle(e).backgroundColor) =>
    color.startsWith("rgba") ? behind(e.parentElement) : color;
  return Math.min(...[...document.querySelectorAll("body *")].map((e) => {
    const ratio = luminance(getComputedStyle(e).color) / luminance(behind(e));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


def test_in_chromium(opened):
    """One test, so that parallel workers start one browser between them."""
    tab, events = opened
    rows = tab.locator("#broken_link tbody tr:visible td:first-child")

    def press(*keys):
        for key in keys:
            tab.keyboard.press(key)

    def paths():
        return [text.strip() for text in rows.all_inner_texts()]

    # By keyboard: the skip link, the first finding, its filter, and its first column.
    assert paths() == []
    press("Tab")
    assert tab.locator(".skip:focus").bounding_box()["y"] >= 0
    press("Enter", "Tab", "Enter")
    rows.first.wait_for()
    press("Tab", "Tab", "Tab", "Enter")
    assert paths() == ["/p1", "/p2", "/p9", "/p10", "/p30", "javascript:alert(1)"]
    press("Enter")
    assert tab.locator("th[aria-sort=descending]").inner_text() == "URL"
    press("Shift+Tab", "P", "1")
    assert paths() == ["/p10", "/p1"]
    assert tab.locator("#broken_link output").inner_text().startswith("2 of 6 rows")

    fields = tab.get_by_role("table", name="Extracted fields")
    fields.get_by_role("button", name="Records").click()
    assert fields.locator("td[data-label=Records]").all_inner_texts() == ["1,200", "1"]

    # The site's text is only text.
    assert "<img src=/x onerror=alert(1)>\"'[U+2069][U+202E]שלום" in tab.inner_text("h1")
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 1)
    assert tab.locator("a:not([href^='#'], [href^='https://'])").count() == 0
    lost = "a => a.filter(({hash}) => !document.querySelector(hash)).length"
    assert tab.locator("a[href^='#']").evaluate_all(lost) == 0

    for scheme in ("dark", "light"):
        tab.emulate_media(color_scheme=scheme)
        assert tab.evaluate(LOWEST_CONTRAST) >= 4.5

    hidden = "cells => cells.filter((cell) => !cell.checkVisibility()).length"
    assert tab.locator("#crawl td").evaluate_all(hidden) > 0
    tab.emulate_media(media="print")
    assert tab.locator("#crawl td").evaluate_all(hidden) == 0

    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 360, "height": 640})
    tab.locator("details").evaluate_all("all => all.forEach((details) => details.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360

    assert events == []
