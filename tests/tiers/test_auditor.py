"""Which pages are audited, and what follows for the rest of their template."""

import json
from contextlib import closing

import pytest

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.audit.auditor import ProbeAuditor
from crawler_project.tiers.audit.state_provider import TemplateStateProvider
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.tier import Tier
from tests.tiers.fakes import FILLED, FULLER, LATE, SHELL, STATIC, rendered
from tests.tiers.pages import PROSE, framed

FAULT = PageError(Reason.RENDER_FAILED)


def audited(job, count, *answers):
    """Which of ``count`` pages, numbered from 1, went to a browser."""
    return [n for n in range(1, count + 1) if job.get(*answers).routing.renderings]


class TestPromotion:
    def test_a_static_template_stays_on_http_with_a_shrinking_sample(self, job):
        assert audited(job, 20, STATIC) == [1, 2, 16]
        assert job.recorder.counts == {"audits": 3}
        assert list(job.recorder.verdicts.values()) == [Tier.HTTP]
        assert not job.chromium.requests

    def test_a_miss_promotes_the_template_and_its_render_is_reused(self, job):
        first, second = job.get(STATIC, FILLED), job.get(STATIC, FILLED)
        assert (first.path, second.path) == ("http:audit lightpanda", "http:template lightpanda")
        assert LATE in first.route.escalations[0].detail
        assert LATE in first.page.text
        assert job.recorder.verdicts == {first.route.template: Tier.LIGHTPANDA}
        assert job.recorder.counts == {"audits": 2, "misses": 1}
        assert job.renders == (2, 1)

    def test_other_templates_are_left_alone(self, job):
        job.get(STATIC, FILLED)
        assert job.get(framed(PROSE, script="<script src=/blog.js></script>")).path == "http"

    def test_lightpanda_is_audited_in_chromium(self, job):
        assert job.get(STATIC, FILLED, FULLER).path == "http:audit lightpanda:audit chromium"
        assert job.get(STATIC, FILLED, FULLER).path == "http:template lightpanda:template chromium"
        assert job.renders == (1, 2)

    def test_a_late_sample_still_promotes(self, job):
        for _ in range(15):
            job.get(STATIC)
        assert job.get(STATIC, FILLED).path == "http:audit lightpanda"

    def test_a_verdict_from_another_worker_only_ever_raises_the_tier(self, job):
        template = job.get(STATIC).route.template
        provider = TemplateStateProvider(job.auditor, job.memory)
        provider.apply_verdict(f"{template} chromium", None)
        provider.apply_verdict(f"{template} lightpanda", None)
        assert job.get(STATIC).path == "http:template lightpanda:template chromium"

    def test_the_next_worker_does_not_repeat_a_hosts_audits(self, job, new_job):
        audited(job, 10, STATIC)
        states = TemplateStateProvider(job.auditor, job.memory).describe(["shop.example"])
        successor = new_job()
        provider = TemplateStateProvider(successor.auditor, successor.memory)
        provider.adopt("shop.example", json.loads(json.dumps(states["shop.example"])), 0)
        assert audited(successor, 10, STATIC) == [6]

    def test_a_host_that_comes_back_undoes_no_audit_that_has_ended_since(self, job):
        provider = TemplateStateProvider(job.auditor, job.memory)
        audited(job, 1, STATIC)
        states = provider.describe(["shop.example"])
        audited(job, 9, STATIC)
        provider.adopt("shop.example", json.loads(json.dumps(states["shop.example"])), 0)
        assert audited(job, 10, STATIC) == [6]

    def test_a_large_page_is_audited_only_if_its_template_has_had_no_audit(self, job):
        assert audited(job, 3, framed(PROSE * 80 + "<div class=more></div>")) == [1]
        assert audited(job, 2, STATIC) == [1]


class TestInconclusiveAudits:
    @pytest.mark.parametrize("light", [FAULT, "<body><script>1</script>"])
    def test_chromium_audits_what_lightpanda_cannot(self, job, light):
        outcome = job.get(STATIC, light, FILLED)
        assert (outcome.route.escalations[0].reason, outcome.route.tier) == ("audit", "chromium")
        assert job.renders == (1, 1)

    @pytest.mark.parametrize("answer", [FAULT, framed("Sorry, something went wrong on our side.")])
    def test_a_failed_or_wiped_render_proves_nothing(self, job, answer):
        outcome = job.get(STATIC, answer)
        assert (outcome.path, outcome.route.unaudited) == ("http", True)
        assert not job.recorder.verdicts

    def test_nor_does_one_whose_request_for_data_failed(self, job):
        outcome = job.get(STATIC, rendered(STATIC, failed_request="/api: HTTP 503"))
        assert (outcome.path, outcome.route.incomplete) == ("http", "failed_request")
        assert not job.recorder.verdicts

    def test_a_script_that_leaves_for_an_error_fails_only_its_page(self, job):
        gone = rendered("Not found", status=404, url="https://shop.example/gone")
        assert job.get(STATIC, gone).error.reason == "http_status"
        assert job.get(STATIC).path == "http"

    def test_without_browsers_pages_are_unaudited_and_the_budget_is_kept(self, job):
        job.lightpanda.problem = job.chromium.problem = "not installed"
        assert job.get(STATIC).route.unaudited
        assert job.plan.credit >= 200


class TestWaiting:
    @pytest.fixture
    def job(self, new_job):
        job = new_job(audits={"first": 1})
        job.lightpanda.running.clear()
        return job

    @pytest.mark.parametrize(
        ("light", "path"), [(STATIC, "http"), (FILLED, "http:template lightpanda")]
    )
    def test_a_page_waits_for_its_templates_first_verdict(self, job, light, path):
        first, second = job.start(STATIC, light), job.start(STATIC, light)
        assert (second.page, job.renders) == (None, (1, 0))
        assert (first.routing.context.held, second.routing.context.held) == (True, True)
        job.finish()
        assert (second.path, second.route.provisional) == (path, False)

    def test_pages_past_the_limit_are_provisional(self, job):
        job.auditor.max_waiting = 1
        for host in ("shop", "other"):
            job.lightpanda.running.clear()
            _, waiting, extra = [job.start(STATIC, FILLED, host=host) for _ in range(3)]
            assert waiting.page is None
            assert (extra.path, extra.route.provisional) == ("http", True)
            assert not extra.route.unaudited
            job.finish()

    def test_no_page_waits_for_a_later_sample(self, job):
        audited(job, 15, STATIC)
        job.lightpanda.running.clear()
        sample, following = job.start(STATIC), job.start(STATIC)
        assert (sample.page, following.path, following.route.provisional) == (None, "http", False)
        job.finish()

    def test_a_failed_audit_frees_those_that_wait(self, job):
        job.start(STATIC, FAULT)
        waiting = job.start(STATIC)
        job.finish()
        assert (waiting.path, waiting.route.unaudited) == ("http", True)


class TestBudget:
    def test_pages_past_it_say_that_they_are_unaudited(self, new_job):
        job = new_job(audits={"budget": 2})
        outcomes = [job.get(STATIC, host=host) for host in "abc"]
        assert [outcome.route.unaudited for outcome in outcomes] == [False, False, True]
        assert job.renders == (2, 0)

    def test_its_last_quarter_is_for_pages_with_placeholders(self, new_job):
        job = new_job(audits={"budget": 4})
        outcomes = [job.get(framed(PROSE), host=host) for host in "abcd"]
        assert [outcome.route.unaudited for outcome in outcomes] == [False] * 3 + [True]
        assert not job.get(STATIC).route.unaudited

    def test_a_miss_earns_more(self, new_job):
        job = new_job(audits={"budget": 1})
        assert {job.get(STATIC, FILLED, host=host).route.tier for host in "abc"} == {"lightpanda"}


class TestLightpandasGaps:
    @staticmethod
    def using(*gaps, body=FILLED):
        return rendered(body, gaps={Reason(gap): "a detail" for gap in gaps})

    @pytest.fixture
    def job(self, new_job):
        return new_job(audits=None)

    def test_a_gap_that_cost_content_sends_only_the_pages_with_it_to_chromium(self, job):
        canvas = self.using("script_error", "canvas")
        assert job.get(SHELL, canvas, FULLER).path == "http:spa_shell lightpanda:canvas chromium"
        assert job.get(SHELL, canvas, FILLED).path == "http:spa_shell lightpanda:canvas chromium"
        assert job.get(SHELL, FILLED).path == "http:spa_shell lightpanda"

    def test_a_gap_is_harmless_after_two_checks(self, job):
        assert {job.get(SHELL, self.using("canvas")).route.tier for _ in range(4)} == {"lightpanda"}
        assert job.renders == (4, 2)

    def test_without_chromium_only_a_gap_that_leaves_no_sign_fails_the_page(self, job):
        job.chromium.problem = "install Chromium"
        assert job.get(SHELL, self.using("script_error")).route.tier == "lightpanda"
        assert job.get(SHELL, self.using("canvas")).error.reason == "browser_missing"

    def test_a_check_in_chromium_serves_as_an_audit_whatever_the_budget(self, new_job):
        job = new_job(audits={"budget": 0})
        assert job.get(SHELL, FILLED).route.unaudited
        assert not job.get(SHELL, self.using("canvas")).route.unaudited

    def test_an_audit_with_a_gap_asks_chromium_too(self, new_job):
        outcome = new_job().get(STATIC, self.using("canvas", body=STATIC), FILLED)
        assert outcome.path == "http:audit lightpanda:canvas chromium"

    def test_but_only_once_if_that_shows_no_more(self, new_job):
        job = new_job()
        audited(job, 2, STATIC, self.using("canvas", body=STATIC))
        assert job.renders == (2, 1)


CLEAN = rendered(FILLED, doubts={})
MEASURED = rendered(FILLED, doubts={"layout": "offsetWidth"})


class TestEvidence:
    @pytest.fixture
    def job(self, job):
        """One whose first clean template has had its audit."""
        job.get(SHELL, CLEAN, host="first")
        assert job.renders == (1, 1)
        return job

    @staticmethod
    def checked(outcomes):
        return [n for n, one in enumerate(outcomes, 1) if Tier.CHROMIUM in one.routing.renderings]

    def test_a_clean_template_is_first_audited_at_its_16th_page(self, job):
        outcomes = [job.get(SHELL, CLEAN) for _ in range(64)]
        assert self.checked(outcomes) == [16, 64]
        assert not any(one.route.unaudited or one.route.provisional for one in outcomes)

    def test_evidence_is_recorded_only_on_a_templates_first_64_pages(self, job):
        assert self.checked([job.get(SHELL, CLEAN) for _ in range(70)]) == [16, 64]
        assert sum(one.records_doubts for one in job.lightpanda.requests[1:]) == 64

    def test_a_late_miss_of_http_leaves_none_and_so_is_audited(self, job):
        audited(job, 15, STATIC)
        assert job.get(STATIC, CLEAN, FULLER).path == "http:audit lightpanda:audit chromium"

    def test_a_runs_16th_clean_template_is_audited_at_once(self, job):
        outcomes = [job.get(SHELL, CLEAN, host=f"shop{n}") for n in range(20)]
        assert self.checked(outcomes) == [15]

    @pytest.mark.parametrize(
        "light",
        [
            MEASURED,
            rendered(FILLED, doubts=None),
            rendered(FILLED, doubts={}, cut_short=Reason.RENDER_TIMEOUT),
            rendered(framed(f"{PROSE}<div id=reviews></div>"), doubts={}),
            rendered(framed(f"{PROSE}<p>Maps are not supported here.</p>"), doubts={}),
        ],
    )
    def test_a_page_with_a_doubt_is_audited_after_clean_ones(self, job, light):
        job.get(SHELL, CLEAN)
        assert job.get(SHELL, light, FULLER).path == "http:spa_shell lightpanda:audit chromium"

    def test_each_kind_of_doubt_is_audited_once_and_the_samples_stay(self, job):
        styled = rendered(FILLED, doubts={"style": "matchMedia"})
        pages = [MEASURED, CLEAN, MEASURED, styled, *[styled] * 60]
        assert self.checked([job.get(SHELL, one) for one in pages]) == [1, 4, 64]

    def test_the_audit_of_a_clean_page_does_not_speak_for_one_with_a_doubt(self, job):
        assert job.get(SHELL, MEASURED, FULLER, host="first").route.tier == "chromium"

    def test_after_a_miss_on_a_clean_page_every_template_is_audited(self, new_job):
        job = new_job()
        assert job.get(SHELL, CLEAN, FULLER).route.tier == "chromium"
        assert self.checked([job.get(SHELL, CLEAN, host=host) for host in "ab"]) == [1, 2]

    def test_a_sample_that_proved_nothing_is_taken_again(self, new_job):
        job = new_job()
        job.get(SHELL, CLEAN, FAULT)
        assert self.checked([job.get(SHELL, CLEAN, host=host) for host in "ab"]) == [1]

    def test_without_a_sample_clean_pages_say_that_they_are_unaudited(self, new_job):
        job = new_job()
        job.chromium.problem = "not installed"
        assert all(job.get(SHELL, CLEAN, host=host).route.unaudited for host in "ab")

    def test_clean_pages_do_not_outweigh_a_remembered_miss(self, job, new_job):
        template = job.get(SHELL, MEASURED, FULLER).route.template
        job.memory.flush()
        later = new_job()
        later.get(SHELL, CLEAN, host="first")
        tiers = {later.get(SHELL, CLEAN, FULLER).route.tier for _ in range(20)}
        assert tiers == {later.memory.recall("shop.example", template)} == {Tier.CHROMIUM}

    def test_a_clean_page_is_compared_if_chromium_has_rendered_it_already(self, job):
        whole = framed(f"{PROSE * 9}<div class=more></div>")
        wiped = rendered(framed(f"<p>{LATE}. {LATE}. {LATE}.</p>"), doubts={})
        fuller = framed(f"{PROSE * 9}<div class=more>{LATE}</div>")
        assert job.get(whole, wiped, fuller).path == "http:audit lightpanda:audit chromium"

    def test_a_sample_with_a_failed_request_is_taken_again_after_many_audits(self, job):
        styled = rendered(FILLED, doubts={"style": "matchMedia"})
        failed = rendered(FILLED, failed_request="/api: 404")
        pages = [(MEASURED,), *[(styled,)] * 62, (styled, failed), (styled,), (styled,)]
        assert self.checked([job.get(SHELL, *one) for one in pages]) == [1, 2, 64, 65]

    def test_a_probe_excuses_no_page(self, new_job):
        job = new_job(kind=ProbeAuditor)
        assert self.checked([job.get(SHELL, CLEAN, host=host) for host in "ab"]) == [1, 2]


LOOKUP = "document.getElementById('reviews').append(text)"


def get(job, markup, code=LOOKUP, *, gains=""):
    """A page with ``markup``, whose script file is ``code`` and adds ``gains``."""
    return job.get(framed(PROSE + markup), rendered(framed(PROSE + markup + gains), scripts=[code]))


class TestFamilies:
    def test_empty_elements_that_no_script_names_share_a_template(self, job):
        outcomes = [get(job, f"<p class='leftover-{name}'></p>") for name in "abcde"]
        assert len({outcome.route.template for outcome in outcomes}) == 1
        assert job.renders == (2, 0)

    @pytest.mark.parametrize("code", [LOOKUP, "import('/shop.js')"])
    def test_one_that_a_script_names_or_may_yet_name_is_a_new_template(self, job, code):
        first, _ = get(job, "", code), get(job, "", code)
        outcome = get(job, "<div id=reviews></div>", code, gains=LATE)
        assert outcome.path == "http:audit lightpanda"
        assert outcome.route.template != first.route.template

    def test_nothing_is_merged_if_the_scripts_could_not_be_read(self, job):
        outcomes = [job.get(framed(f"{PROSE}<p class='leftover-{name}'></p>")) for name in "ab"]
        assert len({outcome.route.template for outcome in outcomes}) == 2

    def test_a_new_template_waits_until_the_scripts_are_read(self, job):
        job.lightpanda.running.clear()
        first = job.start(framed(PROSE), rendered(framed(PROSE), scripts=[LOOKUP]))
        second = job.start(framed(f"{PROSE}<p class=leftover></p>"))
        assert (second.page, second.routing.context.held, job.renders) == (None, True, (1, 0))
        job.finish()
        assert second.route.template == first.route.template


class TestMountPoints:
    REVIEWS = "<div id=reviews><p>Nobody has written one.</p></div>"

    @pytest.mark.parametrize("code", [LOOKUP, "document.querySelector('#reviews p').remove()"])
    def test_only_the_pages_with_an_element_that_gained_content_are_rendered(self, job, code):
        for _ in range(2):
            get(job, "", code)
        paths = [get(job, self.REVIEWS, code, gains=LATE).path for _ in range(2)]
        assert paths == ["http:audit lightpanda", "http:template lightpanda"]
        assert not get(job, "<h2 id=other>Section</h2>", code).routing.renderings
        assert job.recorder.counts["misses"] == 1

    def test_a_harmless_element_costs_two_audits_however_many_pages_come_at_once(self, job):
        for _ in range(2):
            get(job, "")
        job.lightpanda.running.clear()
        outcomes = [job.start(framed(PROSE + self.REVIEWS)) for _ in range(5)]
        job.finish()
        assert {outcome.path for outcome in outcomes} == {"http"}
        assert job.recorder.counts == {"audits": 4}

    def test_a_templates_own_audit_counts_as_one_of_the_two(self, job):
        get(job, "")
        assert audited(job, 5, framed(PROSE + self.REVIEWS)) == [1, 2]

    def test_they_get_only_the_first_half_of_the_budget(self, new_job):
        job = new_job(audits={"budget": 4})
        for _ in range(2):
            get(job, "")
        assert not get(job, self.REVIEWS).routing.renderings


class TestProbes:
    def test_every_page_is_tried_at_every_tier_and_on_its_own(self, new_job):
        job = new_job(kind=ProbeAuditor, audits={"budget": 0})
        assert job.get(STATIC, FILLED).path == "http:audit lightpanda"
        assert job.get(STATIC, STATIC, FILLED).path == "http:audit lightpanda:audit chromium"
        static = job.get(STATIC)
        assert (static.path, static.route.unaudited) == ("http", False)
        assert job.renders == (3, 3)
        assert not job.recorder.verdicts


def test_a_table_of_contents_that_copies_the_headings_is_no_miss(job):
    article = f"<h2>Wiring <a href=#wiring>\u200b</a></h2><h2>Care ¶</h2>{PROSE}"
    contents = "<ul><li><a href=#wiring>Wiring</a><li><a href=#care>Care</a></ul>"
    assert job.get(framed(article), framed(contents + article)).path == "http"


def test_a_promotion_is_in_the_memorys_file_before_its_page_ends(job, tmp_path, clock):
    template = job.get(STATIC, FILLED).route.template
    with closing(TierMemory(tmp_path / "tiers.sqlite", clock)) as memory:
        assert memory.recall("shop.example", template) is Tier.LIGHTPANDA


def test_a_resumed_job_tells_the_memory_of_a_stored_promotion(new_job):
    template = new_job().get(STATIC).route.template
    resumed = new_job()
    resumed.auditor.promote(template, Tier.LIGHTPANDA)
    resumed.get(STATIC, FILLED)
    assert resumed.memory.recall("shop.example", template) is Tier.LIGHTPANDA
