import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.reasons import Reason
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.checks import has_scripts, judge
from crawler_project.tiers.validity.verdict import Action, Evidence, Verdict
from tests.tiers.pages import BUNDLE, PROSE, framed, page

ACCEPT = Verdict(Action.ACCEPT)


def verdict(body, tier=Tier.HTTP, missing=(), extra=(), **reply):
    document = page(body, rendered=tier is not Tier.HTTP, **reply)
    return judge(Evidence(page=document, tier=tier, missing=missing), extra)


@pytest.mark.parametrize(
    ("action", "statuses"),
    [(Action.RETRY, [408, 425, 429, 500, 503]), (Action.FAIL, [302, 401, 403, 404, 410])],
)
def test_an_error_status_never_escalates(action, statuses):
    for status in statuses:
        found = verdict(f"<div id=root></div>{BUNDLE}", status=status)
        assert found == Verdict(action, Reason.HTTP_STATUS, f"HTTP {status}")


def test_a_wall_comes_before_its_status():
    found = verdict("", status=503, headers={"cf-mitigated": "challenge"})
    assert found == Verdict(Action.ESCALATE, Reason.BOT_WALL, "cloudflare")


def test_other_media_stay_on_http():
    json = {"content-type": "application/json"}
    assert verdict('"<script>go()</script>"', headers=json, missing=["h1"]) == ACCEPT


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (BUNDLE, True),
        ("<SCRIPT>go()</SCRIPT>", True),
        ('<script type="module">go()</script>', True),
        ('<body onLoad="go()">', True),
        ('<img src=a.png onload="go()">', True),
        ('<script type="application/ld+json">{}</script>', False),
        ('<script type="text/template"><p>x</p></script>', False),
        ("<!-- <script>go()</script> --><script> </script>", False),
        ("<code>&lt;script&gt; and onload=</code>", False),
    ],
)
def test_only_code_that_runs_is_a_script(markup, expected):
    assert has_scripts(page(markup)) is expected


SHELLS = [
    f'<div id="root"></div><noscript>{PROSE}<img src=pixel.gif></noscript>{BUNDLE}',
    f"<app-root>Loading...</app-root>{BUNDLE}",
    framed('<div id="app">\n</div>'),
    framed(""),
    framed("<h1>Lamps</h1><p>Loading the catalogue…</p>"),
    framed("<h1>{{ lamp.name }}</h1><p>Price: {{ lamp.price }}</p>"),
]


@pytest.mark.parametrize("tier", [Tier.HTTP, Tier.LIGHTPANDA])
@pytest.mark.parametrize("body", SHELLS)
def test_a_shell_escalates(body, tier):
    found = verdict(body, tier)
    assert (found.action, found.reason) == (Action.ESCALATE, Reason.SPA_SHELL)


def test_a_small_body_escalates_only_from_http():
    body = "<h1>Lamps</h1><script>go()</script>"
    assert verdict(body).reason is Reason.SMALL_BODY
    assert verdict(body, Tier.LIGHTPANDA) == ACCEPT


@pytest.mark.parametrize(
    "body",
    [
        "",
        '<div id="root"></div>',
        f'<div id="root" data-reactroot>{PROSE}</div>{BUNDLE}',
        framed(PROSE, after="<noscript>You need to enable JavaScript to run this app.</noscript>"),
        framed(PROSE, after='<div id="app"></div><div id="chat"></div>'),
        framed("<h1>Contact</h1><p>Write to us at the mill, or call in on a weekday morning.</p>"),
        framed("<h1>Loading a kiln</h1><p>Tall pieces go in first.</p>"),
        framed("<h1>Jinja</h1><p>Write <code>{{ name }}</code> to print a variable.</p>"),
        f"<img src=poster.jpg>{BUNDLE}",
        f"<x-card><template shadowrootmode=open>{PROSE}</template></x-card>{BUNDLE}",
    ],
)
def test_no_false_alarm(body):
    assert verdict(body) == ACCEPT


def test_chromium_has_the_last_word_unless_the_page_is_blank_or_still_loading():
    assert verdict(framed("Loading…"), Tier.CHROMIUM).action is Action.RETRY
    assert verdict(f"<canvas></canvas>{BUNDLE}", Tier.CHROMIUM) == ACCEPT
    assert verdict(SHELLS[0], Tier.CHROMIUM).reason is Reason.SPA_SHELL


def test_require_escalates_only_where_a_script_could_meet_it():
    detail = "nothing matches .price"
    assert verdict(PROSE, missing=[".price"]) == Verdict(Action.FAIL, Reason.REQUIRE, detail)
    for tier in Tier:
        assert verdict(PROSE + BUNDLE, tier, missing=[".price"]).action is Action.ESCALATE


def test_a_users_check_follows_the_status_and_precedes_the_rest():
    retry = Verdict(Action.RETRY, Reason.ERROR, "maintenance")
    extra = [lambda evidence: None, lambda evidence: retry]
    assert verdict(SHELLS[0], extra=extra) is retry
    assert verdict("", status=404, extra=extra).action is Action.FAIL


@given(st.lists(st.sampled_from(["<div id=root>", "</div>", "<main>", "Loading…", "{{ a }}", "<"])))
def test_a_page_without_scripts_never_escalates(pieces):
    assert verdict("".join(pieces)) == ACCEPT
