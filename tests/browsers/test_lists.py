"""Virtual lists and canvases in a real Chromium."""

import json
from pathlib import Path

import pytest

from crawler_project.reasons import Reason
from crawler_project.tiers.validity.partial import missing_part, part_for_browser
from crawler_project.web.text import node_text
from tests.sites import Reply

SCRIPT = Path(__file__).with_name("virtual_list.js").read_text()
PROSE = "<p>" + "A paragraph that explains what the figure beside it shows. " * 6 + "</p>"
ROWS = [f"row {n}" for n in range(60)]


def listing(**how):
    return (
        f"<!doctype html><h1>Survey</h1><div id=list></div><p>The end</p>"
        f"<script>{SCRIPT}; virtualList({json.dumps(how)})</script>"
    )


def drawing(size, labels, markup=""):
    return (
        f"<!doctype html>{markup}<canvas {size}></canvas><script>"
        "const pen = document.querySelector('canvas').getContext('2d');"
        f"for (let n = 0; n < {labels}; n++) pen.fillText('label ' + n, 5, n * 9)</script>"
    )


def rows_of(page):
    return [" ".join(node_text(row).split()) for row in page.tree.css(".row")]


@pytest.fixture
def site(serve):
    return serve({"/more": Reply("{}", delay=0.1)})


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({}, ROWS),
        ({"recycle": True, "uneven": True}, ROWS),
        ({"recycle": True, "same": True, "rows": 40}, ["same"] * 40),
        ({"window": True}, ROWS),
        ({"shadow": True}, ROWS),
        ({"wheel": True}, ROWS),
        ({"debounce": True, "rows": 30}, ROWS[:30]),
        ({"request": True}, ROWS),
        ({"rows": 12}, ROWS[:12]),
        ({"pinned": True}, [f"key {n} row {n}" for n in range(60)]),
        (
            {"columns": 8, "rows": 20},
            [" ".join(f"cell {n}.{at}" for at in range(8)) for n in range(20)],
        ),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_every_row_is_gathered_in_order_and_once(chromium, site, how, expected):
    page = chromium.render(site.url(), listing(**how)).page
    assert rows_of(page) == expected
    assert missing_part(page) is None


def test_a_list_in_a_frame_is_gathered(chromium, serve):
    site = serve({"/inner": listing()})
    rendering = chromium.render(site.url(), "<iframe src=/inner width=700 height=500></iframe>")
    assert rows_of(rendering.frames[0].page) == ROWS


def test_a_list_past_the_cap_is_flagged(launch, site):
    page = launch("chromium", max_rows=25).render(site.url(), listing()).page
    assert (rows_of(page), missing_part(page)) == (ROWS[:25], Reason.VIRTUAL_LIST)


def viewer(last_filled):
    """Eight pages, of which only those in view hold their text."""
    return f"""<div id=box style='height: 400px; overflow: auto'>
        {"<div class=row style='height: 500px'></div>" * 8}</div><script>
        const draw = () => [...box.children].forEach((page, n) => {{
          const isNear = Math.abs(n * 500 - box.scrollTop) < 500 && n <= {last_filled};
          setTimeout(() => page.innerText = isNear ? `The text of page ${{n}}` : "", 30);
        }});
        (box.onscroll = draw)()</script>"""


@pytest.mark.parametrize(("filled", "reason"), [(8, None), (7, Reason.VIRTUAL_LIST)])
def test_pages_that_are_filled_only_while_in_view(chromium, site, filled, reason):
    page = chromium.render(site.url(), viewer(filled - 1)).page
    assert rows_of(page)[:filled] == [f"The text of page {n}" for n in range(filled)]
    assert missing_part(page) is reason


EDITOR = """<!doctype html><div id=editor style='height: 200px; overflow: hidden'>
    <div style='position: absolute; visibility: hidden' class=row>row 0</div>
    <div id=clip style='height: 200px; overflow: hidden'>
    <div id=lines style='position: relative; height: 1380px'></div></div></div><script>
    let y = 0;
    function move(by) {
      y = Math.max(0, Math.min(1180, y + by));
      lines.style.top = -y + "px";
      lines.innerHTML = [...Array(60).keys()].filter((n) => n * 20 > y - 20 && n * 20 < y + 200)
        .map((n) => `<div class=row style="position: absolute; height: 20px; top: ${n * 20}px"
          ><i aria-hidden=true>${n + 1}</i>row ${n}</div>`).join("");
    }
    editor.onwheel = (event) => move(event.deltaY);
    clip.onscroll = () => { move(clip.scrollTop); clip.scrollTop = 0 };
    move(1180)</script>"""


def test_an_editor_that_is_scrolled_past_its_end_gives_each_line_once(chromium, site):
    page = chromium.render(site.url(), EDITOR).page
    assert (rows_of(page), missing_part(page)) == (ROWS, None)


def test_lightpanda_hands_a_list_on(lightpanda, site):
    assert part_for_browser(lightpanda.render(site.url(), listing(rows=200)).page)
    assert Reason.VIRTUAL_LIST in lightpanda.render(site.url(), listing(wheel=True)).gaps


STUCK = "<div style='height: 9000px'>" + "<div class=row>A row</div>" * 10 + "</div>"
LISTENS = "<script>onscroll = document.querySelector('div').onscroll = () => {}</script>"


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        (f"<div style='height: 200px; overflow: auto'>{STUCK}</div>", Reason.VIRTUAL_LIST),
        (STUCK, Reason.VIRTUAL_LIST),
        (drawing("width=700 height=400", 60, PROSE), Reason.CANVAS),
        (drawing("width=700 height=400", 8, PROSE), None),
        (drawing("style='position: fixed; inset: 0; width: 100%'", 0, "<h1>Hello</h1>"), None),
        (f"<div style='height: 4000px'><h1>Hello</h1></div>{PROSE * 9}{LISTENS}", None),
        (f"<div style='height: 200px; overflow: auto'>{PROSE * 20}</div>{LISTENS}", None),
    ],
    ids=["stuck", "stuck-window", "drawn", "chart", "backdrop", "hero", "plain-pane"],
)
def test_only_what_cannot_be_read_is_flagged(chromium, site, markup, reason):
    assert missing_part(chromium.render(site.url(), f"<!doctype html>{markup}").page) is reason


def test_a_polyfilled_shadow_root_does_not_stop_the_page_being_read(browser, site):
    script = "Object.defineProperty(document.querySelector('p'), 'shadowRoot', {value: {}})"
    page = browser.render(site.url(), f"<p>Still here</p><script>{script}</script>").page
    assert page.tree.css_first("p").text() == "Still here"
