"""How one batch changes the tables. The caller holds the transaction."""

import json
import secrets
import struct
import time
from collections import Counter
from collections.abc import Collection

from crawler_project.reasons import Reason
from crawler_project.refresh.changes import PageChange
from crawler_project.store import values
from crawler_project.store.notes import PRESUMED, NoteUpdates
from crawler_project.store.sql import revisits
from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed, quoted
from crawler_project.store.sql.facts import pack_facts
from crawler_project.store.sql.history import PageHistory
from crawler_project.store.sql.joins import OPEN_PARTS, JoinCommit
from crawler_project.store.sql.late_metadata import LateMetadata
from crawler_project.store.sql.records import clear_fetch, clear_records, taken_keys, write_records
from crawler_project.store.values import HostBacklog, PageLinks, PageResult, PageState
from crawler_project.tiers.tier import Tier
from crawler_project.web.facts import PageFacts
from crawler_project.web.urls import host_of

REVERSIBLE = quoted(values.REVERSIBLE_SKIPS)

_ENQUEUE = f"""
    INSERT INTO pages (id, url, host, depth, priority, referrer, request, state, reason, detail)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET
        (url, depth, priority, referrer, request, state, reason, detail) = (
            excluded.url, excluded.depth, excluded.priority, excluded.referrer, excluded.request,
            excluded.state, excluded.reason, excluded.detail)
    WHERE pages.state = 'skipped' AND pages.epoch = 0 AND pages.reason IN ({REVERSIBLE})
        AND (excluded.state = 'queued' OR excluded.reason = 'depth' AND pages.reason != 'depth')
"""
_INPUT = """
    INSERT INTO inputs VALUES (?, ?, ?, ?) ON CONFLICT (line) DO UPDATE
        SET (page, text, columns) = (excluded.page, excluded.text, excluded.columns)
"""
_LINKS = """
    INSERT INTO links VALUES (?, ?, ?, ?) ON CONFLICT (page) DO UPDATE
        SET (free, followed, targets) = (excluded.free, excluded.followed, excluded.targets)
"""
_FACTS = "INSERT INTO facts VALUES (?, ?) ON CONFLICT (page) DO UPDATE SET data = excluded.data"
_FINISH = """
    UPDATE pages SET (state, reason, detail, twin, fingerprint, status_code, tier, escalations,
        template, final, etag, last_modified, duration_ms, finished_at, attempts, crashes, strikes)
        = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, attempts + ?, 0, 0)
    WHERE turn = ?
"""
_PUT_BACK = """
    UPDATE pages SET state = 'queued', attempts = attempts + ?, due = ?, strikes = 0 WHERE turn = ?
"""
REDIRECT_TARGET = """
    INSERT INTO pages (id, url, host, depth, priority, referrer, state, reason, twin)
    VALUES (?1, ?2, ?3, ?4, 0, ?5, 'duplicate', 'redirect', ?5)
"""
IS_DONE = "(state = 'done' OR was = 'done')"


def done_by_host(hosts: Collection[str]) -> tuple[str, *tuple[str, ...]]:
    """The query, with its parameters, for how many pages each of the hosts has done."""
    among = ", ".join("?" * len(hosts))
    sql = f"SELECT host, count(*) FROM pages WHERE {IS_DONE} AND host IN ({among}) GROUP BY host"
    return sql, *hosts


class BatchCommitter:
    """Applies one batch: new entries, verdicts, results, records and notes."""

    def __init__(
        self, db: SqlTransaction, max_pages: int | None, per_host: int | None = None
    ) -> None:
        self._db = db
        self._max_pages = max_pages
        self._per_host = per_host
        self._done_on: Counter[str] = Counter()
        """By host, its pages that are done, if those are limited."""
        self._queued: dict[str, HostBacklog] = {}
        self._counts: Counter[str] = Counter()
        [(done, refresh, has_joins)] = db.query(
            "SELECT (SELECT value FROM counts WHERE name = 'done'),"
            " (SELECT value FROM notes WHERE kind = 'job' AND key = 'refresh'),"
            " EXISTS (SELECT 1 FROM pages WHERE part IS NOT NULL)"
            " OR EXISTS (SELECT 1 FROM parts)"
        )
        self._done_before: int = done or 0
        self._refresh = refresh and json.loads(refresh)
        self._leased: dict[int, tuple[int, int]] = {}
        """By id, the ``epoch`` and ``turn`` columns of the batch's pages, while they are leased."""
        self._verdicts: dict[int, Tier] = {}
        self._fingerprints: set[int] = set()
        """Those of the batch that some page may have."""
        self._keys: set[int] = set()
        self._has_joins = has_joins
        self._joins: JoinCommit | None = None
        self._named: set[int] = set()
        """The ids of the batch's pages that have become parts since they were leased."""
        self._late = LateMetadata(db)

    def apply(self, batch: values.CommitBatch) -> values.CommitReceipt:
        if self._has_joins or any(result.unjoined or result.part for result in batch.results):
            self._joins = JoinCommit(self._db, is_refresh=bool(self._refresh))
        self._enqueue(batch.entries)
        self._db.write_each(_INPUT, batch.rows)
        self._read_verdicts({*batch.verdicts, *(result.template for result in batch.results)})
        for template, tier in batch.verdicts.items():
            self._set_verdict(template, tier)
        if batch.pageless_records:
            [(turn,)] = self._db.query(
                "INSERT INTO pages (id, url, host, depth, priority, state)"
                " VALUES (?, '', '', 0, 0, 'read') RETURNING turn",
                secrets.randbits(63),
            )
            write_records(self._db, turn, values.PageRecords(records=batch.pageless_records), set())
        if batch.results:
            self._read_ahead(batch.results)
        for result in batch.results:
            self._finish(result)
        if batch.repairs:
            self._repair_all(f"id {AMONG}", listed(batch.repairs))
        has_open_parts = self._apply_joins(has_verdicts=bool(batch.verdicts))
        write_notes(self._db, batch.notes | self._late.apply())
        self._counts.update(batch.counts)
        self._db.write_each(
            "INSERT INTO counts VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET value = counts.value + excluded.value",
            self._counts.items(),
        )
        return values.CommitReceipt(self._queued, self._done, has_open_parts)

    def _apply_joins(self, *, has_verdicts: bool) -> bool:
        """Returns whether any part is open, if that matters, as it does with ``max_pages``."""
        if self._joins is None:
            return False
        self._joins.apply(has_verdicts=has_verdicts)
        self._counts.update(self._joins.counts)
        for host, backlog in self._joins.queued.items():
            self._report(host, backlog)
        return bool(self._max_pages and self._db.query(f"SELECT {OPEN_PARTS}")[0][0])

    def _read_verdicts(self, templates: set[int | None]) -> None:
        if templates := templates - {None}:
            sql = f"SELECT id, tier FROM templates WHERE id {AMONG} AND tier IS NOT NULL"
            rows = self._db.query(sql, listed(templates))
            self._verdicts = {template: Tier(tier) for template, tier in rows}

    def _read_ahead(self, results: list[PageResult]) -> None:
        """Ask once for the whole batch, so that an ordinary page needs no answer of its own."""
        sql = "SELECT id, epoch, turn, state, part, request, twin, referrer FROM pages"
        rows = self._db.query(f"{sql} WHERE id {AMONG}", listed(one.lease.id for one in results))
        self._leased = {row[0]: row[1:3] for row in rows if row[3] == PageState.LEASED}
        leases = {result.lease.id: result.lease for result in results}
        as_pages = {result.lease.id for result in results if result.state is PageState.DONE}
        for page, *_, part, request, twin, referrer in rows:
            if leases[page].host == values.JOIN_HOST:
                self._late.check(referrer)
            elif part is not None and (page in as_pages or request != leases[page].request):
                self._named.add(page)
            elif leases[page].epoch > 1 or request != leases[page].request:
                self._late.check(page)
            if twin is not None:
                self._late.end_redirect(twin)
        if fingerprints := [one.fingerprint for one in results if one.fingerprint is not None]:
            sql = f"SELECT fingerprint FROM pages WHERE fingerprint {AMONG}"
            rows = self._db.query(f"{sql} AND fingerprint IS NOT NULL", listed(fingerprints))
            self._fingerprints = {fingerprint for (fingerprint,) in rows}
        self._keys = taken_keys(self._db, results)
        if self._per_host:
            hosts = {result.lease.host for result in results}
            self._done_on.update(dict(self._db.query(*done_by_host(hosts))))

    @property
    def _done(self) -> int:
        return self._done_before + self._counts["done"]

    def _enqueue(self, entries: list[values.QueueEntry]) -> None:
        self._db.write_each(_ENQUEUE, entries)
        for entry in entries:
            if entry.state is PageState.QUEUED:
                self._report(entry.host, HostBacklog((0, -entry.priority)))
        in_sitemaps = self._late.add_entries(entries)
        if self._refresh and not self._refresh["ceiling"]:
            started_at = self._refresh["started_at"]
            for entry in (entry for entry in entries if '"lastmod"' in (entry.request or "")):
                whole = in_sitemaps.get(entry.id, entry)
                self._counts["done"] -= revisits.requeue_for_lastmod(self._db, whole, started_at)

    def _report(self, host: str, backlog: HostBacklog) -> None:
        self._queued[host] = backlog.merged(self._queued.get(host))

    def _set_verdict(self, template: int, tier: Tier) -> None:
        tier = max(tier, self._verdict(template), key=lambda either: either.rank)
        self._verdicts[template] = tier
        sql = "INSERT INTO templates VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET tier = ?2"
        self._db.write(sql, template, tier)
        write_notes(self._db, {PRESUMED.note(str(template)): None})
        for lower in list(Tier)[: tier.rank]:
            self._repair_all("template = ? AND tier = ?", template, lower)

    def _repair_all(self, condition: str, *parameters: object) -> None:
        sql = f"SELECT turn, host, state FROM pages WHERE {condition}"
        stale = self._db.query(f"{sql} AND state IN ('done', 'duplicate', 'joined')", *parameters)
        for turn, host, state in stale:
            self._counts["done"] -= state == PageState.DONE
            self._repair(turn, host)

    def _verdict(self, template: int) -> Tier:
        return self._verdicts.get(template, Tier.HTTP)

    def _repair(self, turn: int, host: str) -> None:
        """Queue a page again. Its incomplete records go at once."""
        if self._refresh:  # They are needed to tell what has changed.
            self._db.write(f"{revisits.REVISIT} WHERE turn = ? AND state != 'leased'", turn)
        else:
            clear_records(self._db, turn)
        self._db.write(
            "UPDATE pages SET (state, reason, twin, fingerprint, etag, last_modified, attempts,"
            " due, priority) = ('queued', NULL, NULL, NULL, NULL, NULL, 0, 0, ?) WHERE turn = ?",
            *(values.REPAIR_PRIORITY, turn),
        )
        self._report(host, HostBacklog((0, -values.REPAIR_PRIORITY)))
        self._counts["repairs"] += 1
        if self._joins:
            self._joins.add_repair(turn)

    def _finish(self, result: PageResult) -> None:
        lease = result.lease
        epoch, turn = self._leased.get(lease.id, (None, 0))
        if epoch != lease.epoch:
            return  # Another lease has the page now, or a redirect has claimed it.
        del self._leased[lease.id]
        if result.state is PageState.DONE and self._lacks_room(turn, lease.host):
            result = PageResult(lease, PageState.SKIPPED, Reason.MAX_PAGES_PER_HOST)
        if self._joins and lease.id in self._named:
            result = self._joins.vet_named(turn, result)
        if result.state is PageState.QUEUED:
            self._put_back(turn, result, result.attempted)
            return
        if self._joins:
            self._joins.add_result(turn, result)
        if lease.host == values.JOIN_HOST:
            return
        if result.state in (PageState.DONE, PageState.JOINED) and self._is_outdated(result):
            self._repair(turn, lease.host)
        elif result.state is PageState.DONE and self._max_pages and self._done >= self._max_pages:
            self._put_back(turn, result, attempted=False)
        elif self._refresh:
            self._finish_revisit(turn, result)
        else:
            self._write_result(turn, result)

    def _lacks_room(self, turn: int, host: str) -> bool:
        """Whether the host has all its pages, and this is not a revisit of one."""
        if not self._per_host or self._done_on[host] < self._per_host:
            return False
        return not self._db.query("SELECT 1 FROM pages WHERE turn = ? AND was = 'done'", turn)

    def _write_result(self, turn: int, result: PageResult) -> None:
        state, reason, original = result.state, result.reason, None
        if state is PageState.DONE:
            if (original := self._claim_final(result)) is not None:
                state, reason = PageState.DUPLICATE, Reason.REDIRECT
                self._late.add_redirect(result, original)
            elif (original := self._same_content(result)) is not None:
                state, reason = PageState.DUPLICATE, Reason.SAME_CONTENT
        done = state is PageState.DONE
        if done:
            self._counts["done"] += 1
            self._done_on[result.lease.host] += 1
        self._db.write(
            _FINISH,
            *(state, reason, result.detail, original, result.fingerprint if done else None),
            *(result.status_code, result.tier, " ".join(result.escalations) or None),
            *(result.template, result.final and result.final.id),
            *(result.etag, result.last_modified, result.duration_ms),
            *(time.time(), int(result.attempted), turn),
        )
        if result.lease.epoch > 1:
            # Records that wait for their parts replace the old ones when they are joined.
            (clear_fetch if done and result.unjoined else clear_records)(self._db, turn)
        if self._joins:
            self._joins.write_result(turn, result, state)
        if state is not PageState.DUPLICATE:
            write_records(self._db, turn, result, self._keys)
            if result.kept:
                self._db.write("INSERT INTO bodies VALUES (?, ?, ?)", turn, *result.kept)
        for key, data, _ in result.exchanges:
            sql = "INSERT INTO exchanges (page, key, data) VALUES (?, ?, ?)"
            self._db.write(sql, turn, key, data)
        if result.edges is not None:
            self._db.write(_LINKS, turn, *pack(result.edges))
        if facts := result.facts:
            if reason is Reason.REDIRECT:  # The original has the rest.
                facts = PageFacts(redirects=facts.redirects)
            self._db.write(_FACTS, turn, pack_facts(facts))
        if result.provisional:
            sql = "INSERT INTO templates (id) VALUES (?) ON CONFLICT DO NOTHING"
            self._db.write(sql, result.template)

    def _finish_revisit(self, turn: int, result: PageResult) -> None:
        revisit, change = revisits.PageRevisit(self._db, turn), revisits.keeps_old_records(result)
        was_fetched = revisit.was in (PageState.DONE, PageState.READ, PageState.JOINED)
        if change is PageChange.UNCHANGED or (change and was_fetched):
            revisit.restore(change, result)
            self._counts["done"] += revisit.was == PageState.DONE
            return
        history = PageHistory(self._db, turn)
        links = "SELECT targets FROM links WHERE page = ?"
        before = self._db.query(links, turn)
        self._db.write("DELETE FROM links WHERE page = ?", turn)
        self._done_on[result.lease.host] -= revisit.was == PageState.DONE
        self._write_result(turn, result)
        links_changed = before != self._db.query(links, turn)
        # Like its links, what a page gives to a join is a change that its records do not show.
        links_changed |= bool(self._joins and turn in self._joins.changed)
        for original, host in revisit.finish(result, history, links_changed=links_changed):
            self._leased.pop(original, None)
            self._report(host, HostBacklog((0, -values.REVISIT_PRIORITY)))

    def _put_back(self, turn: int, result: PageResult, attempted: bool) -> None:
        lease = result.lease
        self._db.write(_PUT_BACK, int(attempted), result.due, turn)
        rank = lease.attempts + attempted, -lease.priority
        self._report(lease.host, HostBacklog(rank, result.due))

    def _is_outdated(self, result: PageResult) -> bool:
        """Whether the page's template was promoted while the page was on its way here."""
        if result.template is None or result.tier is None:
            return False
        return result.tier.rank < self._verdict(result.template).rank

    def _claim_final(self, result: PageResult) -> int | None:
        """Take the URL where redirects ended, or return the page that already has it."""
        lease, final = result.lease, result.final
        if final is None or final.id == lease.id:
            return None
        sql = "SELECT coalesce(was, state), twin, part FROM pages WHERE id = ?"
        for state, original, part in self._db.query(sql, final.id):
            if state == PageState.DONE or part is not None:
                return final.id
            if state == PageState.DUPLICATE:
                return None if original == lease.id else int(original)
        self._leased.pop(final.id, None)
        self._late.check(lease.id)
        if result.exchanges:  # Those that the URL has are of a visit that failed.
            sql = "DELETE FROM exchanges WHERE page = (SELECT turn FROM pages WHERE id = ?)"
            self._db.write(sql, final.id)
        self._db.write(
            f"""{REDIRECT_TARGET} ON CONFLICT (id) DO UPDATE
                SET (state, reason, detail, twin, was) = ('duplicate', 'redirect', NULL, ?5, NULL)
            """,
            *(final.id, final.url, host_of(final.url), lease.depth, lease.id),
        )
        return None

    def _same_content(self, result: PageResult) -> int | None:
        """The id of another page with the same content, if there is one."""
        if result.fingerprint is None:
            return None
        if result.fingerprint not in self._fingerprints:
            self._fingerprints.add(result.fingerprint)
            return None
        sql = "SELECT id FROM pages WHERE fingerprint = ? AND id != ? LIMIT 1"
        rows = self._db.query(sql, result.fingerprint, result.lease.id)
        return int(rows[0][0]) if rows else None


def write_notes(db: SqlTransaction, notes: NoteUpdates) -> None:
    if notes:
        # A key may be a long URL, which PostgreSQL cannot hold in a unique index.
        db.write_each("DELETE FROM notes WHERE kind = ? AND key = ?", notes)
        rows = [(*name, json.dumps(value)) for name, value in notes.items() if value is not None]
        db.write_each("INSERT INTO notes VALUES (?, ?, ?)", rows)


def pack(edges: PageLinks) -> tuple[int, int, bytes]:
    """The links as the columns of the table ``links``."""
    ids = [*edges.free, *edges.followed, *edges.others]
    return len(edges.free), len(edges.followed), struct.pack(f"<{len(ids)}q", *ids)


def unpack(free: int, followed: int, targets: bytes) -> PageLinks:
    ids = struct.unpack(f"<{len(targets) // 8}q", targets)
    return PageLinks(ids[:free], ids[free : free + followed], ids[free + followed :])
