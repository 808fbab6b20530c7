"""A render in which the site failed a script is tried again, and teaches nothing."""

import time

import pytest

from crawler_project.browsers.failures import RequestFailure
from crawler_project.tiers.tier import Tier
from tests.sites import Reply, html
from tests.tiers.fakes import FILLED, SHELL, STATIC, rendered
from tests.tiers.pages import PROSE, framed

BUNDLE = RequestFailure("https://shop.example/site.js", "HTTP 502", transient=True, status=502)


def failing(body, **fields):
    return rendered(body, failed_request=str(BUNDLE), outage=BUNDLE, **fields)


@pytest.mark.parametrize(
    ("http", "force", "path"),
    [
        (STATIC, None, "http:audit lightpanda"),
        (SHELL, None, "http:spa_shell lightpanda"),
        (SHELL, Tier.LIGHTPANDA, "lightpanda"),
    ],
)
def test_a_short_outage_is_waited_out(job, http, force, path):
    outcome = job.get(http, [*[failing(http)] * 4, FILLED], FILLED, force=force)
    assert (outcome.path, outcome.routing.failed_request) == (path, None)
    assert outcome.routing.context.waits == [1, 2, 4, 8]


@pytest.mark.parametrize(
    ("markup", "flag"),
    [
        ("<div id=price></div>", "failed_request"),
        ("<p>Now <span class=price></span></p>", "failed_request"),
        ("<div id=price>$9</div>", None),
        ("<div id=modal-root></div><div class=row></div><aside><ul id=tags></ul></aside>", None),
        ("<div hidden><div id=price></div></div>", None),
    ],
)
def test_any_other_failure_counts_where_content_is_left_empty(job, markup, flag):
    gone = RequestFailure("https://cdn.example/app.js", "HTTP 404", status=404, is_script=True)
    body = framed(PROSE + markup)
    outcome = job.get(body, rendered(body, suspects=[gone]))
    assert (outcome.route.incomplete, outcome.routing.context.waits) == (flag, [])


def test_another_sites_outage_is_waited_out_where_content_is_left_empty(job):
    body = framed(f"{PROSE}<div id=price></div>")
    outcome = job.get(body, [rendered(body, suspects=[BUNDLE]), FILLED], FILLED)
    assert (outcome.path, outcome.routing.context.waits) == ("http:audit lightpanda", [1])


def test_one_page_tries_again_for_all(job):
    job.lightpanda.running.clear()
    first = job.start(SHELL, [*[failing(SHELL)] * 3, FILLED], FILLED)
    others = [job.start(SHELL, [failing(SHELL), FILLED], FILLED) for _ in range(5)]
    job.finish()
    assert {one.route.tier for one in (first, *others)} == {"lightpanda"}
    assert not any(one.routing.context.waits for one in others)


def test_a_lasting_failure_is_waited_for_once_and_flags_the_template(job):
    outcomes = [job.get(STATIC, failing(STATIC, scripts=["1"])) for _ in range(20)]
    assert {one.route.incomplete for one in outcomes} == {"failed_request"}
    assert [n for n, one in enumerate(outcomes) if one.routing.context.waits] == [0]
    assert [n for n, one in enumerate(outcomes, 1) if one.routing.renderings] == [1, 2, 3, 16]
    template = outcomes[0].route.template
    assert job.recorder.unproven == {template}
    assert not job.recorder.counts
    assert not job.recorder.verdicts
    assert job.memory.recall("shop.example", template) is None


def test_the_next_clean_audit_decides_and_reads_the_scripts(job):
    job.get(STATIC, failing(STATIC))
    assert job.get(STATIC, FILLED).path == "http:audit lightpanda"
    assert job.lightpanda.requests[-1].reads_scripts
    assert (list(job.recorder.verdicts.values())[-1], job.recorder.unproven) == (
        "lightpanda",
        set(),
    )


def test_what_a_failed_audit_found_is_still_got_for_every_page(job):
    outcomes = [job.get(STATIC, failing(FILLED)) for _ in range(6)]
    assert {one.route.tier for one in outcomes} == {"lightpanda"}
    assert not job.recorder.verdicts


def test_lightpanda_is_not_blamed(job):
    blank = "<div id=root></div><script src=/site.js></script>"
    for _ in range(4):
        assert str(BUNDLE) in job.get(blank, failing(blank)).error.detail
    assert job.get(blank, FILLED).path == "http:spa_shell lightpanda"


def test_a_crawl_outlasts_its_bundles_outage_and_honours_retry_after(shell, serve):
    def bundle(hit):
        if site.paths.count("/app.js") == 1:
            refused.append(time.monotonic())
            return Reply("Slow down", 429, {"Retry-After": "2"})
        return Reply("price.append('$9')", type="text/javascript")

    refused, paths = [], [f"/{number}" for number in range(4)]
    markup = f"{PROSE}<div id=price></div><script src=/app.js></script>"
    site = serve({"/app.js": bundle, "*": lambda hit: html(hit.path, markup)})
    options = {"extract__price": "#price", "router__audit__first": 1}
    run = shell.crawl("batch", url=" ".join(map(site.url, paths)), **options)
    assert [record["extracted"]["price"] for record in run.records] == ["$9"] * 4
    assert [hit.at for hit in site.hits if hit.path == "/app.js"][1] >= refused[0] + 2
