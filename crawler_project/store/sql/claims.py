"""Which pages of a host go next."""

import time
from collections.abc import Callable, Mapping

from crawler_project.store.sql.dialect import SqlTransaction
from crawler_project.store.values import CacheValidators, HostBacklog, HostClaim, PageLease

_BEST = """
    SELECT id, epoch + 1, url, host, depth, priority, attempts,
        (SELECT url FROM pages referrer WHERE referrer.id = page.referrer), request,
        was IS NOT NULL AND tier = 'http', coalesce(final, id), etag, last_modified
    FROM pages page INDEXED BY queue WHERE state = 'queued' AND host = ? AND due <= ?
    ORDER BY attempts, priority DESC, turn LIMIT ?
"""
_REST = """
    SELECT min(attempts), max(priority), min(due) FROM pages INDEXED BY queue
    WHERE state = 'queued' AND host = ?
"""


def claim(
    db: SqlTransaction,
    wanted: Mapping[str, int],
    lease: Callable[[SqlTransaction, list[PageLease]], Mapping[int, PageLease]],
) -> dict[str, HostClaim]:
    """``lease`` marks the pages that are offered, and returns by id those that it got."""
    now = time.time()
    found = db.query_each(_BEST, [(host, now, count + 1) for host, count in wanted.items()])
    offers: dict[str, list[PageLease]] = {}
    backlogs: dict[str, HostBacklog] = {}
    for (host, count), rows in zip(wanted.items(), found, strict=True):
        offers[host] = [
            PageLease(*row[:9], CacheValidators(*row[10:]) if row[9] and any(row[11:]) else None)  # type: ignore[call-arg]
            for row in rows
        ]
        if len(rows) > count:
            following = offers[host].pop()
            backlogs[host] = HostBacklog((following.attempts, -following.priority))
    got = lease(db, [offer for its in offers.values() for offer in its])
    dry = [(host,) for host in wanted if host not in backlogs]
    for (host,), [(attempts, priority, due)] in zip(dry, db.query_each(_REST, dry), strict=True):
        if due is not None:
            backlogs[host] = HostBacklog((attempts, -priority), due)
    return {
        host: HostClaim([got[offer.id] for offer in its if offer.id in got], backlogs.get(host))
        for host, its in offers.items()
    }
