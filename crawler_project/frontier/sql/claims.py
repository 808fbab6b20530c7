"""Which pages of a host go next."""

import time
from collections.abc import Callable, Mapping

from crawler_project.frontier.sql.dialect import Sql
from crawler_project.frontier.store import Backlog, Claim, Lease, Validators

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
    db: Sql, wanted: Mapping[str, int], lease: Callable[[Sql, list[Lease]], Mapping[int, Lease]]
) -> dict[str, Claim]:
    """``lease`` marks the pages that are offered, and returns by id those that it got."""
    now = time.time()
    found = db.query_each(_BEST, [(host, now, count + 1) for host, count in wanted.items()])
    offers: dict[str, list[Lease]] = {}
    backlogs: dict[str, Backlog] = {}
    for (host, count), rows in zip(wanted.items(), found, strict=True):
        offers[host] = [
            Lease(*row[:9], Validators(*row[10:]) if row[9] and any(row[11:]) else None)  # type: ignore[call-arg]
            for row in rows
        ]
        if len(rows) > count:
            following = offers[host].pop()
            backlogs[host] = Backlog((following.attempts, -following.priority))
    got = lease(db, [offer for its in offers.values() for offer in its])
    dry = [(host,) for host in wanted if host not in backlogs]
    for (host,), [(attempts, priority, due)] in zip(dry, db.query_each(_REST, dry), strict=True):
        if due is not None:
            backlogs[host] = Backlog((attempts, -priority), due)
    return {
        host: Claim([got[offer.id] for offer in its if offer.id in got], backlogs.get(host))
        for host, its in offers.items()
    }
