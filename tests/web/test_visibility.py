import pytest

from crawler_project.tiers.audit.comparison import adds_nothing, audited_content
from crawler_project.tiers.leading_text import leading_text
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.checks import judge
from crawler_project.tiers.validity.verdict import Action, Evidence
from crawler_project.web.text import visible_text
from tests.extract.pages import field, page, records

IT = "Quince jelly keeps for a year in a cool and dark cupboard."
INTRO = "<h1>Pantry</h1><p>What keeps, for how long, and where it is best stored.</p>"
NONE = "style='display: none'"
LINKS = "<a href=/a>Quince</a> <a href=/b>Pear</a>"

COLLAPSED = [
    f"<details><summary>Jelly</summary>{IT}</details>",
    f"<div hidden=until-found>{IT}</div>",
    f"<div role=tabpanel hidden>{IT}</div>",
    f"<button aria-controls=x>Jelly</button><p>Fruit</p><div id=x hidden>{IT}</div>",
    f"<a href=#x>Jelly</a><p>Fruit</p><div id=x {NONE}>{IT}</div>",
    f"<h3><button>Jelly</button></h3><div hidden>{IT}</div>",
    f"<dl><dt>Jelly<dd {NONE}>{IT}</dl>",
    f"<div class=MuiCollapse-root style='visibility:hidden'>{IT}</div>",
    f"<div><button>200</button><button>404</button><div>Found</div><div {NONE}>{IT}</div></div>",
    f"<div><button>A</button><button>B</button></div><div><div>a</div><div hidden>{IT}</div></div>",
    f"<section>First slide</section><section hidden aria-hidden=true>{IT}</section>",
    f"<table><tr><td>Pear<tr {NONE}><td>{IT}</table>",
    f"<p>Jelly. <span {NONE}>{IT}</span><a href=#>Read more</a></p>",
    f"<h3>Downloads</h3><div hidden>{LINKS}</div>",
    f"<div {NONE}><main>{f'<p>{IT}</p>' * 10}</main></div>",
    f"<div {NONE}>{f'<p>{IT}</p>' * 20}</div>",
]
NOISE = [
    f"<div hidden>{IT}</div>",
    f"<button>Jelly</button><dialog>{IT}</dialog>",
    f"<button aria-controls=x>Jelly</button><div id=x role=dialog hidden>{IT}</div>",
    f"<div class='modal fade' aria-hidden=true><div class=tab-pane hidden>{IT}</div></div>",
    f"<h2>Jelly</h2><div class=cookie-banner {NONE}>{IT}</div>",
    f"<button>Reply</button><form {NONE}>{IT}<input></form>",
    f"<button>Reply</button><div {NONE}><label>Quince <input></label></div>",
    f"<button aria-controls=x>More</button><div id=x class=mobile-nav hidden>{LINKS}</div>",
    f"<a href=/a>1</a><a href=/b>2</a><button>All</button><div hidden>{LINKS}</div>",
    f"<nav><button>Fruit</button><div class=collapse hidden>{IT}</div></nav>",
    f"<button>Add to basket</button><div {NONE}>Quince is sold out</div>",
    f"<h2>Jelly</h2><p class=error hidden>{IT}</p>",
    f"<p>£4 <span {NONE}>Quince £5</span></p>",
    f"<noscript><p>{IT}</p></noscript>",
]


def readings(markup):
    document = page(markup)
    [record] = records(document, content="text,markdown")
    audited = audited_content(document, (), {}).text
    return [record["text"], record["markdown"], audited, leading_text(document.tree.body)]


@pytest.mark.parametrize("markup", COLLAPSED)
def test_what_is_one_click_away_is_content_for_every_reader(markup):
    if "<main>" not in markup:
        markup = f"<main>{INTRO}{markup}</main>"
    assert ["Quince" in text for text in readings(markup)] == [True] * 4
    assert not adds_nothing(page(markup.replace("Quince", "")), page(markup))


@pytest.mark.parametrize("markup", NOISE)
def test_hidden_noise_stays_out_for_every_reader(markup):
    markup = f"<main>{INTRO}{markup}</main>"
    assert ["Quince" in text for text in readings(markup)] == [False] * 4
    assert adds_nothing(page(markup.replace("Quince", "")), page(markup))


def action(markup):
    return judge(
        Evidence(page=page(f"{markup}<script src=/app.js></script>"), tier=Tier.HTTP)
    ).action


LOGIN = f"<section id=main></section><form {NONE}><input name=user></form>"
POSTS = f"<h1>Jelly</h1><div class=post><p>{IT}</p></div><div class=post><p>{IT}</p></div>"


def test_posts_in_noscript_may_be_about_javascript():
    markup = f"<body><noscript><h1>Sorting in JavaScript</h1>{POSTS}</noscript>"
    assert IT in visible_text(page(markup))


def test_posts_in_noscript_are_the_page_when_it_has_nothing_else():
    markup = f"<body><noscript>{POSTS}</noscript>{LOGIN}"
    assert [text.count(IT) for text in readings(markup)] == [2] * 4
    assert action(markup) is Action.ACCEPT
    assert IT not in visible_text(page(markup + INTRO * 20))


@pytest.mark.parametrize(
    "markup",
    [
        LOGIN,
        f"<body><noscript><h1>Please enable JavaScript</h1>{POSTS}</noscript>",
        f"<div id=root></div><noscript>{POSTS}</noscript>",
        f"{INTRO * 20}<!--$?--><template id='B:0'></template><!--/$-->",
    ],
)
def test_a_page_whose_content_is_not_in_its_html_escalates(markup):
    assert action(markup) is Action.ESCALATE


WAIT, LATE = "<p>Wait</p><a href=/wait>here</a>", "<p>Late <a href=/late>news</a></p>"
STREAMS = {
    "react": (
        f"<!--$?--><template id='B:0'></template><!--$-->{WAIT}<!--/$-->{WAIT}<!--/$-->",
        f"""<div hidden id="S:1"><template id="P:2"></template></div>
        <div hidden id="S:2">{LATE}</div><script>$RS("S:2","P:2");$RC("B:0","S:1")</script>""",
    ),
    "bare, in an element": (
        "<template id='B:0'></template><p>Loading…</p>",
        f"<div hidden id='S:0'>{LATE}</div>",
    ),
    "bare": ("<template id='B:0'></template>Wait", f"<div hidden id='S:0'>{LATE}</div>"),
    "solid": (
        f"<template id=pl-0></template>{WAIT}<!--pl-0-->",
        f"""<template id=0><template id=pl-01></template>Wait<!--pl-01--></template>
        <template id=01>{LATE}</template>""",
    ),
    "hono": (
        f"<template id='H:0'></template>{WAIT}<!--/$-->",
        f"<template data-hono-target='H:0'>{LATE}</template>",
    ),
    "blazor": (
        f"<!--bl:7-->{WAIT}<!--/bl:7-->",
        f"<blazor-ssr><template blazor-component-id=7>{LATE}</template></blazor-ssr>",
    ),
}


@pytest.mark.parametrize(("place", "segments"), STREAMS.values(), ids=STREAMS)
def test_a_streamed_segment_takes_the_place_of_its_fallback(place, segments):
    markup = f"<main>{INTRO}{place}<p>End</p></main>{segments}"
    [record] = records(markup, content="text,markdown,links,html")
    assert record["text"].endswith("stored.\nLate news\nEnd")
    assert record["markdown"].endswith("stored.\n\nLate [news](https://shop.test/late)\n\nEnd")
    assert record["links"] == ["https://shop.test/late"]
    assert record["html"] == markup
    assert field(markup, "main a") == field(markup, "//main//a") == "news"
    assert action(markup) is Action.ACCEPT


def test_streamed_rows_go_into_their_table():
    markup = """<table id=t><tbody><!--$?--><template id="B:0"></template><tr><td>Wait</td></tr>
        <!--/$--></tbody></table><table hidden><tbody id="S:0"><tr><td>Late</td></tr></table>"""
    assert field(markup, "#t") == "Late"


def test_a_canonical_in_the_body_counts_unless_the_head_has_one():
    body = "<body><p>Lamp</p><div hidden><link rel=canonical href=/late></div>"
    assert page(body).relations.canonical == "https://shop.test/late"
    assert page(f"<link rel=canonical href=/a>{body}").relations.canonical == "https://shop.test/a"
