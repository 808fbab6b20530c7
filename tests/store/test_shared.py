"""What a store promises the workers that share it."""

import asyncio
import json
from collections import Counter

import psycopg
import pytest

from crawler_project.errors import StoreError
from crawler_project.reasons import Reason
from crawler_project.store import notes
from crawler_project.store.notes import COOKIES, JOB, OUTPUTS
from crawler_project.store.postgres import schema
from crawler_project.store.postgres.dialect import PostgresTransaction
from crawler_project.store.postgres.heartbeat import WorkerLoad, to_give, to_take
from crawler_project.store.values import CommitBatch, Handoff, PageResult, PageState
from tests.store.sync_store import done, entry


@pytest.fixture
def join(drive, shared):
    def joined(**limits):
        worker = drive(shared, **limits)
        worker.open()
        worker.report()
        return worker

    return joined


@pytest.fixture
def sql(server, shared):
    return lambda text: server.query(text.replace("JOB.", f"{schema.schema_of(shared.id)}."))


@pytest.fixture
def silence(sql):
    """As if a worker had not been heard from for long."""
    return lambda worker: sql(
        f"UPDATE JOB.workers SET seen_at = 0 WHERE id = {worker.store._worker.id}"
    )


def test_many_create_and_migrate_a_job_at_once(drive, shared, sql, monkeypatch):
    async def together(workers):
        await asyncio.gather(*(worker.store.open() for worker in workers))

    first = [drive(shared) for _ in range(4)]
    first[0].run(together(first))
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (a int)"])
    monkeypatch.setattr(schema, "VERSION", schema.VERSION + 1)
    first[0].run(together([drive(shared) for _ in range(4)]))
    assert sql("SELECT count(*) FROM JOB.later") == [(0,)]
    monkeypatch.undo()
    with pytest.raises(StoreError, match="upgrade tiercrawl"):
        drive(shared).open()


def test_a_host_is_leased_to_one_worker_and_its_state_moves_with_it(join):
    one, two = join(), join()
    one.put(entries=[entry(1), entry(2)])
    assert one.report(wanted_hosts=5).granted == {"a": ({}, None)}
    assert not two.report(wanted_hosts=5, states={"a": {"topic": "forged"}}).granted
    assert two.claim({"a": 5})["a"].leases == []
    one.claim({"a": 5})
    two.put(entries=[entry(3)])
    assert list(one.report().backlogs) == ["a"]
    two.report(needed=["a"])
    assert one.report().recalled == ["a"]
    assert not one.report(wanted_hosts=5, released=["a"], states={"a": {"topic": [1]}}).granted
    grant = two.report(needed=["a"]).granted["a"]
    assert (grant.states["topic"][0], grant.free_for >= 0) == ([1], True)


def test_a_host_that_is_passed_on_waits_for_a_spare_worker(join, sql):
    full, busy, spare = join(), join(), join()
    full.put(entries=[entry(1), entry(2)])
    lease = full.lease(count=1)[1]
    assert not full.report().has_spare_peer
    spare.report(wanted_hosts=5, is_spare=True)
    assert full.report().has_spare_peer
    passing = {"released": ["a"], "passed": ["a"], "unfinished": {"a": 1}}
    assert not full.report(wanted_hosts=5, **passing).granted
    assert not busy.report(wanted_hosts=5).granted
    reply = spare.report(wanted_hosts=5, is_spare=True)
    assert (list(reply.granted), reply.unfinished) == (["a"], {"a": 1})
    assert list(spare.lease()) == [2]
    assert full.put(results=[done(lease)]).done == 1
    spare.put(entries=[entry(3)])
    spare.report(**passing)
    sql("UPDATE JOB.hosts SET freed_at = freed_at - 5")
    assert list(busy.report(wanted_hosts=5).granted) == ["a"]


def test_a_turn_goes_to_the_spare_worker_with_least_left_to_do(join):
    one, two = join(), join()
    one.put(entries=[entry(1)])
    one.report(wanted_hosts=1)
    spare = {"wanted_hosts": 5, "is_spare": True}
    two.report(unfinished={"a": 1}, **spare)
    assert not one.report(released=["a"], passed=["a"], unfinished={"a": 4}, **spare).granted
    reply = two.report(unfinished={"a": 1}, **spare)
    assert (list(reply.granted), reply.largest_unfinished) == (["a"], 4)


def test_a_turn_at_a_host_moves_no_other_host(join):
    one, two = join(), join()
    one.put(entries=[entry(1, "a")])
    one.report(wanted_hosts=1)
    one.report(released=["a"], passed=["a"])
    one.put(entries=[entry(2, "b")])
    assert sorted(two.report(wanted_hosts=5, is_spare=True).granted) == ["a", "b"]
    one.report(wanted_hosts=5)
    assert two.report(wanted_hosts=5).surplus == 0


@pytest.mark.parametrize("workers", range(2, 7))
@pytest.mark.parametrize("hosts", [1, 3, 4, 7, 10, 100])
def test_hosts_spread_evenly_and_then_stay(workers, hosts):
    held, free, moved = [hosts] + [0] * (workers - 1), 0, 0
    for _ in range(20):
        before = list(held)
        for me in range(workers):
            mine, others = (
                WorkerLoad(held[me], 200),
                [WorkerLoad(n, 200) for n in held[:me] + held[me + 1 :]],
            )
            moved = to_take(mine, others, free) - to_give(mine, others, free)
            held[me], free = held[me] + moved, free - moved
    assert (held, free) == (before, 0)
    assert max(held) - min(held) <= 1


def test_a_worker_taken_for_dead_commits_no_page_and_joins_again(join, silence):
    frozen, other = join(), join()
    stale = frozen.leased(1, 2)
    silence(frozen)
    fresh = other.lease(count=1)
    results = [done(stale[1]), done(stale[2])]
    frozen.put(results=results, notes={(COOKIES, "a"): ["stale"]})
    assert frozen.claim({"a": 1})["a"].leases == []
    assert frozen.report(wanted_hosts=5).was_lost
    frozen.put(results=results)
    assert (other.pages, other.notes(COOKIES)) == ([], {})
    other.put(results=[done(fresh[1])])
    assert (other.pages, frozen.report().was_lost) == ([1], False)


def test_an_outage_of_the_database_expels_nobody(join, silence):
    one, two = join(), join()
    lease = two.leased(1)[1]
    silence(one)
    silence(two)
    one.report(wanted_hosts=5)
    assert two.put(results=[done(lease)]).done == 1


def test_a_page_that_keeps_killing_workers_is_tried_alone_and_then_fails(join, silence):
    other = join()
    other.put(entries=[entry(1)])
    for strikes in (None, None, None, 0, 1, 0, 1, 2, 3, 4):
        victim = join()
        lease = victim.lease()[1]
        assert lease.strikes == strikes
        if strikes is not None:
            # The fifth worker dies while the page waits for its server.
            victim.set_strikes(lease, 0 if lease.epoch == 5 else strikes + 1)
        silence(victim)
        other.report()
        other.requeue_deferred()
    assert other.outcomes()[0].reason is Reason.CRASHED


def test_a_worker_that_dies_while_it_is_being_stopped_blames_no_page(join, silence, sql):
    other, stopped = join(), join()
    stopped.set_strikes(stopped.leased(1)[1], 5)
    stopped.store.record_stop()
    silence(stopped)
    other.report()
    assert sql("SELECT state, crashes, strikes, attempts FROM JOB.pages") == [("queued", 0, 0, 0)]


def test_a_worker_that_freezes_with_the_lock_loses_it(join):
    frozen, other = join(lease=1), join()
    frozen.run(
        frozen.store._worker.connection.run_once(lambda db: frozen.store._worker._begin(db, True))
    )
    assert other.leased(1)
    assert frozen.put(entries=[entry(2)]).queued


@pytest.mark.parametrize("was_made", [True, False])
def test_a_commit_without_an_answer_takes_effect_once(join, monkeypatch, was_made):
    worker, change, broken = join(), PostgresTransaction.change, Counter()

    def breaking(db, sql, *parameters):
        broken[sql] += 1
        if sql == "COMMIT" and broken[sql] % 2:
            if was_made:
                change(db, sql)
            raise psycopg.OperationalError("the connection is lost")
        return change(db, sql, *parameters)

    monkeypatch.setattr(PostgresTransaction, "change", breaking)
    lease = worker.leased(1)[1]
    worker.put(results=[done(lease)], pageless_records=['{"page": 0}'], counts={"audits": 1})
    assert (lease.epoch, worker.pages, worker.totals().counts["audits"]) == (1, [0, 1], 1)


def test_commits_that_the_database_forgot_stop_the_worker(join, sql):
    worker = join()
    sql("UPDATE JOB.workers SET serial = serial - 1")
    with pytest.raises(StoreError, match="lost commits"):
        worker.put(entries=[entry(1)])


def test_a_follower_misses_no_record_of_workers_that_commit_at_once(join):
    workers, reader = [join() for _ in range(3)], join()
    shares = []
    for number, worker in enumerate(workers):
        worker.put(entries=[entry(100 * number + page, f"h{number}") for page in range(30)])
        worker.report(needed=[f"h{number}"])
        shares.append(worker.claim({f"h{number}": 30})[f"h{number}"].leases)
    links = [entry(page, "elsewhere") for page in range(1000, 1050)]

    async def work(worker, leases, step):
        for lease in leases:
            result = done(lease, keys={0: [lease.id % 100, lease.id % 7 + 500 + lease.id * 7]})
            await worker.store.commit(CommitBatch(entries=links[::step], results=[result]))

    async def follow():
        busy, rows = asyncio.gather(*map(work, workers, shares, (1, -1, 1))), [(0, "")]
        while not busy.done():
            rows += await reader.store.records(rows[-1][0], 100)
        await busy
        return rows[1:] + await reader.store.records(rows[-1][0], 100)

    assert reader.run(follow()) == reader.records(0, 100)
    assert sorted(page % 100 for page in reader.pages) == list(range(30))


def test_a_visit_goes_on_at_another_host_and_ends_at_its_own(join):
    one, two = join(), join()
    lease = one.leased(1)[1]
    one.put(
        results=[
            PageResult(lease, PageState.QUEUED, attempted=False, handoff=Handoff("b", "visit"))
        ]
    )
    again = two.lease("b")[1]
    assert (again.host, again.handoff, again.attempts) == ("a", ("b", "visit"), 0)
    two.put(results=[done(again)])
    assert two.fetch_stats(5).hosts == {"a": {PageState.DONE: 1}}


def test_one_worker_at_a_time_begins_a_run(join, silence):
    one, two, three = join(), join(), join()
    assert (one.lock_opening(), two.lock_opening()) == (True, False)
    silence(one)
    assert two.lock_opening()
    with pytest.raises(StoreError, match="another worker"):
        one.clear()
    for worker in (two, one):
        worker.put(notes={notes.SEEDED: True}, pageless_records=['{"page": 0}'])
    assert (three.lock_opening(), three.pages) == (True, [0])


def test_the_job_ends_when_all_is_done_and_no_more_is_found(join):
    one, two = join(), join()
    lease = one.leased(1)[1]
    assert one.report(released=["a"]).idle_version is None
    one.put(results=[done(lease)])
    version = two.report().idle_version
    one.put(entries=[entry(2, state=PageState.SKIPPED, reason=Reason.DEPTH)])
    assert not (reply := two.report(exhausted_version=version)).is_finished
    assert two.report(exhausted_version=reply.idle_version).is_finished
    assert "finished_at" in one.notes(JOB)
    two.leave()
    assert not join().lock_opening()


def test_notes_are_news_to_the_others_once(join):
    one, two = join(), join()
    one.put(
        notes={
            notes.SCOPE.note("x"): True,
            (COOKIES, "a"): [1],
            (OUTPUTS, "/out"): 1,
            JOB.note("a"): 1,
        }
    )
    one.put(notes={(COOKIES, "a"): None})
    assert two.report().news == {notes.SCOPE.note("x"): True, (COOKIES, "a"): None}
    assert two.report().news == one.report().news == {}


def test_each_machine_owns_its_own_outputs(join, monkeypatch):
    here = join()
    here.put(notes={(OUTPUTS, "/out"): 1})
    monkeypatch.setattr("socket.gethostname", lambda: "elsewhere")
    assert (here.notes(OUTPUTS), join().notes(OUTPUTS)) == ({"/out": 1}, {})


def test_a_snapshot_outlives_its_connection_only_if_nothing_changed(join, sql):
    leaver, other = join(), join()
    leases = other.leased(1, 2)
    other.put(results=[done(leases[1])])
    leaver.leave()
    cut = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE state LIKE 'idle in%'"
    sql(cut)
    assert leaver.pages == [1]
    other.put(results=[done(leases[2])])
    assert leaver.pages == [1]
    sql(cut)
    with pytest.raises(StoreError, match="connection broke"):
        leaver.records(0, 9)


def test_the_view_reads_any_record(join, sql):
    worker = join()
    texts = ["plain", "a\0b \\u0000", "half \ud83d, whole 🦆"]
    records = [json.dumps({"title": text}) for text in texts]
    worker.put(results=[done(worker.leased(1)[1], records=[*records, '{"title": NaN}'])])
    assert sql("SELECT record->>'title' FROM JOB.results ORDER BY position") == [
        (title,) for title in ("plain", "a\ufffdb \\u0000", "half , whole 🦆", None)
    ]
