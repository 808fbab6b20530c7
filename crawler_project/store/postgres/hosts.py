"""The table of hosts: which have work, and who has them. The caller has locked the job."""

from collections.abc import Iterable

from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed
from crawler_project.store.sql.store import AFTER_CRASH, AFTER_STOP

LONGEST_NAME = 300
"""No resolver knows a longer one, and an index cannot hold a much longer one."""

HAS_WORK = "EXISTS (SELECT FROM pages WHERE state = 'queued' AND host = name)"
FREE = (
    f"UPDATE hosts SET (worker, freed_at, in_turns, waiting) = (NULL, clock(), false, {HAS_WORK})"
)

_WAITS = "ON CONFLICT (name) DO UPDATE SET waiting = true WHERE NOT hosts.waiting"


def announce(db: SqlTransaction, names: Iterable[str], *, unless_held_by: int = 0) -> None:
    """Mark the hosts as having work that the workers which lease them have not heard of."""
    db.write_each(
        f"INSERT INTO hosts (name, waiting) VALUES (?, ?) {_WAITS}"
        f" AND hosts.worker IS NOT {unless_held_by}",
        [(name, True) for name in names],
    )


def announce_all(db: SqlTransaction) -> None:
    db.write(
        "INSERT INTO hosts (name, waiting) SELECT host, true FROM pages WHERE state = 'queued'"
        f" GROUP BY host ORDER BY max(priority) DESC, min(turn) {_WAITS}"
    )


def take_back(db: SqlTransaction, workers: list[int], *, crashed: bool) -> None:
    """Free the hosts and queue the pages that these workers have leased."""
    ids = listed(workers)
    pages = []
    if crashed:
        died = f"SELECT id FROM workers WHERE id {AMONG} AND NOT is_stopping"
        pages = db.query(f"{AFTER_CRASH} AND worker IN ({died}) RETURNING host", ids)
    pages += db.query(f"{AFTER_STOP} AND worker {AMONG} RETURNING host", ids)
    db.write(f"{FREE} WHERE worker {AMONG}", ids)
    announce(db, {host for (host,) in pages})
    db.write(f"UPDATE hosts SET needed_by = NULL WHERE needed_by {AMONG}", ids)
    db.write(f"UPDATE job SET opener = NULL WHERE opener {AMONG}", ids)
    sql = f"UPDATE workers SET (state, hosts, appetite) = (?, 0, appetite * 0) WHERE id {AMONG}"
    db.write(sql, "lost" if crashed else "left", ids)
