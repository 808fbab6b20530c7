"""Records that wait for parts, which are detail pages and files.

A part is a row of ``pages`` with a key in the column ``part``, and what it gave is in ``parts``. A
page's records stay in ``unjoined``, and the keys of their parts in ``needs``. While they have yet
to be joined, one more row of ``pages`` stands for that work. It waits until every part has ended,
is then leased like a page, and is deleted by the commit that writes the joined records.

A link may reach a detail page before a row names it. So an ordinary page may have a row in
``parts`` too, and is then adopted as a part with no second fetch.
"""

import json
import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from crawler_project.meta import EARLIER_PAGES
from crawler_project.reasons import Reason
from crawler_project.refresh.changes import PageChange, compare_records
from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed, quoted
from crawler_project.store.sql.history import PageHistory
from crawler_project.store.sql.records import delete_records, taken_keys, write_records
from crawler_project.store.values import (
    JOIN_HOST,
    PART_PRIORITY,
    RECORDLESS,
    REVERSIBLE_SKIPS,
    HostBacklog,
    PageRecords,
    PageResult,
    PageState,
    QueueEntry,
)
from crawler_project.web.urls import page_id

OPEN_PARTS = "EXISTS (SELECT 1 FROM pages WHERE part IS NOT NULL AND state IN ('queued', 'leased'))"

_UNSETTLED = """({0}.state IN ('queued', 'leased', 'suspect')
    OR {0}.template IN (SELECT id FROM templates WHERE tier IS NULL))"""
_IS_READY = f"""NOT EXISTS (
    SELECT 1 FROM pages owner WHERE owner.id = pages.referrer AND ({_UNSETTLED.format("owner")}
        OR EXISTS (SELECT 1 FROM needs CROSS JOIN pages needed ON needed.part = needs.part
            WHERE needs.page = owner.turn AND {_UNSETTLED.format("needed")})))"""
_RELEASE = f"UPDATE pages SET state = 'queued' WHERE state = 'waiting' AND {_IS_READY}"
# The row is made anew for each join, so its epoch must not start where an old lease's did.
_WAIT = f"""
    INSERT INTO pages (id, part, url, host, depth, priority, referrer, state, epoch)
    SELECT ?1, ?1, url, '{JOIN_HOST}', depth, {PART_PRIORITY}, id, 'waiting', ?3
    FROM pages WHERE id = ?2
    ON CONFLICT (id) DO UPDATE SET (state, reason, detail) = ('waiting', NULL, NULL)
"""
_ADD_PART = """
    INSERT INTO pages (id, url, host, depth, priority, referrer, request, state, reason, detail,
        part, epoch) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET
        (url, depth, priority, referrer, request, state, reason, detail, part, epoch) = (
            excluded.url, excluded.depth, excluded.priority, excluded.referrer, excluded.request,
            excluded.state, excluded.reason, excluded.detail, excluded.part, pages.epoch + 1)
"""
_HAS_DATA = "EXISTS (SELECT 1 FROM parts WHERE parts.page = pages.turn)"
_PAGES_NAMED = f"""
    SELECT id, turn, state, part IS NULL AND referrer IS NOT NULL AND was IS NULL
        AND coalesce(request, '') NOT LIKE '%{EARLIER_PAGES}%'
        AND (state IN ('queued', 'leased') AND finished_at IS NULL
            OR state IN ('queued', 'leased', 'done', 'duplicate') AND {_HAS_DATA}
            OR state = 'failed' AND reason = '{Reason.HTTP_STATUS}'
            OR state = 'skipped' AND epoch = 0 AND reason IN ({quoted(REVERSIBLE_SKIPS)}))
    FROM pages WHERE id {AMONG}
"""
"""The last column is whether the page can become a part."""
_READ_AS_PART = f"""
    UPDATE pages SET state = 'joined', twin = NULL, fingerprint = NULL, detail = NULL,
        reason = iif(state = 'duplicate' OR reason IN ({quoted(RECORDLESS)}), NULL, reason)
    WHERE turn = ? AND state IN ('done', 'duplicate')
"""
_DROPPED_FOR = """
    SELECT DISTINCT pages.id FROM drops CROSS JOIN pages ON pages.turn = drops.page
    WHERE EXISTS (SELECT 1 FROM keys WHERE page = ?1)
        AND drops.key IN (SELECT key FROM keys WHERE page = ?1) AND drops.page != ?1
        AND EXISTS (SELECT 1 FROM unjoined WHERE unjoined.page = drops.page)
"""
_OWNERS = f"""
    SELECT DISTINCT owner.id, owner.turn FROM pages needed
    CROSS JOIN needs ON needs.part = needed.part CROSS JOIN pages owner ON owner.turn = needs.page
    WHERE needed.turn {AMONG}
"""
_UNNEEDED = f"""
    SELECT turn FROM pages WHERE part IS NOT NULL AND host != '{JOIN_HOST}'
        AND NOT EXISTS (SELECT 1 FROM needs WHERE needs.part = pages.part)
"""


class JoinCommit:
    """What a batch does to parts and joins. It is told of each result, and then applied."""

    def __init__(self, db: SqlTransaction, *, is_refresh: bool) -> None:
        self._db = db
        self._is_refresh = is_refresh
        self._joins: list[PageResult] = []
        self._ended: dict[int, int] = {}
        """The ids of the pages and parts that have a result, by turn."""
        self._waiting: dict[int, PageRecords] = {}
        """By id, the pages that have new records to join."""
        self._repaired: list[int] = []
        self._named: list[int] = []
        """The turns of the pages that a row named while they were being fetched."""
        self._rejoined: set[int] = set()
        self.changed: set[int] = set()
        """The turns of the pages and parts that gave something else than the last time."""
        self.queued: dict[str, HostBacklog] = {}
        self.counts: Counter[str] = Counter()

    def add_result(self, turn: int, result: PageResult) -> None:
        if result.lease.host == JOIN_HOST:
            self._joins.append(result)
        else:
            self._ended[turn] = result.lease.id

    def vet_named(self, turn: int, result: PageResult) -> PageResult:
        """A page became a part during its visit. It is queued again if its result will not do."""
        if result.part:
            self._named.append(turn)
        elif result.state is not PageState.QUEUED and result.reason is not Reason.HTTP_STATUS:
            return PageResult(result.lease, PageState.QUEUED, attempted=False)
        return result

    def add_repair(self, turn: int) -> None:
        self._repaired.append(turn)

    def write_result(self, turn: int, result: PageResult, state: PageState) -> None:
        """Keep what a page or a part gave, in place of what it gave before."""
        db, unjoined = self._db, result.unjoined if state is PageState.DONE else ()
        if result.lease.epoch > 1:
            [(part, before)] = db.query(
                "SELECT (SELECT data FROM parts WHERE page = ?1),"
                " (SELECT data FROM unjoined WHERE page = ?1)",
                turn,
            )
            old = before.split("\n") if before else ()
            change = compare_records(old, unjoined, None, 0).change
            if part != result.part or change not in (None, PageChange.UNCHANGED):
                self.changed.add(turn)
            for table in ("parts", "unjoined", "needs"):
                db.write(f"DELETE FROM {table} WHERE page = ?", turn)
            db.write("DELETE FROM pages WHERE id = ?", join_id(result.lease.id))
        elif result.part:
            self.changed.add(turn)
        if result.part:
            db.write("INSERT INTO parts VALUES (?, ?)", turn, result.part)
        if unjoined:
            write_unjoined(db, turn, result)
            self._waiting[result.lease.id] = result

    def apply(self, *, has_verdicts: bool) -> None:
        db = self._db
        for turn in self._named:
            self._adopt(turn)
        stale = self._owners(self._repaired)
        for turn in () if self._is_refresh else stale.values():
            delete_records(db, turn)
        wait_for_parts(db, {*self._waiting, *stale, *self._owners(self.changed)})
        while self._waiting:
            page = next(iter(self._waiting))
            self._add_parts(page, self._waiting.pop(page).needs)
        for result in self._joins:
            self._finish_join(result)
        pages = {*self._ended.values(), *self._owners(self._ended), *self._rejoined}
        joins = [*map(join_id, pages), *(result.lease.id for result in self._joins)]
        if has_verdicts:
            released = release_joins(db)
        else:
            released = db.change(f"{_RELEASE} AND id {AMONG}", listed(joins)) if joins else 0
        if released:
            self.queued[JOIN_HOST] = HostBacklog((0, -PART_PRIORITY))

    def _owners(self, parts: Collection[int]) -> dict[int, int]:
        """The turns of the pages that need these parts, by id."""
        return dict(self._db.query(_OWNERS, listed(parts))) if parts else {}

    def _add_parts(self, page: int, needs: Mapping[int, QueueEntry | None]) -> None:
        """A part takes its URL's place among the pages, unless that must stay a page."""
        db = self._db
        entries = {key: entry for key, entry in needs.items() if entry}
        if not entries:
            return
        known = dict(db.query(f"SELECT part, turn FROM pages WHERE part {AMONG}", listed(entries)))
        named = db.query(_PAGES_NAMED, listed(entry.id for entry in entries.values()))
        pages = {one: rest for one, *rest in named}
        rows = []
        for key, entry in entries.items():
            turn, state, is_free = pages.get(entry.id, (None, None, True))
            is_free = is_free and entry.id != page
            if turn and is_free and state != PageState.SKIPPED:
                if key in known:  # The page had named itself.
                    _delete_parts(db, [known[key]])
                sql = "UPDATE pages SET (part, request, priority) = (?, ?, ?) WHERE turn = ?"
                db.write(sql, key, entry.request, entry.priority, turn)
                self._adopt(turn)
                is_queued = state == PageState.QUEUED
            elif key in known:
                continue
            else:
                is_queued = entry.state is PageState.QUEUED
                own = entry._replace(id=entry.id if is_free else key, referrer=page)
                # An epoch keeps a link from queueing a part that was refused.
                rows.append((*own, key, int(not is_queued)))
            if is_queued:
                backlog = HostBacklog((0, -entry.priority))
                self.queued[entry.host] = backlog.merged(self.queued.get(entry.host))
        db.write_each(_ADD_PART, rows)

    def _adopt(self, turn: int) -> None:
        """Take back all that a part gave while it was an ordinary page."""
        db = self._db
        [(page, state, is_read)] = db.query(
            "SELECT id, state, finished_at IS NOT NULL FROM pages WHERE turn = ?", turn
        )
        if not is_read:
            return
        self.counts["done"] -= state == PageState.DONE
        db.write(_READ_AS_PART, turn)
        # Records that ``unique`` dropped in favour of this page's are wanted after all.
        losers = {loser for (loser,) in db.query(_DROPPED_FOR, turn)}
        wait_for_parts(db, losers)
        self._rejoined |= losers
        history = PageHistory(db, turn) if self._is_refresh else None
        delete_records(db, turn)
        if history:
            history.record()
        for table in ("unjoined", "needs"):
            db.write(f"DELETE FROM {table} WHERE page = ?", turn)
        db.write("DELETE FROM pages WHERE id = ?", join_id(page))
        self._waiting.pop(page, None)
        for (text,) in db.query("SELECT envelope FROM bodies WHERE page = ?", turn):
            (kept := json.loads(text))["record"]["metadata"]["is_detail"] = True
            db.write("UPDATE bodies SET envelope = ? WHERE page = ?", json.dumps(kept), turn)

    def _finish_join(self, result: PageResult) -> None:
        db, lease = self._db, result.lease
        rows = db.query(
            "SELECT owner.id, owner.turn, owner.state FROM pages"
            " CROSS JOIN pages owner ON owner.id = pages.referrer"
            " WHERE pages.id = ? AND pages.epoch = ? AND pages.state = 'leased'",
            *(lease.id, lease.epoch),
        )
        if not rows:
            return  # A part has changed since the join read it.
        [(page, turn, state)] = rows
        if result.needs:
            db.write("DELETE FROM needs WHERE page = ?", turn)
            db.write_each("INSERT INTO needs VALUES (?, ?)", [(turn, key) for key in result.needs])
            self._add_parts(page, result.needs)
        is_ready = db.query(f"SELECT 1 FROM pages WHERE id = ? AND {_IS_READY}", lease.id)
        if result.state is PageState.WAITING or not is_ready:
            db.write("UPDATE pages SET state = 'waiting' WHERE id = ?", lease.id)
            return
        db.write("DELETE FROM pages WHERE id = ?", lease.id)
        if state == PageState.DONE:
            self._write_joined(turn, result)

    def _write_joined(self, turn: int, result: PageResult) -> None:
        db = self._db
        history = PageHistory(db, turn) if self._is_refresh else None
        delete_records(db, turn)
        sql = "UPDATE pages SET (reason, detail) = (NULL, NULL) WHERE turn = ?"
        db.write(f"{sql} AND reason = 'dropped'", turn)
        write_records(db, turn, result, taken_keys(db, [result]))
        if history:
            history.record(result.rule_effects)
        if result.state is not PageState.JOINED:  # A pipeline failed, as it may on any page.
            sql = "UPDATE pages SET (state, reason, detail) = (?, ?, ?) WHERE turn = ?"
            db.write(sql, result.state, result.reason, result.detail, turn)
            self.counts["done"] -= 1


def join_id(page: int) -> int:
    """The id of the row that stands for joining a page's records."""
    return page_id(f"join {page}")


def write_unjoined(db: SqlTransaction, turn: int, got: PageRecords) -> None:
    db.write("INSERT INTO unjoined VALUES (?, ?)", turn, "\n".join(got.unjoined))
    db.write_each("INSERT INTO needs VALUES (?, ?)", [(turn, key) for key in got.needs])


def wait_for_parts(db: SqlTransaction, pages: Iterable[int]) -> None:
    """Have the pages' records joined once their parts have ended. A join under way is void."""
    db.write_each(_WAIT, [(join_id(page), page, secrets.randbits(30)) for page in pages])


def release_joins(db: SqlTransaction) -> int:
    """Queue every join whose parts have all ended, and return how many that is."""
    return db.change(f"{_RELEASE} AND part IS NOT NULL")


def remove_unneeded_parts(db: SqlTransaction, *, keep_fetched: bool = False) -> None:
    """Forget the parts that no record names any more. Saved files stay in their folder."""
    unneeded = _UNNEEDED + " AND state != 'joined'" * keep_fetched
    if turns := [turn for (turn,) in db.query(unneeded)]:
        _delete_parts(db, turns)


def _delete_parts(db: SqlTransaction, turns: Collection[int]) -> None:
    for table in ("parts", "bodies", "exchanges", "facts"):
        db.write(f"DELETE FROM {table} WHERE page {AMONG}", listed(turns))
    db.write(f"DELETE FROM pages WHERE turn {AMONG}", listed(turns))
