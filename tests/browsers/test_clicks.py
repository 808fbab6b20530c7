"""Tabs, toggles and pagers that build their content on a click."""

import pytest

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.validity.partial import missing_part, part_for_browser
from crawler_project.web.link_rules.actions import ACTING_ELEMENTS
from crawler_project.web.text import node_text
from tests.sites import Reply

CLOSED, NEXT = Reason.CLOSED_PANEL, Reason.NEXT_PAGE
PANELS = ["Panel 0", "Panel 1", "Panel 2"]
ROWS = [f"Row {n}" for n in range(6)]


def tabs(first="", attributes="role=tab"):
    """``first`` runs at each click, before the panel is built."""
    return f"""<div role=tablist>{f"<div class=tab {attributes}>Title</div>" * 3}</div>
        <div id=panel></div><script>
        const tabs = [...document.querySelectorAll(".tab")];
        function select(n) {{
          tabs.forEach((tab, at) => tab.classList.toggle("active", at === n));
          panel.innerHTML = `<p>Panel ${{n}}</p>`;
        }}
        tabs.forEach((tab, n) => tab.onclick = async () => {{ {first}; select(n) }});
        select(0)</script>"""


def accordion(first=""):
    return f"""{"<div><button aria-expanded=false>Question</button></div>" * 3}<script>
        const all = [...document.querySelectorAll("button")];
        all.forEach((button, n) => button.onclick = () => {{
          {first};
          button.ariaExpanded = true;
          button.insertAdjacentHTML("afterend", `<p>Panel ${{n}}</p>`);
        }})</script>"""


def pager(first="", pages=3):
    return f"""<ul id=list></ul><div><span id=count></span>
        <nav class=pagination><button id=on>Next</button></nav></div><script>
        let at = 0;
        function draw() {{
          list.innerHTML = [0, 1].map((n) => `<li><p>Row ${{2 * at + n}}</p>`).join("");
          on.disabled = at === {pages - 1};
        }}
        on.onclick = async () => {{ count.innerText = `${{++at + 1}} of 3`; {first}; draw() }};
        draw()</script>"""


ONE_AT_A_TIME = "document.querySelector('p')?.remove(); all.forEach(b => b.ariaExpanded = false)"


def refuses(url):
    return PageError(Reason.ACTION, "it acts") if "delete" in url else None


@pytest.fixture
def site(serve):
    return serve({"/data": Reply("{}", delay=0.1)})


def read(browser, site, markup, **fields):
    document = f"<!doctype html><h1>Lamps</h1>{markup}"
    rendering = browser.render(
        site.url(), document, refuses=refuses, never_click=ACTING_ELEMENTS, **fields
    )
    texts = [node_text(node) for node in rendering.page.tree.css("p")]
    return texts, rendering.cut_short or missing_part(rendering.page)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        pytest.param(tabs(), PANELS, id="tabs"),
        pytest.param(tabs(attributes=""), PANELS, id="tabs-without-roles"),
        pytest.param(tabs("panel.innerText = 'Loading'; await fetch('/data')"), PANELS, id="fetch"),
        pytest.param(accordion(), PANELS, id="toggles"),
        pytest.param(accordion(ONE_AT_A_TIME), PANELS, id="one-toggle-at-a-time"),
        pytest.param(pager(), ROWS, id="pager"),
        pytest.param(pager("await fetch('/data')"), ROWS, id="pager-that-fetches"),
    ],
)
def test_what_a_click_builds_is_read_in_order_and_once(chromium, site, markup, expected):
    assert read(chromium, site, markup) == (expected, None)


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        pytest.param(tabs("await fetch('/data', {method: 'POST'})"), CLOSED, id="post"),
        pytest.param(tabs("await fetch('/data/delete')"), CLOSED, id="get-that-acts"),
        pytest.param(tabs("return location.assign('/data')"), CLOSED, id="navigation"),
        pytest.param(tabs("return open('/data')"), CLOSED, id="window"),
        pytest.param(tabs("return navigator.sendBeacon('/data')"), CLOSED, id="beacon"),
        pytest.param(f"<form>{tabs('fetch(`/data`)')}</form>", CLOSED, id="form"),
        pytest.param(tabs("fetch('/data')", "role=tab data-confirm=Sure"), CLOSED, id="marked"),
        pytest.param(pager("await fetch('/data', {method: 'PUT'})"), NEXT, id="pager"),
    ],
)
def test_a_click_that_could_act_reaches_no_server_and_is_flagged(chromium, site, markup, reason):
    assert read(chromium, site, markup)[1] is reason
    assert [hit.path for hit in site.hits] == []


def test_the_page_after_one_that_was_clicked_may_post(chromium, site):
    read(chromium, site, tabs())
    read(chromium, site, "<script>fetch('/data', {method: 'POST'})</script>")
    assert [hit.method for hit in site.hits] == ["POST"]


def test_a_pager_asks_for_no_more_pages_than_max_scrolls(chromium, site):
    rows, reason = read(chromium, site, pager("await fetch('/data?' + at)", pages=99))
    assert (len(rows), len(site.hits), reason) == (12, 5, NEXT)


def test_a_pager_whose_pages_have_addresses_gives_a_link(chromium, site):
    page = chromium.render(site.url(), pager("history.pushState(0, '', '?page=2')")).page
    assert (page.url, len(page.tree.css("li")), missing_part(page)) == (site.url(), 2, NEXT)
    assert page.tree.css_first("a[rel=next]").attrs["href"] == site.url("/?page=2")


def test_a_job_that_paginates_leaves_the_pager_alone(chromium, site):
    assert read(chromium, site, pager(), turns_pages=False) == (ROWS[:2], None)


def test_a_click_sends_nothing_through_a_socket(chromium, site):
    """A socket that has not opened would throw, and leave the panel as it was."""
    send = "new WebSocket(`ws://${location.host}/socket`).send('like')"
    assert read(chromium, site, tabs(send)) == (PANELS, CLOSED)


ORDINARY = """
    <div role=tablist><button role=tab aria-selected=true>One</button><button role=tab>Two</button>
    </div><div role=tabpanel>First</div><div role=tabpanel hidden>Second</div>
    <ul class=tabs><li class=active>One<li>Two</ul>
    <div><div class=tab-pane>First</div><div class=tab-pane hidden>Second</div></div>
    <div role=tablist><a role=tab href=/one class=active>One</a><a role=tab href=/two>Two</a></div>
    <button aria-expanded=false>Menu</button><button aria-expanded=false>Language</button>
    <button aria-expanded=false aria-haspopup=menu aria-controls=none>Account</button>
    <button aria-expanded=false aria-controls=faq class=faq>Why?</button><div id=faq hidden>So</div>
    <div class=carousel><div class=pagination><button>Next</button></div></div>
    <nav class=pagination><a href=?page=2>2</a><button>Next</button></nav>
    <script>onclick = () => fetch("/data")</script>"""


def test_an_ordinary_page_is_neither_clicked_nor_flagged(browser, site):
    rendering = browser.render(site.url(), ORDINARY)
    assert (rendering.gaps, missing_part(rendering.page), site.hits) == ({}, None, [])


def test_lightpanda_hands_the_controls_on(lightpanda, site):
    assert part_for_browser(lightpanda.render(site.url(), tabs()).page)[0] is CLOSED
    assert part_for_browser(lightpanda.render(site.url(), pager()).page)[0] is NEXT
    assert CLOSED in lightpanda.render(site.url(), tabs(attributes="")).gaps
    assert CLOSED in lightpanda.render(site.url(), accordion()).gaps
