"""The signs in a page's markup that it shows more than it holds."""

import pytest

from crawler_project.reasons import Reason
from crawler_project.tiers.validity.partial import missing_part, never_started, part_for_browser
from tests.tiers.pages import PROSE, page

SCRIPT = "<script src=/app.js></script>"
ROWS = "<div role=row>A row</div>" * 10
GRID = f"<div role=grid aria-rowcount=500>{ROWS}</div>"
LIST = Reason.VIRTUAL_LIST
TABS = "<b role=tab aria-selected=true>One</b><b role=tab aria-selected=false>Two</b>"
PANEL = "<div role=tabpanel>A panel</div>"
PAGER = "<nav class=pagination>{}<button>Next</button></nav>"


@pytest.mark.parametrize(
    ("markup", "escalates", "flagged"),
    [
        (GRID, LIST, LIST),
        ("<ul>" + "<li aria-setsize=90>An item" * 5 + "</ul>", LIST, LIST),
        (f"<div style='height: 6000px'>{ROWS}</div>", LIST, None),
        (f"<div><div style='height:1.2e+06px'></div>{ROWS}</div>", LIST, None),
        ("<canvas width=800 height=600></canvas>", Reason.CANVAS, None),
        (f"{PROSE}<canvas width=800 height=600></canvas>", None, None),
        (f"{GRID}<a rel=next href=?page=2>Next</a>", None, None),
        (f"<div role=grid aria-rowcount=11>{ROWS}</div>", None, None),
        (f"<div role=grid aria-rowcount=-1>{ROWS}</div>", None, None),
        ("<div style='height: 2000px'><h1>A hero</h1></div>", None, None),
        (TABS + PANEL, Reason.CLOSED_PANEL, None),
        (f"{TABS}{PANEL}<div role=tabpanel hidden></div>", Reason.CLOSED_PANEL, None),
        (TABS + PANEL * 2, None, None),
        (f"<a role=tab aria-selected=false href=/two>Two</a>{TABS}{PANEL * 2}", None, None),
        (f"<div class=carousel>{TABS}{PANEL}{PAGER.format('')}</div>", None, None),
        (PAGER.format(""), Reason.NEXT_PAGE, None),
        (PAGER.format("<a href=?page=2>2</a>"), None, None),
    ],
)
def test_signs(markup, escalates, flagged):
    document = page(markup + SCRIPT)
    assert (part_for_browser(document) or [None])[0] is escalates
    assert missing_part(document) is flagged


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<aside>About this example</aside>", True),
        ("<h1>Sorry, your browser is not supported.</h1>", True),
        ("<header><h1>Todos</h1></header><footer>Made by us</footer>", False),
        ("<img src=/lamp.jpg><footer>Made by us</footer>", False),
    ],
)
def test_an_app_that_never_started(markup, expected):
    assert never_started(page(markup + SCRIPT, rendered=True)) is expected
