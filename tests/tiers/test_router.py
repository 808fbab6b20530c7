"""Which tier gives a page, or why none does."""

import pytest

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.memory import HOSTILE_FOR, LIFETIME
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.verdict import Action, Verdict
from tests.tiers.checks import no_teasers
from tests.tiers.fakes import FILLED, FULLER, LATE, SHELL, STATIC, rendered
from tests.tiers.pages import BUNDLE, PROSE, framed

WALL = '<title>Just a moment...</title><div id="challenge-error-text">Enable JavaScript</div>'
PRICED = framed(f"{PROSE}<b class=price>9</b>")
TO_LIGHTPANDA = "http:spa_shell lightpanda"


@pytest.fixture
def job(new_job):
    """Without audits, so that every render is the router's own."""
    return new_job(audits=None, checks=[no_teasers])


@pytest.mark.parametrize(
    ("body", "reply"),
    [("<p>Hi", {}), ('{"a": 1}', {"headers": {"content-type": "application/json"}})],
)
def test_a_page_without_scripts_needs_no_browser_and_no_template(new_job, body, reply):
    job = new_job()
    outcome = job.get(body, **reply)
    assert (outcome.path, outcome.route.template, job.renders) == ("http", None, (0, 0))


@pytest.mark.parametrize(
    ("body", "require", "reason"),
    [
        (SHELL, (), "spa_shell"),
        (f"<p>Hi</p>{BUNDLE}", (), "small_body"),
        (STATIC, (".price",), "require"),
        (framed(f"{PROSE}<p class=teaser>…</p>"), (), "check"),
    ],
)
def test_each_reason_leads_one_tier_up_with_the_fetched_body(job, body, require, reason):
    outcome = job.get(body, PRICED, require=require)
    assert outcome.path == f"http:{reason} lightpanda"
    assert outcome.page.text == PRICED
    assert [request.document for request in job.lightpanda.requests] == [outcome.routing.fetched]
    assert not job.chromium.requests


def test_what_lightpanda_leaves_empty_goes_to_chromium(job):
    outcome = job.get(SHELL, "<body>" + BUNDLE, FILLED)
    assert outcome.path == "http:spa_shell lightpanda:spa_shell chromium"
    assert LATE in outcome.page.text
    assert outcome.route.seconds.keys() == {Tier.LIGHTPANDA, Tier.CHROMIUM}


def test_a_selector_that_no_tier_matches_is_named(job):
    error = job.get(STATIC, require=(".price",)).error
    assert (error.reason, error.detail) == ("require", "nothing matches .price, at every tier")
    assert job.renders == (1, 1)


@pytest.mark.parametrize(("status", "transient"), [(404, False), (503, True)])
@pytest.mark.parametrize("force", [None, *Tier])
def test_an_error_status_is_never_rendered(job, status, transient, force):
    error = job.get(SHELL, status=status, force=force).error
    assert (error.reason, error.transient, job.renders) == ("http_status", transient, (0, 0))


def test_a_page_that_never_stops_loading_is_tried_again_later(job):
    error = job.get(framed("Loading…")).error
    assert (error.reason, error.transient) == ("spa_shell", True)


def test_a_users_check_may_fail_a_page_in_its_own_words(new_job):
    job = new_job(checks=[lambda _: Verdict(Action.FAIL, "paywall", "members only")])
    error = job.get(STATIC).error
    assert (error.reason, error.detail) == ("check", "paywall: members only")


@pytest.mark.parametrize("force", [None, Tier.CHROMIUM])
def test_chromium_requests_a_malformed_reply_itself(job, force):
    outcome = job.get(None, heavy=FILLED, force=force)
    assert outcome.path == "http:malformed_reply chromium"
    assert job.chromium.requests[0].document is None
    assert outcome.routing.context.navigations == 1


class TestForcedTier:
    @pytest.mark.parametrize(
        ("tier", "renders"), [("http", (0, 0)), ("lightpanda", (1, 0)), ("chromium", (0, 1))]
    )
    def test_it_is_the_only_one_used(self, new_job, tier, renders):
        job = new_job()
        outcome = job.get(STATIC, FILLED, force=Tier(tier))
        assert (outcome.path, outcome.route.incomplete, job.renders) == (tier, None, renders)

    @pytest.mark.parametrize("tier", [Tier.HTTP, Tier.LIGHTPANDA])
    def test_a_page_that_needed_more_is_flagged(self, job, tier):
        outcome = job.get(SHELL, "<body>" + BUNDLE, FILLED, force=tier)
        assert (outcome.path, outcome.route.incomplete) == (tier, "spa_shell")

    def test_only_html_is_rendered(self, job):
        outcome = job.get("a,b", headers={"content-type": "text/csv"}, force=Tier.CHROMIUM)
        assert (outcome.path, job.renders) == ("http", (0, 0))

    def test_a_missing_selector_fails_the_page(self, job):
        assert job.get(STATIC, require=(".price",), force=Tier.HTTP).error.reason == "require"

    def test_a_browsers_fault_fails_the_page(self, job):
        fault = PageError(Reason.RENDER_FAILED)
        assert job.get(SHELL, fault, FILLED, force=Tier.LIGHTPANDA).error is fault

    def test_only_chromium_tries_a_wall(self, job):
        for tier in (Tier.HTTP, Tier.LIGHTPANDA):
            assert job.get(WALL, FILLED, force=tier).error.reason == "blocked"
        assert job.renders == (0, 0)
        assert job.get(WALL, FILLED, force=Tier.CHROMIUM).path == "http:bot_wall chromium"


class TestWalls:
    def test_a_wall_gets_a_real_navigation_and_no_template(self, job):
        outcome = job.get(WALL + BUNDLE, FILLED, status=503)
        assert (outcome.path, outcome.route.template) == ("http:bot_wall chromium", None)
        assert [request.document for request in job.chromium.requests] == [None]
        assert not job.lightpanda.requests

    def test_so_does_one_that_a_script_puts_up(self, job):
        assert job.get(SHELL, WALL, FILLED).path == "http:spa_shell lightpanda:bot_wall chromium"
        assert job.chromium.requests[0].document is None

    def test_a_wall_that_stays_costs_one_navigation_for_its_host(self, job):
        job.chromium.running.clear()
        outcomes = [job.start(WALL) for _ in range(3)]
        job.finish()
        assert [outcome.error.reason for outcome in outcomes] == ["blocked"] * 3
        assert job.renders == (0, 1)
        assert job.get(WALL, FILLED, host="other").page

    def test_later_jobs_leave_a_hostile_host_alone_for_some_hours(self, job, new_job, clock):
        job.get(WALL)
        clock.now += HOSTILE_FOR - 1
        assert new_job().get(WALL, FILLED).error.reason == "blocked"
        clock.now += 2
        assert new_job().get(WALL, FILLED).page

    def test_only_a_wall_that_chromium_saw_makes_a_host_hostile(self, job):
        assert job.get(WALL, PageError(Reason.TIMEOUT)).error.reason == "timeout"
        assert job.get(WALL, rendered(PROSE, status=404)).error.reason == "http_status"
        job.chromium.problem = "install Chromium"
        error = job.get(WALL).error
        assert error.reason == "blocked"
        assert error.detail == "install Chromium (the page needs it: bot_wall: cloudflare)"
        assert not job.memory.is_hostile("shop.example")


class TestBrowserFaults:
    @pytest.mark.parametrize("reason", ["browser_crash", "render_timeout", "render_failed"])
    def test_chromium_stands_in_for_lightpanda(self, job, reason):
        outcome = job.get(SHELL, PageError(Reason(reason)), FILLED)
        assert outcome.path == f"http:spa_shell lightpanda:{reason} chromium"
        assert job.renders == (2 if reason == "browser_crash" else 1, 1)

    def test_a_crash_gets_one_more_try(self, job):
        assert job.get(SHELL, [PageError(Reason.BROWSER_CRASH), FILLED]).path == TO_LIGHTPANDA

    def test_a_fault_of_the_network_or_of_chromium_fails_the_page(self, job):
        assert job.get(SHELL, PageError(Reason.PROXY), FILLED).error.reason == "proxy"
        assert job.renders == (1, 0)
        assert job.get(SHELL, PageError(Reason.RENDER_TIMEOUT)).error.reason == "render_timeout"

    def test_a_missing_lightpanda_is_logged_once_and_not_held_against_it(self, job, caplog):
        job.lightpanda.problem = "install Lightpanda"
        paths = {job.get(SHELL, FILLED).path for _ in range(5)}
        assert paths == {"http:spa_shell lightpanda:browser_missing chromium"}
        assert caplog.text.count("install Lightpanda") == 1

    def test_a_missing_chromium_says_why_the_page_needs_it(self, job):
        job.chromium.problem = "install Chromium"
        error = job.get(STATIC, require=("h6",)).error
        assert error.reason == "browser_missing"
        assert error.detail == "install Chromium (the page needs it: require: nothing matches h6)"

    def test_lightpanda_is_skipped_after_three_misses_but_tried_now_and_then(self, job):
        def get(light):
            return job.get(SHELL, light, FILLED).path

        failure = PageError(Reason.RENDER_FAILED)
        blank = "<body>" + BUNDLE
        for light in (blank, blank, FILLED, blank, blank, blank):
            get(light)
        assert len(job.lightpanda.requests) == 6
        assert {get(failure) for _ in range(15)} == {"http:spa_shell lightpanda:memory chromium"}
        assert [get(FILLED), get(FILLED)] == [TO_LIGHTPANDA] * 2

    def test_lightpanda_is_not_skipped_if_there_is_no_chromium(self, job):
        for _ in range(3):
            job.get(SHELL, "<body>" + BUNDLE, FILLED)
        job.chromium.problem = "install Chromium"
        assert job.get(SHELL, FILLED).path == TO_LIGHTPANDA


class TestMemory:
    @pytest.fixture(autouse=True)
    def _earlier_job(self, new_job):
        assert new_job().get(STATIC, FILLED).path == "http:audit lightpanda"

    def test_a_job_without_audits_goes_by_it(self, new_job):
        job = new_job(audits=None)
        assert job.get(STATIC, FILLED).path == "http:memory lightpanda"
        assert job.get(STATIC, FILLED, host="other").path == "http"

    def test_a_job_with_audits_confirms_it_whatever_the_budget(self, new_job):
        job = new_job(audits={"budget": 0})
        paths = [job.get(STATIC, FILLED).path for _ in range(2)]
        assert paths == ["http:memory lightpanda", "http:template lightpanda"]

    def test_it_is_forgotten_when_the_site_becomes_static(self, new_job):
        job = new_job(audits={"first": 1})
        assert [job.get(STATIC).path for _ in range(3)] == ["http"] * 3
        assert job.renders == (1, 0)
        assert new_job(audits=None).get(STATIC).path == "http"

    @pytest.mark.parametrize(("audits", "tier"), [(None, "http"), ({}, "lightpanda")])
    def test_it_outlives_a_month_only_if_an_audit_confirms_it(self, new_job, clock, audits, tier):
        for _ in range(5):
            clock.now += LIFETIME / 5 - 1
            assert new_job(audits=audits).get(STATIC, FILLED).path == "http:memory lightpanda"
        clock.now += 10
        assert new_job(audits=None).get(STATIC, FILLED).route.tier == tier

    def test_a_template_that_needed_chromium_skips_lightpanda(self, new_job):
        new_job().get(SHELL, FILLED, FULLER)
        job = new_job()
        assert job.get(SHELL, FILLED, FULLER).path == "http:spa_shell lightpanda:memory chromium"
        assert job.renders == (0, 1)

    def test_a_page_that_no_audit_covered_is_not_remembered(self, new_job):
        job = new_job(audits={"budget": 0})
        outcome = job.get(STATIC, host="other")
        assert job.memory.recall("other.example", outcome.route.template) is None
