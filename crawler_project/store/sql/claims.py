"""Which pages of a host go next."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from crawler_project.store.notes import READING_RULES
from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed
from crawler_project.store.values import (
    CacheValidators,
    EarlierReading,
    HostBacklog,
    HostClaim,
    KeptPage,
    PageLease,
)

SUSPECT_AFTER_CRASHES = 3
_BEST = f"""
    SELECT id, epoch + 1, url, host, depth, priority, attempts,
        (SELECT url FROM pages referrer WHERE referrer.id = page.referrer), request,
        was IS NOT NULL AND tier = 'http', coalesce(final, id), etag, last_modified,
        was IS NOT NULL, iif(crashes >= {SUSPECT_AFTER_CRASHES}, strikes, NULL)
    FROM pages page INDEXED BY queue WHERE state = 'queued' AND host = ? AND due <= ?
    ORDER BY attempts, priority DESC, turn LIMIT ?
"""
_REST = """
    SELECT min(attempts), max(priority), min(due)
    FROM pages INDEXED BY queue WHERE state = 'queued' AND host = ?
"""
_BEST_PARTS, _REST_PARTS = (
    sql.replace("queue WHERE", "part_queue WHERE part IS NOT NULL AND") for sql in (_BEST, _REST)
)
_PAGES_PUT_OFF = 2
"""Seconds after which a host that had no part to lease is asked again."""
# Nothing says which rules found no record in a page, but reading it again is never wrong.
_EARLIER = f"""
    SELECT id, data, envelope, body FROM pages
    LEFT JOIN records ON position = (SELECT min(position) FROM records WHERE page = turn)
    LEFT JOIN bodies ON bodies.page = turn
    WHERE id {AMONG} AND (position <= ? OR position IS NULL AND envelope IS NOT NULL)
"""


def claim(
    db: SqlTransaction,
    wanted: Mapping[str, int],
    lease: Callable[[SqlTransaction, list[PageLease]], Mapping[int, PageLease]],
    parts_only: bool = False,
) -> dict[str, HostClaim]:
    """``lease`` marks the pages that are offered, and returns by id those that it got."""
    now = time.time()
    best, rest = (_BEST_PARTS, _REST_PARTS) if parts_only else (_BEST, _REST)
    found = db.query_each(best, [(host, now, count + 1) for host, count in wanted.items()])
    earlier = _earlier_readings(db, [row[0] for rows in found for row in rows if row[13]])
    offers: dict[str, list[PageLease]] = {}
    backlogs: dict[str, HostBacklog] = {}
    for (host, count), rows in zip(wanted.items(), found, strict=True):
        offers[host] = [_offer(row, earlier) for row in rows]
        if len(rows) > count:
            following = offers[host].pop()
            backlogs[host] = HostBacklog((following.attempts, -following.priority))
    got = lease(db, [offer for its in offers.values() for offer in its])
    dry = [(host,) for host in wanted if host not in backlogs]
    for (host,), [(attempts, priority, due)] in zip(dry, db.query_each(rest, dry), strict=True):
        if due is not None:
            backlogs[host] = HostBacklog((attempts, -priority), due)
    for (host,) in dry if parts_only else ():
        # Its other pages get their turn after all if a page that was done is queued again.
        backlogs[host] = HostBacklog((0, 0), now + _PAGES_PUT_OFF).merged(backlogs.get(host))
    return {
        host: HostClaim([got[offer.id] for offer in its if offer.id in got], backlogs.get(host))
        for host, its in offers.items()
    }


def _offer(row: Sequence[Any], earlier: Mapping[int, EarlierReading]) -> PageLease:
    validators = CacheValidators(*row[10:13]) if row[9] and any(row[11:13]) else None
    return PageLease._make((*row[:9], validators, None, earlier.get(row[0]), row[14]))


def _earlier_readings(db: SqlTransaction, revisited: list[int]) -> dict[int, EarlierReading]:
    """By id, for those of the pages that the current reading rules may not have read."""
    sql = "SELECT value FROM notes WHERE kind = ? AND key = ?"
    if not revisited or not (notes := db.query(sql, *READING_RULES)):
        return {}
    if (after := json.loads(notes[0][0])["after"]) is None:
        return {}
    return {
        page: EarlierReading(record, KeptPage(envelope, body) if envelope else None)
        for page, record, envelope, body in db.query(_EARLIER, listed(revisited), after)
    }
