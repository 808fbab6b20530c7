"""What Lightpanda records of the features that a page used."""

import pytest

from benchmarks.evidence.cases import CLEAN, DOUBTFUL, RESOURCES, document
from tests.browsers.sync_browser import render_request, scripted, shown
from tests.sites import Reply


@pytest.fixture
def site(serve):
    return serve(
        {
            path: Reply(one.body, type=one.content_type, headers=dict(one.headers))
            for path, one in RESOURCES.items()
        }
    )


def doubts_of(lightpanda, site, probes):
    requests = [
        render_request(
            site.url(), document(probe), reply_headers=lowered(probe.headers), records_doubts=True
        )
        for probe in probes.values()
    ]
    return {n: one.doubts for n, one in zip(probes, lightpanda.render_all(requests), strict=True)}


def lowered(headers):
    return {name.lower(): value for name, value in headers.items()}


def test_whatever_lightpanda_lacks_or_fakes_leaves_a_doubt(lightpanda, site):
    found = doubts_of(lightpanda, site, DOUBTFUL)
    assert [name for name, doubts in found.items() if doubts == {}] == []
    assert [name for name, doubts in found.items() if doubts is None] == ["sent away"]


def test_what_it_has_in_full_leaves_none(lightpanda, site):
    assert doubts_of(lightpanda, site, CLEAN) == {name: {} for name in CLEAN}


def test_a_page_that_breaks_the_probes_gives_no_evidence(lightpanda, site):
    body = scripted("document.body.style; document.body.matches = null")
    assert lightpanda.render(site.url(), body, records_doubts=True).doubts is None


@pytest.mark.parametrize("records_doubts", [False, True])
def test_lookups_are_answered_as_in_chromium(browser, site, records_doubts):
    tests = (
        "document.f.q.value === 'a'",
        "document.f.go.id === 'go'",
        "f === document.forms[0] && 'f' in window",
        "document.body.go === undefined && !('go' in document.body)",
        "document.go === undefined && document.go === window.nothing",
        "(document.body.own = 1, Object.hasOwn(document.body, 'own'))",
        "(document.body.style.color = 'red', document.body.style.color === 'red')",
        "window instanceof EventTarget && new Request('/') instanceof Object",
        "!('ontouchstart' in document.documentElement)",
        "({...location}).pathname === '/'",
        "(history.pushState(0, '', '?a'), {...location}.search === '?a')",
        # How Lodash knows a native function.
        "RegExp(String({}.hasOwnProperty).replace(/[()[{]/g, '\\\\$&')"
        ".replace(/function \\w*/, 'function.*')).test(Map)",
    )
    markup = "<form name=f><input name=q value=a><button id=go></button></form>"
    body = scripted(";".join(f"show({test})" for test in tests), markup)
    rendering = browser.render(site.url(), body, records_doubts=records_doubts)
    assert shown(rendering) == ["true"] * len(tests)
