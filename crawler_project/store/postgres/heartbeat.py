"""One worker's exchange of hosts and news with the job. The caller has locked the job."""

import json
from collections import defaultdict
from typing import Any

from crawler_project.store.cluster import Heartbeat, HeartbeatReply, HostGrant
from crawler_project.store.postgres.hosts import FREE, LONGEST_NAME, announce_all, take_back
from crawler_project.store.postgres.shares import WorkerLoad, to_give, to_take
from crawler_project.store.postgres.worker import LIVE
from crawler_project.store.sql.dialect import SqlTransaction
from crawler_project.store.values import HostBacklog

FINISHED = "kind = 'job' AND key = 'finished_at'"
IN_FLIGHT = "EXISTS (SELECT FROM pages WHERE state = 'leased')"

_UNHELD = "FROM hosts WHERE worker IS NULL AND waiting AND needed_by IS NULL ORDER BY turn LIMIT ?"
_MOST_COUNTED = 2000
_HUNGER_LASTS = 2
"""Seconds. No host is kept back for a worker that has died and is not yet known to have."""


def attend(db: SqlTransaction, me: int) -> None:
    """Renew the worker's term, and take back what those have whose term has run out."""
    # If it has run out for all, this worker included, then it is the database that was away.
    db.write(
        "UPDATE workers SET seen_at = clock() WHERE state = 'running'"
        f" AND NOT EXISTS (SELECT FROM workers WHERE {LIVE})"
        " AND EXISTS (SELECT FROM workers WHERE id = ? AND state = 'running')",
        me,
    )
    db.write("UPDATE workers SET (state, seen_at) = ('running', clock()) WHERE id = ?", me)
    if dead := db.query(f"SELECT id FROM workers WHERE state = 'running' AND NOT ({LIVE})"):
        take_back(db, [worker for (worker,) in dead], crashed=True)


def heartbeat(
    db: SqlTransaction, me: int, beat: Heartbeat, heard: int, was_expelled: bool
) -> tuple[HeartbeatReply, int]:
    """``heard`` is the serial of the last news that the worker has had, and is returned anew."""
    attend(db, me)
    _hand_in(db, me, beat)
    [(held, free, recalled, counts, peers)] = db.query(
        f"""
        SELECT (SELECT count(*) FROM hosts WHERE worker = ?1),
            (SELECT count(*) FROM (SELECT {_UNHELD}2) AS unheld),
            ARRAY(SELECT name FROM hosts WHERE needed_by IS NOT NULL AND worker = ?1),
            (SELECT json_object_agg(name, value) FROM counts),
            ARRAY(SELECT ARRAY[hosts, iif(seen_at + ?3 > clock(), appetite, 0)] FROM workers
                WHERE id != ?1 AND state = 'running' AND appetite IS NOT NULL)
        """,
        *(me, max(_MOST_COUNTED, beat.wanted_hosts), _HUNGER_LASTS),
    )
    counts, mine, others = (
        counts or {},
        WorkerLoad(held, beat.wanted_hosts),
        [*map(WorkerLoad._make, peers)],
    )
    wanted = to_take(mine, others, free)
    granted = _grant(db, me, wanted) if wanted or beat.needed else {}
    db.write(
        "UPDATE workers SET (hosts, appetite) = (?, ?) WHERE id = ?",
        *(held + len(granted), beat.wanted_hosts, me),
    )
    is_full = bool(beat.max_pages and counts.get("done", 0) >= beat.max_pages)
    is_bare = not (held or free or granted or any(other.hosts for other in others))
    quiet = _quiet_version(db, is_full) if is_full or is_bare else None
    if is_finished := quiet is not None and quiet == beat.swept:
        db.write(
            "INSERT INTO notes SELECT 'job', 'finished_at', clock()::text"
            f" WHERE NOT EXISTS (SELECT FROM notes WHERE {FINISHED})"
        )
    news = db.query("SELECT * FROM news WHERE serial > ? ORDER BY serial", heard)
    reply = HeartbeatReply(
        was_expelled=was_expelled,
        granted=granted,
        backlogs=_backlogs(db, me) if held or granted else {},
        surplus=to_give(mine, others, free),
        recalled=recalled,
        hosts_left=free > wanted and bool(wanted or not beat.wanted_hosts),
        news={(kind, key): json.loads(value) for _, by, kind, key, value in news if by != me},
        counts=counts,
        quiet=quiet,
        is_finished=is_finished,
    )
    return reply, news[-1][0] if news else heard


def _hand_in(db: SqlTransaction, me: int, beat: Heartbeat) -> None:
    db.write_each(
        "INSERT INTO knowledge SELECT name, ?, ? FROM hosts WHERE name = ? AND worker = ?"
        " ON CONFLICT (host, topic) DO UPDATE SET (value, saved_at) = (excluded.value, clock())",
        [
            (topic, json.dumps(value), host, me)
            for host, knowledge in beat.learnt.items()
            for topic, value in knowledge.items()
        ],
    )
    if beat.released:
        db.write(f"{FREE} WHERE name = ANY (?) AND worker = ?", list(beat.released), me)
    needed = [name for name in beat.needed if len(name) <= LONGEST_NAME]
    db.write("UPDATE hosts SET needed_by = NULL WHERE needed_by = ?", me)
    db.write_each(
        "INSERT INTO hosts (name, waiting, needed_by) VALUES (?, ?, ?) ON CONFLICT (name)"
        " DO UPDATE SET needed_by = excluded.needed_by WHERE hosts.needed_by IS NULL",
        [(name, False, me) for name in needed],
    )


def _grant(db: SqlTransaction, me: int, count: int) -> dict[str, HostGrant]:
    rows = db.query(
        f"""
        UPDATE hosts SET (worker, needed_by) = (?1, NULL) WHERE name = ANY (
            ARRAY(SELECT name {_UNHELD}2)
            || ARRAY(SELECT name FROM hosts WHERE needed_by = ?1 AND worker IS NULL))
        RETURNING name, clock() - freed_at
        """,
        *(me, count),
    )
    known: defaultdict[str, dict[str, tuple[Any, float]]] = defaultdict(dict)
    if used := [name for name, rested in rows if rested is not None]:
        sql = "SELECT host, topic, value, clock() - saved_at FROM knowledge WHERE host = ANY (?)"
        for host, topic, value, age in db.query(sql, used):
            known[host][topic] = json.loads(value), age
    return {name: HostGrant(known[name], rested) for name, rested in rows}


def _backlogs(db: SqlTransaction, me: int) -> dict[str, HostBacklog]:
    rows = db.query(
        """
        WITH told AS (
            UPDATE hosts SET waiting = false WHERE worker = ? AND waiting RETURNING name, turn)
        SELECT name, attempts, priority FROM told, LATERAL (
            SELECT attempts, priority FROM pages WHERE state = 'queued' AND host = name
            ORDER BY attempts, priority DESC LIMIT 1) AS best
        ORDER BY turn
        """,
        me,
    )
    return {name: HostBacklog((attempts, -priority)) for name, attempts, priority in rows}


def _quiet_version(db: SqlTransaction, is_full: bool) -> int | None:
    [(version, is_busy, is_queued)] = db.query(
        f"SELECT version, opener IS NOT NULL OR {IN_FLIGHT},"
        " EXISTS (SELECT FROM pages WHERE state = 'queued') FROM job"
    )
    if is_queued and not (is_busy or is_full):
        # Somebody has queued pages with SQL of their own, and no host knows.
        announce_all(db)
    return None if is_busy or (is_queued and not is_full) else int(version)
