"""What a commit and a claim do besides when workers share the job."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from crawler_project.frontier.postgres.hosts import LONGEST_NAME, announce
from crawler_project.frontier.postgres.meeting import FINISHED
from crawler_project.frontier.postgres.member import NEW_VERSION, Member
from crawler_project.frontier.roster import OUTPUTS, PERISHABLE, VERDICTS
from crawler_project.frontier.sql.claims import claim
from crawler_project.frontier.sql.commit import Commit
from crawler_project.frontier.sql.dialect import AMONG, Sql, listed
from crawler_project.frontier.store import (
    JOB,
    Backlog,
    Batch,
    Claim,
    Entry,
    Lease,
    Onward,
    Receipt,
    Result,
    State,
)
from crawler_project.reasons import Reason

SEEDED = (JOB, "seeded")
END_TURN = "UPDATE job SET opener = NULL WHERE opener = ?"
REOPEN = f"DELETE FROM notes WHERE {FINISHED}"

_NO_SUCH_HOST: dict[str, Any] = {
    "state": State.FAILED,
    "reason": Reason.DNS,
    "detail": "the host's name is too long",
}


def commit(db: Sql, member: Member, batch: Batch, max_pages: int | None) -> Receipt:
    """The caller has locked the job."""
    batch = _admitted(db, member, batch)
    queued: dict[str, Backlog] = {}
    for result in batch.results:
        if onward := result.onward:
            lease = result.lease
            db.write(
                "UPDATE pages SET (home, host, onward) = (host, ?, ?)"
                " WHERE id = ? AND epoch = ? AND state = 'leased'",
                *(*onward, lease.id, lease.epoch),
            )
            queued[onward.host] = Backlog((lease.attempts, -lease.priority))
    receipt = Commit(db, max_pages).apply(batch)
    queued |= {host: backlog.merged(queued.get(host)) for host, backlog in receipt.queued.items()}
    announce(db, queued, unless_held_by=member.id)
    _publish(db, member.id, batch)
    if pages := sum(result.state is not State.QUEUED for result in batch.results):
        db.write(REOPEN)
        db.write("UPDATE workers SET pages = pages + ? WHERE id = ?", pages, member.id)
    if batch.results or batch.entries or batch.verdicts or batch.loose_records:
        db.write(NEW_VERSION)
    if SEEDED in batch.notes:
        db.write(END_TURN, member.id)
    return Receipt(queued, receipt.done)


def _admitted(db: Sql, member: Member, batch: Batch) -> Batch:
    """The part of the batch that may be committed. The batch itself may be needed again."""
    batch = replace(
        batch,
        entries=list(map(_nameable, batch.entries)),
        results=list(map(_continuable, batch.results)),
    )
    if member.state == "lost":
        # Links are true whoever found them, and the worker will go on taking them for seen.
        batch.results = []
        batch.notes = {
            name: note for name, note in batch.notes.items() if name[0] not in PERISHABLE
        }
    # A worker that took over the seeding has committed the same items.
    is_start = batch.loose_records and SEEDED in batch.notes
    if is_start and db.query("SELECT FROM notes WHERE kind = ? AND key = ?", *SEEDED):
        batch.loose_records = []
    return batch


def _nameable(entry: Entry) -> Entry:
    if len(entry.host) <= LONGEST_NAME:
        return entry
    entry = entry._replace(host=entry.host[:LONGEST_NAME])
    return entry._replace(**_NO_SUCH_HOST) if entry.state is State.QUEUED else entry


def _continuable(result: Result) -> Result:
    if result.onward and len(result.onward.host) > LONGEST_NAME:
        return Result(result.lease, **_NO_SUCH_HOST)
    return result


def _publish(db: Sql, me: int, batch: Batch) -> None:
    """Only the latest of each note is kept, so the news grow no larger than the notes."""
    news = {
        name: note for name, note in batch.notes.items() if not name[0].startswith((JOB, OUTPUTS))
    }
    db.write_each("DELETE FROM news WHERE kind = ? AND key = ?", news)
    # A later verdict may be a lower one from a worker that has not heard, so each tier has a key.
    news |= {(VERDICTS, f"{one} {tier}"): True for one, tier in batch.verdicts.items() if tier.rank}
    db.write_each(
        "INSERT INTO news (worker, kind, key, value) VALUES (?, ?, ?, ?)",
        [(me, *name, json.dumps(note)) for name, note in news.items()],
    )


def claim_own(db: Sql, me: int, wanted: Mapping[str, int]) -> dict[str, Claim]:
    """It needs no lock on the job, since nobody else claims from these hosts."""
    own = db.query("SELECT name FROM hosts WHERE name = ANY (?) AND worker = ?", list(wanted), me)
    claims = claim(db, {name: wanted[name] for (name,) in own}, partial(_lease, me))
    return {name: claims.get(name, Claim([], None)) for name in wanted}


def _lease(me: int, db: Sql, offers: list[Lease]) -> dict[int, Lease]:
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
    return {
        page: by_id[page]._replace(
            epoch=epoch, host=host, onward=visit and Onward(by_id[page].host, visit)
        )
        for page, epoch, host, visit in rows
    }
