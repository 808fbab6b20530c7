"""A worker's heartbeat, and how it spreads hosts among workers. The caller has locked the job."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

from crawler_project.store.cluster import Heartbeat, HeartbeatReply, HostGrant
from crawler_project.store.postgres.hosts import FREE, LONGEST_NAME, announce_all, take_back
from crawler_project.store.postgres.worker import LIVE
from crawler_project.store.sql.dialect import SqlTransaction
from crawler_project.store.sql.joins import OPEN_PARTS
from crawler_project.store.values import HostBacklog

FINISHED = "kind = 'job' AND key = 'finished_at'"
IN_FLIGHT = "EXISTS (SELECT FROM pages WHERE state = 'leased')"

_OFFERED = "FROM hosts WHERE worker IS NULL AND waiting AND needed_by IS NULL"
_UNHELD = f"{_OFFERED} AND NOT in_turns ORDER BY turn LIMIT ?"
_MOST_COUNTED = 2000
_DEMAND_LASTS = 2
"""Seconds for which a worker's wish for hosts counts, so that none is kept for a dead worker."""


class _Peer(NamedTuple):
    """Another worker, by its last heartbeat."""

    id: int
    hosts: int
    wanted: int
    is_spare: bool
    unfinished: dict[str, int] | None


def renew_lease(db: SqlTransaction, me: int) -> None:
    """Renew the worker's lease, and take back the hosts and pages of workers whose lease ended."""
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
    db: SqlTransaction, me: int, beat: Heartbeat, last_news: int, was_lost: bool
) -> tuple[HeartbeatReply, int]:
    """``last_news`` is the serial of the last news that the worker had. The new one is returned."""
    renew_lease(db, me)
    _save_report(db, me, beat)
    [(held, free, offer, in_turns, recalled, counts, peers)] = db.query(
        f"""
        SELECT (SELECT count(*) FROM hosts WHERE worker = ?1),
            (SELECT count(*) FROM (SELECT {_UNHELD}2) AS unheld),
            (SELECT json_build_array(name, freed_at + ?3 < clock()) {_OFFERED} AND in_turns
                ORDER BY freed_at LIMIT 1),
            ARRAY(SELECT worker FROM hosts WHERE in_turns AND worker IS NOT NULL),
            ARRAY(SELECT name FROM hosts WHERE needed_by IS NOT NULL AND worker = ?1),
            (SELECT json_object_agg(name, value) FROM counts),
            (SELECT json_agg(json_build_array(id, hosts, iif(seen_at + ?3 > clock(), appetite, 0),
                is_spare, unfinished::json))
                FROM workers WHERE id != ?1 AND state = 'running' AND appetite IS NOT NULL)
        """,
        *(me, max(_MOST_COUNTED, beat.wanted_hosts), _DEMAND_LASTS),
    )
    counts, peers = counts or {}, [*map(_Peer._make, peers or ())]
    # A host that goes round is no worker's own, or others would be moved to make up for it.
    mine = WorkerLoad(held - in_turns.count(me), beat.wanted_hosts)
    others = [WorkerLoad(peer.hosts - in_turns.count(peer.id), peer.wanted) for peer in peers]
    wanted, (turn, is_overdue) = to_take(mine, others, free), offer or (None, False)
    if not (turn and beat.wanted_hosts and (is_overdue or _is_next(beat, peers))):
        turn = None
    granted = _grant(db, me, wanted, turn) if wanted or turn or beat.needed else {}
    db.write(
        "UPDATE workers SET (hosts, appetite, is_spare, unfinished) = (?, ?, ?, ?) WHERE id = ?",
        *(held + len(granted), beat.wanted_hosts, beat.is_spare, json.dumps(beat.unfinished), me),
    )
    is_full = bool(beat.max_pages and counts.get("done", 0) >= beat.max_pages)
    has_open_parts = is_full and db.query(f"SELECT {OPEN_PARTS}")[0][0]
    is_full &= not has_open_parts
    no_hosts = not (held or free or granted or any(peer.hosts for peer in peers))
    idle_version = _idle_version(db, is_full) if is_full or no_hosts else None
    if is_finished := idle_version is not None and idle_version == beat.exhausted_version:
        db.write(
            "INSERT INTO notes SELECT 'job', 'finished_at', clock()::text"
            f" WHERE NOT EXISTS (SELECT FROM notes WHERE {FINISHED})"
        )
    news = db.query("SELECT * FROM news WHERE serial > ? ORDER BY serial", last_news)
    unfinished = [Counter(peer.unfinished) for peer in peers]
    reply = HeartbeatReply(
        was_lost=was_lost,
        granted=granted,
        backlogs=_backlogs(db, me) if held or granted else {},
        surplus=to_give(mine, others, free),
        recalled=recalled,
        hosts_left=free > wanted and bool(wanted or not beat.wanted_hosts),
        has_spare_peer=any(peer.is_spare and peer.wanted for peer in peers),
        unfinished=sum(unfinished, Counter()),
        largest_unfinished=max((n for one in unfinished for n in one.values()), default=0),
        news={(kind, key): json.loads(value) for _, by, kind, key, value in news if by != me},
        counts=counts,
        idle_version=idle_version,
        is_finished=is_finished,
        has_open_parts=has_open_parts,
    )
    return reply, news[-1][0] if news else last_news


def _is_next(beat: Heartbeat, peers: Sequence[_Peer]) -> bool:
    """A turn goes to the spare worker with the fewest pages left from its earlier turns."""
    spare = (Counter(peer.unfinished).total() for peer in peers if peer.is_spare and peer.wanted)
    return beat.is_spare and all(sum(beat.unfinished.values()) <= pages for pages in spare)


def _save_report(db: SqlTransaction, me: int, beat: Heartbeat) -> None:
    states = beat.states.items()
    db.write_each(
        "INSERT INTO knowledge SELECT name, ?, ? FROM hosts WHERE name = ? AND worker = ?"
        " ON CONFLICT (host, topic) DO UPDATE SET (value, saved_at) = (excluded.value, clock())",
        [(topic, json.dumps(state[topic]), host, me) for host, state in states for topic in state],
    )
    if beat.released:
        db.write(f"{FREE} WHERE name = ANY (?) AND worker = ?", list(beat.released), me)
    if beat.passed:
        sql = "UPDATE hosts SET in_turns = true WHERE name = ANY (?) AND worker IS NULL"
        db.write(sql, list(beat.passed))
    needed = [name for name in beat.needed if len(name) <= LONGEST_NAME]
    db.write("UPDATE hosts SET needed_by = NULL WHERE needed_by = ?", me)
    db.write_each(
        "INSERT INTO hosts (name, waiting, needed_by) VALUES (?, ?, ?) ON CONFLICT (name)"
        " DO UPDATE SET needed_by = excluded.needed_by WHERE hosts.needed_by IS NULL",
        [(name, False, me) for name in needed],
    )


def _grant(db: SqlTransaction, me: int, count: int, turn: str | None) -> dict[str, HostGrant]:
    rows = db.query(
        f"""
        UPDATE hosts SET (worker, needed_by) = (?1, NULL) WHERE name = ANY (
            ARRAY(SELECT name {_UNHELD}2)
            || ARRAY(SELECT name FROM hosts WHERE needed_by = ?1 AND worker IS NULL) || ?3::text)
        RETURNING name, clock() - freed_at
        """,
        *(me, count, turn),
    )
    known: defaultdict[str, dict[str, tuple[Any, float]]] = defaultdict(dict)
    if used := [name for name, free_for in rows if free_for is not None]:
        sql = "SELECT host, topic, value, clock() - saved_at FROM knowledge WHERE host = ANY (?)"
        for host, topic, value, age in db.query(sql, used):
            known[host][topic] = json.loads(value), age
    return {name: HostGrant(known[name], free_for) for name, free_for in rows}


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


def _idle_version(db: SqlTransaction, is_full: bool) -> int | None:
    [(version, is_busy, is_queued)] = db.query(
        f"SELECT version, opener IS NOT NULL OR {IN_FLIGHT},"
        " EXISTS (SELECT FROM pages WHERE state = 'queued') FROM job"
    )
    if is_queued and not (is_busy or is_full):
        # Somebody has queued pages with SQL of their own, and no host knows.
        announce_all(db)
    return None if is_busy or (is_queued and not is_full) else int(version)


class WorkerLoad(NamedTuple):
    """How many hosts a worker has, and how many more it wants."""

    hosts: int
    wanted: int


def to_take(mine: WorkerLoad, others: Sequence[WorkerLoad], free: int) -> int:
    """How many free hosts to take, to come level with the other workers that want more."""
    wanting = [mine, *(other for other in others if other.wanted)]
    level = ceil((free + sum(load.hosts for load in wanting)) / len(wanting))
    # What the others do not want would lie unused.
    unwanted = free - sum(load.wanted for load in wanting[1:])
    return max(0, min(mine.wanted, free, max(level - mine.hosts, unwanted)))


def to_give(mine: WorkerLoad, others: Sequence[WorkerLoad], free: int) -> int:
    """How many hosts to give up. Evening out a difference of one would only reverse it."""
    lighter = [other for other in others if other.wanted and other.hosts <= mine.hosts - 2]
    if free or not lighter:
        return 0
    level = (mine.hosts + sum(other.hosts for other in lighter)) / (len(lighter) + 1)
    fair = (mine.hosts + sum(other.hosts for other in others)) / (len(others) + 1)
    if mine.hosts <= fair - 1:
        return 0
    return max(1, min(mine.hosts - ceil(max(level, fair)), sum(one.wanted for one in lighter)))
