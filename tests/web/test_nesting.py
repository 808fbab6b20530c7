"""Which markup is refused before it is parsed."""

import pytest

from crawler_project.errors import NestingError
from crawler_project.web.nesting import check_nesting
from tests.sites import Reply, html


@pytest.mark.parametrize(
    "unit", ["<div>", "<b>x", "<a><h1>", "<table><tr><td>", "<svg>", "<template>", "<frameset>"]
)
def test_a_deep_page_is_refused(monkeypatch, unit):
    monkeypatch.setattr("crawler_project.web.nesting.MAX_DEPTH", 1000)
    with pytest.raises(NestingError, match="1,000 deep"):
        check_nesting(unit.encode() * 100_000)


@pytest.mark.parametrize("tag", ["<b id={}>", '<b id="{}">', '<b title=">" id="{}">'])
def test_formatting_that_is_copied_into_every_paragraph_is_refused(monkeypatch, tag):
    monkeypatch.setattr("crawler_project.web.nesting._MAX_COPIES", 50_000)
    unclosed = "".join(map(tag.format, range(100)))
    with pytest.raises(NestingError, match="formatting"):
        check_nesting(f"<p>{unclosed}</p>{'<p>x</p>' * 3000}".encode())


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        *(("", unit) for unit in ("<p>x", "<li>", "<br>", "<a href=x>y", "<p><font size=1>x")),
        ("<select>", "<option>x"),
        ("<table>", "<td><div>x"),
        ("<table>", "<font size=1>y<tr><td><div>x</td>"),
        *((start, "<div>") for start in ("<script>", "<!--", "<textarea>", "<p a='", '<p a="')),
    ],
)
def test_a_long_flat_page_passes_and_hides_nothing_after_it(monkeypatch, start, unit):
    monkeypatch.setattr("crawler_project.web.nesting.MAX_DEPTH", 100)
    flat = (start + unit * 4500).encode()
    check_nesting(flat)
    with pytest.raises(NestingError):
        check_nesting(flat + b"'\">--></script></textarea></select>" + b"<i>" * 200)


def test_a_crawl_gives_the_reason_and_goes_on(shell, serve):
    deep = Reply("<span>" * 100_000)
    framing = html('Lamps<iframe src="/inner"></iframe><a href="/deep">more</a>')
    site = serve({"/": framing, "/deep": deep, "/inner": deep})
    run = shell.crawl("site", seeds=site.url())
    assert run.outcomes("failed")["/deep"] == "too_deep"
    assert run.by_path["/"]["metadata"]["incomplete"] == "frame"
