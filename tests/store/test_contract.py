"""What every store promises. Each test runs on SQLite and on PostgreSQL."""

import json
import time

import pytest

from crawler_project.errors import StoreError, UsageError
from crawler_project.reasons import Reason
from crawler_project.refresh.changes import PageChange
from crawler_project.store import notes
from crawler_project.store.values import (
    NOT_UNIQUE,
    CacheValidators,
    CommitBatch,
    FillCounts,
    HostBacklog,
    HttpExchange,
    InputRow,
    KeptPage,
    PageLinks,
    PageRecords,
    PageResult,
    PageState,
)
from crawler_project.tiers.tier import Tier
from crawler_project.web.facts import PageFacts, RedirectHop, ScriptGap
from crawler_project.web.links import Link
from tests.store.sync_store import done, entry

REFRESH = {notes.REFRESH: {"started_at": 0, "ceiling": None}}


def flat(groups):
    return [one for group in groups for one in group]


def test_a_page_is_entered_once_and_claimed_by_priority(store):
    entries = [
        entry(1),
        entry(-(2**63), priority=5, referrer=1),
        entry(1, priority=9),
        entry(3, "b"),
    ]
    assert store.put(entries=entries).queued == {
        "a": HostBacklog((0, -9)),
        "b": HostBacklog((0, 0)),
    }
    assert store.backlog() == {"a": HostBacklog((0, -5)), "b": HostBacklog((0, 0))}
    [first] = store.lease(count=1).values()
    assert (first.id, first.epoch, first.referrer) == (-(2**63), 1, "http://a/1")
    rest = store.claim({"a": 5})["a"]
    assert ([lease.id for lease in rest.leases], rest.backlog) == ([1], None)
    assert store.known([1, 3, 4]) == {1, 3}


def test_a_better_way_to_a_skipped_page_queues_it(store):
    skipped = {"state": PageState.SKIPPED, "reason": Reason.DEPTH}
    robots = entry(3, state=PageState.SKIPPED, reason=Reason.ROBOTS)
    store.put(entries=[entry(1, **skipped), entry(1), entry(2, **skipped), robots, entry(3)])
    assert store.states == {1: PageState.QUEUED, 2: PageState.SKIPPED, 3: PageState.SKIPPED}
    assert store.known([1, 2, 3]) == {1, 3}
    assert store.requeue_within_depth({1: 1, 2: 1, 3: 2}) == 1
    assert store.lease()[2].depth == 1


def test_only_the_latest_lease_commits_and_only_once(store):
    old = store.leased(1)[1]
    store.put(results=[PageResult(old, PageState.QUEUED)])
    new = store.lease()[1]
    assert (new.epoch, new.attempts) == (2, 1)
    assert store.put(results=[done(old)]).done == 0
    assert store.put(results=[done(old), done(new), done(new)]).done == 1
    assert store.put(results=[done(new)]).done == 1
    assert store.pages == [1]


def test_a_retry_waits_until_it_is_due(store):
    due = time.time() + 1000
    store.put(results=[PageResult(store.leased(1)[1], PageState.QUEUED, due=due)])
    assert store.claim({"a": 1})["a"] == ([], HostBacklog((1, 0), due))


def test_max_pages_is_decided_in_the_commit(store):
    results = [done(lease) for lease in store.leased(1, 2, 3).values()]
    assert store.put(2, results=results).done == 2
    assert (store.pages, store.states[3]) == ([1, 2], PageState.QUEUED)


def test_max_pages_per_host_is_decided_in_the_commit(store):
    store.index_done_pages()
    store.put(entries=[entry(4, "b")])
    leases = store.leased(1, 2, 3) | store.lease("b")
    store.commit(CommitBatch(results=[done(leases[1])]), None, 2)
    store.commit(CommitBatch(results=[done(leases[page]) for page in (2, 3, 4)]), None, 2)
    assert (store.pages, store.states[3]) == ([1, 2, 4], PageState.SKIPPED)
    assert store.count_done(["a", "b", "c"]) == {"a": 2, "b": 1}


def test_unique_keys_hold_within_a_batch_and_across_batches(store):
    leases = store.leased(1, 2, 3, 4)
    store.put(results=[done(leases[page], keys={0: [7]}) for page in (1, 2)])
    store.put(results=[done(leases[3], keys={0: [8, 7]}), done(leases[4], keys={0: [8]})])
    assert store.pages == [1, 4]
    assert store.drops() == [("http://a/2", NOT_UNIQUE), ("http://a/3", NOT_UNIQUE)]
    assert store.totals().reasons[PageState.DONE, Reason.DROPPED] == 2


def test_equal_content_and_redirects_make_duplicates(store):
    leases = store.leased(1, 2, 3, 4, 5, 6)
    store.put(results=[done(leases[page], fingerprint=9) for page in (1, 2)])
    store.put(
        results=[
            done(leases[3], fingerprint=9),
            done(leases[4], final=Link("http://a/5", 5)),
            done(leases[5]),
            done(leases[6], final=Link("http://a/5", 5)),
        ]
    )
    assert store.pages == [1, 4]
    originals = {one.id: one.original_id for one in store.outcomes(PageState.DUPLICATE)}
    assert originals == {2: 1, 3: 1, 5: 4, 6: 4}
    assert store.edges([5]) == [PageLinks(free=[4])]


def test_a_redirects_target_can_be_claimed_by_one_page_only(store):
    leases, target = store.leased(1, 2), Link("http://a/5", 5)
    assert [store.claim_redirect(leases[page], target) for page in (1, 2, 1)] == [True, False, True]
    assert not store.claim_redirect(leases[1], Link("http://a/2", 2))
    store.put(entries=[entry(5)], results=[done(leases[1], final=target)])
    assert store.pages == [1]
    assert not store.lease()


def test_a_promotion_repairs_pages_and_holds_back_provisional_records(store):
    leases = store.leased(1, 2, 3, 4)
    early = {"template": -5, "tier": Tier.HTTP, "provisional": True}
    store.put(results=[done(leases[1]), done(leases[2], **early), done(leases[4])])
    assert len(store.records(0, 9, settled_only=True)) == 1
    version, last = store.records_version(), store.records(0, 9)[-1][0]
    receipt = store.put(verdicts={-5: Tier.LIGHTPANDA}, results=[done(leases[3], **early)])
    assert (receipt.done, store.pages) == (2, [1, 4])
    assert store.records_version() != version
    store.put(verdicts={-5: Tier.HTTP})
    assert store.verdicts() == {-5: Tier.LIGHTPANDA}
    again = store.lease().values()
    store.put(results=[done(lease, template=-5, tier=Tier.LIGHTPANDA) for lease in again])
    assert len(store.records(last, 9, settled_only=True)) == 2
    assert (store.count_records(last), store.totals().counts["repairs"]) == (2, 2)


def test_a_template_that_lost_its_audit_gets_one_page_again(store):
    early = {"template": 5, "tier": Tier.HTTP, "provisional": True}
    store.put(results=[done(lease, **early) for lease in store.leased(1, 2).values()])
    assert store.requeue_deferred() == 1
    assert store.put(results=[done(store.lease()[1])]).done == 2
    assert (store.requeue_deferred(), store.pages) == (0, [2, 1])


@pytest.mark.parametrize("killed", [False, True])
def test_pages_that_went_by_a_failed_audit_are_all_queued_again_once(store, killed):
    early = {"template": 5, "tier": Tier.HTTP, "provisional": True}
    store.put(results=[done(lease, **early) for lease in store.leased(1, 2, 3).values()])
    if killed:
        assert store.requeue_deferred() == 1
        store.put(results=[done(store.lease()[1], template=5, tier=Tier.HTTP)])
    store.put(notes={notes.UNPROVEN.note("5"): True})
    assert (store.requeue_deferred(), store.pages) == (3, [])
    assert store.put(results=[done(lease, **early) for lease in store.lease().values()]).done == 3
    assert store.requeue_deferred() == 0


def test_a_page_is_repaired_in_the_commit_that_finishes_it(store):
    receipt = store.put(results=[done(lease) for lease in store.leased(1, 2).values()], repairs={2})
    assert (receipt.done, store.pages, list(store.lease())) == (1, [1], [2])


def test_exchanges_commit_with_their_page_and_are_replaced_by_a_repair(store):
    def fetched(lease, data):
        return done(lease, exchanges=[HttpExchange(lease.id, data, "")])

    first = store.leased(1, 2, 3)
    store.put(results=[fetched(first[1], b"old"), fetched(first[2], b"\0"), done(first[3])])
    store.put(repairs={1})
    store.put(results=[fetched(first[1], b"stale"), fetched(store.lease()[1], b"new")])
    assert store.exchanges() == [(2, 2, b"\0"), (1, 1, b"new")]
    assert store.count_unarchived() == 1


def test_failures_are_queued_again_by_reason(store):
    leases = store.leased(1, 2)
    reasons = {1: Reason.DNS, 2: Reason.TIMEOUT}
    store.put(
        results=[PageResult(leases[page], PageState.FAILED, why) for page, why in reasons.items()]
    )
    assert store.requeue(PageState.FAILED, [Reason.DNS, Reason.TLS]) == 1
    assert list(store.lease()) == [1]
    assert store.requeue(PageState.FAILED) == 1


def test_notes_and_counts(store):
    long = "".join(map(str, range(4000)))
    store.put(notes={("k", "a"): [1], ("k", long): {"b": "\0"}, ("l", "a"): 2}, counts={"n": 2})
    store.put(notes={("k", "a"): None, ("l", "a"): False}, counts={"n": 3})
    assert (store.notes("k"), store.notes("l")) == ({long: {"b": "\0"}}, {"a": False})
    assert store.totals().counts["n"] == 5


def test_any_text_is_kept(store):
    text = "it's \\ \\' ; -- ? ?1 {0} %s $$ é 🦆 \0"
    record = json.dumps({"text": text}, ensure_ascii=False)
    kept = KeptPage("{}", bytes(range(256)))
    result = done(store.leased(1)[1], records=[record], detail=text, drops=[text], kept=kept)
    host = "".join(map(str, range(3000)))
    store.put(results=[result], entries=[entry(2, host)], rows=[InputRow(1, 1, text, None)])
    assert store.records_of([1]) == [(1, record)]
    assert store.outcomes_of([1])[1].detail[:-1] == text[:-1]
    assert flat(store.kept_pages()) == [(1, kept)]


def test_what_readers_are_told(store):
    rows = [InputRow(1, 1, "one", '{"c": "x"}'), InputRow(2, 2, "two", None)]
    entries = [entry(1), entry(2), entry(3, depth=1, referrer=1)]
    store.put(entries=entries, rows=[*rows, InputRow(3, 1, "one again", None), rows[0]])
    leases = store.lease()
    facts = {"tier": Tier.HTTP, "status_code": 200, "duration_ms": 7, "fingerprint": 1}
    edges, fills = PageLinks([2], [3], [-4]), FillCounts(2, {"price": 1})
    first = done(leases[1], edges=edges, fills=fills, escalations=[Reason.AUDIT], **facts)
    failed = PageResult(leases[3], PageState.FAILED, Reason.HTTP_STATUS, status_code=404)
    store.put(results=[first, done(leases[2], **facts), failed], pageless_records=['{"page": 0}'])

    assert store.pages == [0, 1]
    assert flat(store.links()) == [(1, (2, 3, -4))]
    assert store.edges([1, 3]) == [((2,), (3,), (-4,))]
    assert flat(store.roots()) == [(1, "http://a/1", True), (2, "http://a/2", True)]
    assert flat(store.record_pages())[0] == (store.records(0, 2)[1][0], 1)
    assert [account.records for account in store.input_outcomes()] == [['{"page": 1}']] * 3
    assert store.outcomes_of([1])[1].columns == {"c": "x"}
    totals, fetch_stats = store.totals(), store.fetch_stats(5)
    assert (totals.records, totals.broken, totals.fills, totals.tiers) == (
        2,
        1,
        fills,
        {Tier.HTTP: 1},
    )
    assert fetch_stats[:3] == ({"audit": 1}, {200: 2, 404: 1}, {Tier.HTTP: {7: 1}})
    assert fetch_stats.hosts == {
        "a": {PageState.DONE: 1, PageState.DUPLICATE: 1, PageState.FAILED: 1}
    }


def test_a_revisit_brings_what_older_reading_rules_made(store):
    kept, leases = KeptPage("{}", b"body"), store.leased(1, 2, 3)
    store.put(results=[done(leases[1]), done(leases[2], records=[], kept=kept)])
    rules = {notes.READING_RULES: {"version": 1, "after": store.last_position()}}
    store.put(results=[done(leases[3], kept=kept)], notes=rules)
    store.revisit({1: 3, 2: 2, 3: 1}, REFRESH)
    earlier = {page: lease.earlier for page, lease in store.lease().items()}
    assert earlier == {1: ('{"page": 1}', None), 2: (None, kept), 3: None}


def test_a_refresh_tells_what_changed(store):
    facts = {"tier": Tier.HTTP, "etag": "e"}
    first = store.leased(1, 2, 3, 4, 5).values()
    store.put(results=[done(lease, fingerprint=min(lease.id, 4), **facts) for lease in first])
    assert [page.id for page in flat(store.visited())] == [1, 2, 3, 4, 5]
    store.revisit({1: 4, 2: 3, 3: 2, 4: 1}, REFRESH)
    leases = store.lease()
    assert leases[1].validators == CacheValidators(1, "e", None)
    receipt = store.put(
        results=[
            PageResult(leases[1], PageState.SKIPPED, Reason.NOT_MODIFIED),
            PageResult(leases[2], PageState.FAILED, Reason.TIMEOUT),
            PageResult(leases[3], PageState.FAILED, Reason.HTTP_STATUS, status_code=404),
            done(leases[4], records=['{"page": 40}'], fingerprint=40),
        ]
    )
    assert (receipt.done, store.pages, list(store.lease())) == (3, [1, 2, 40], [5])
    assert store.totals().changes == dict.fromkeys(set(PageChange) - {PageChange.ADDED}, 1)
    assert [json.loads(row) for _, row in store.changes(0, 9)] == [
        {"url": "http://a/3", "change": "removed", "field": None, "old": None, "new": None},
        {"url": "http://a/4", "change": "changed", "field": "page", "old": 4, "new": 40},
    ]


def test_a_new_lastmod_makes_a_page_due(store):
    store.put(entries=[entry(1, request='{"lastmod": 1}'), entry(2, request='{"lastmod": 1}')])
    store.put(results=[done(lease) for lease in store.lease().values()])
    store.revisit({}, {notes.REFRESH: {"started_at": time.time() + 1, "ceiling": None}})
    store.put(entries=[entry(1, request='{"lastmod": 1}'), entry(2, request='{"lastmod": 2}')])
    assert list(store.lease()) == [2]


def test_records_are_replaced_whole_or_not_at_all(store):
    store.put(results=[done(lease, keys={0: [lease.id]}) for lease in store.leased(1, 2).values()])

    async def remade(fails):
        for page in (1, 2):
            yield page, PageRecords(records=['{"page": 9}'], keys={0: [1]})
        if fails:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        store.replace_records(remade(True), {})
    assert store.pages == [1, 2]
    store.replace_records(remade(False), {("k", "a"): 1})
    assert (store.pages, store.notes("k")) == ([9], {"a": 1})


def test_a_reader_sees_one_moment(store, drive, place):
    leases = store.leased(1, 2)
    store.put(results=[done(leases[1])])
    reader = drive(place)
    reader.open_to_read()
    store.put(results=[done(leases[2])])
    store.clear()
    assert (reader.pages, reader.is_running()) == ([1], True)
    assert (store.pages, store.states, store.put().done) == ([], {}, 0)


def test_leases_come_back_after_a_close(store, drive, place):
    store.leased(1)
    store.close()
    again = drive(place)
    again.open()
    assert again.lease()[1].epoch == 2


def test_only_a_job_at_rest_is_removed(store, drive, place):
    store.leased(1)
    with pytest.raises(StoreError, match="running"):
        drive(place).remove()
    store.close()
    drive(place).remove()
    with pytest.raises(UsageError, match="there is no job"):
        drive(place).open_to_read()


def test_facts_go_with_the_last_result_that_read_the_page(store):
    blank = PageFacts("http://a/1", hrefs=[], texts=[], insecure_assets=[], redirects=[])
    old = blank._replace(
        title="é\0",
        redirects=[RedirectHop("http://a/0", 301, "http://a/1")],
        script_gap=ScriptGap("audit", "", 1, 2),
    )
    new = blank._replace(title="new")
    leases = store.leased(1, 2, 3, 4)
    store.put(results=[done(one, facts=old if one.id < 4 else None) for one in leases.values()])
    assert flat(store.without_facts()) == [4]
    store.put(repairs={3})
    assert flat(store.facts()) == [(1, old), (2, old)]
    assert store.facts_of([1])[1].script_gap.rendered_words == 2

    store.revisit({1: 0, 2: 0}, REFRESH)
    again = store.lease()
    unchanged = PageResult(again[1], PageState.SKIPPED, Reason.NOT_MODIFIED)
    store.put(results=[unchanged, done(again[2], facts=new), done(leases[2], facts=old)])
    assert store.facts_of([1, 2, 3]) == {1: old, 2: new}


def test_anchor_failures_are_replaced_and_never_queued(store):
    def failure(page):
        return entry(page, "", state=PageState.FAILED, reason=Reason.ANCHOR)

    store.replace_anchor_failures([failure(1), failure(2)])
    store.replace_anchor_failures([failure(2), failure(3)])
    assert store.requeue(PageState.FAILED) == 0
    assert store.states == {2: PageState.FAILED, 3: PageState.FAILED}
    assert store.totals().broken == 2
