"""What a commit and a claim also do when workers share the job."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from crawler_project.reasons import Reason
from crawler_project.store import values
from crawler_project.store.notes import COOKIES, JOB, OUTPUTS, PAUSES, SEEDED, START_ITEMS, VERDICTS
from crawler_project.store.postgres.heartbeat import FINISHED
from crawler_project.store.postgres.hosts import LONGEST_NAME, announce
from crawler_project.store.postgres.worker import NEW_VERSION, WorkerConnection
from crawler_project.store.sql.claims import claim
from crawler_project.store.sql.commit import BatchCommitter
from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed
from crawler_project.store.values import CommitBatch, HostClaim, PageLease, PageResult, PageState

_PER_HOST = (COOKIES, PAUSES)
"""Notes that the worker which next leased the host may have replaced with newer ones."""
UNLOCK_OPENING = "UPDATE job SET opener = NULL WHERE opener = ?"
_SEEDING_IS_TAKEN = (
    "SELECT FROM job WHERE EXISTS (SELECT FROM notes WHERE kind = ? AND key = ?) OR opener != ?"
)
_UNPUBLISHED = (JOB, OUTPUTS, START_ITEMS)
REOPEN = f"DELETE FROM notes WHERE {FINISHED}"

_NO_SUCH_HOST: dict[str, Any] = {
    "state": PageState.FAILED,
    "reason": Reason.DNS,
    "detail": "the host's name is too long",
}


def commit(
    db: SqlTransaction,
    worker: WorkerConnection,
    batch: CommitBatch,
    max_pages: int | None,
    per_host: int | None,
) -> values.CommitReceipt:
    """Apply the batch, and tell the other workers of it. The caller has locked the job."""
    batch = _admitted(db, worker, batch)
    queued: dict[str, values.HostBacklog] = {}
    for result in batch.results:
        if handoff := result.handoff:
            lease = result.lease
            db.write(
                "UPDATE pages SET (home, host, onward) = (host, ?, ?)"
                " WHERE id = ? AND epoch = ? AND state = 'leased'",
                *(*handoff, lease.id, lease.epoch),
            )
            queued[handoff.host] = values.HostBacklog((lease.attempts, -lease.priority))
    receipt = BatchCommitter(db, max_pages, per_host).apply(batch)
    queued |= {host: backlog.merged(queued.get(host)) for host, backlog in receipt.queued.items()}
    announce(db, queued, unless_held_by=worker.id)
    _publish(db, worker.id, batch)
    if pages := sum(result.state is not PageState.QUEUED for result in batch.results):
        db.write(REOPEN)
        db.write("UPDATE workers SET pages = pages + ? WHERE id = ?", pages, worker.id)
    if batch.changes_queue or batch.pageless_records:
        db.write(NEW_VERSION)
    if SEEDED in batch.notes:
        db.write(UNLOCK_OPENING, worker.id)
    return receipt._replace(queued=queued)


def _admitted(db: SqlTransaction, worker: WorkerConnection, batch: CommitBatch) -> CommitBatch:
    """The part of the batch that may be committed. The batch itself may be needed again."""
    entries, results = map(_checked_entry, batch.entries), map(_checked_result, batch.results)
    batch = replace(batch, entries=list(entries), results=list(results))
    if worker.state == "lost":
        # Links are true whoever found them, and the worker will go on taking them for seen.
        batch.results = []
        batch.notes = {n: value for n, value in batch.notes.items() if n.kind not in _PER_HOST}
    is_start = any(note == SEEDED or note.kind == START_ITEMS for note in batch.notes)
    if is_start and batch.pageless_records and db.query(_SEEDING_IS_TAKEN, *SEEDED, worker.id):
        # The worker that took it over commits the same items.
        batch.pageless_records = []
        kept = (note for note in batch.notes if note != SEEDED and note.kind != START_ITEMS)
        batch.notes = {note: batch.notes[note] for note in kept}
    return batch


def _checked_entry(entry: values.QueueEntry) -> values.QueueEntry:
    if len(entry.host) <= LONGEST_NAME:
        return entry
    entry = entry._replace(host=entry.host[:LONGEST_NAME])
    return entry._replace(**_NO_SUCH_HOST) if entry.state is PageState.QUEUED else entry


def _checked_result(result: PageResult) -> PageResult:
    if result.handoff and len(result.handoff.host) > LONGEST_NAME:
        return PageResult(result.lease, **_NO_SUCH_HOST)
    if result.needs:
        needs = {key: entry and _checked_entry(entry) for key, entry in result.needs.items()}
        return replace(result, needs=needs)
    return result


def _publish(db: SqlTransaction, me: int, batch: CommitBatch) -> None:
    """Only the latest of each note is kept, so the news grow no larger than the notes."""
    news = {n: value for n, value in batch.notes.items() if not n.kind.startswith(_UNPUBLISHED)}
    db.write_each("DELETE FROM news WHERE kind = ? AND key = ?", news)
    # A later verdict may be a lower one from a worker that has not heard, so each tier has a key.
    news |= {VERDICTS.note(f"{t} {tier}"): True for t, tier in batch.verdicts.items() if tier.rank}
    rows = [(me, *name, json.dumps(value)) for name, value in news.items()]
    db.write_each("INSERT INTO news (worker, kind, key, value) VALUES (?, ?, ?, ?)", rows)


def claim_own(
    db: SqlTransaction, me: int, wanted: Mapping[str, int], parts_only: bool
) -> dict[str, HostClaim]:
    """Lease pages of the worker's own hosts. Nobody else may, so the job needs no lock."""
    own = db.query("SELECT name FROM hosts WHERE name = ANY (?) AND worker = ?", list(wanted), me)
    claims = claim(db, {name: wanted[name] for (name,) in own}, partial(_lease, me), parts_only)
    return {name: claims.get(name, HostClaim([], None)) for name in wanted}


def _lease(me: int, db: SqlTransaction, offers: list[PageLease]) -> dict[int, PageLease]:
    # It never waits for a page that a commit has locked, so the two cannot deadlock.
    rows = db.query(
        f"""
        UPDATE pages SET (state, epoch, worker, host, home, onward)
            = ('leased', epoch + 1, ?, coalesce(home, host), NULL, NULL)
        FROM (SELECT turn, onward FROM pages WHERE id {AMONG} AND state || '' = 'queued'
            FOR UPDATE SKIP LOCKED) AS offered
        WHERE pages.turn = offered.turn RETURNING id, epoch, host, offered.onward
        """,
        *(me, listed(offer.id for offer in offers)),
    )
    by_id = {offer.id: offer for offer in offers}
    for page, epoch, host, visit in rows:
        handoff = visit and values.Handoff(by_id[page].host, visit)
        by_id[page] = by_id[page]._replace(epoch=epoch, host=host, handoff=handoff)
    return {page: by_id[page] for page, *_ in rows}
