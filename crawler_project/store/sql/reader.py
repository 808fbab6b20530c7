"""The half of the store interface that changes nothing."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import AsyncIterator, Collection, Sequence
from typing import Any, TypeVar

from crawler_project.reasons import Reason
from crawler_project.refresh.changes import PageChange
from crawler_project.refresh.history import ChangeEntry
from crawler_project.store import values
from crawler_project.store.notes import Note, NoteKind
from crawler_project.store.sql.commit import unpack
from crawler_project.store.sql.dialect import AMONG, listed
from crawler_project.store.sql.facts import unpack_facts
from crawler_project.store.sql.history import ENTRY_COLUMNS, entry_of, exported_rows
from crawler_project.store.values import PageLinks, PageOutcome, PageState
from crawler_project.tiers.tier import Tier
from crawler_project.web.facts import PageFacts

T = TypeVar("T")
_CHUNK = 5000

_OUTCOMES = """
    SELECT page.turn, page.id, page.url, page.state, page.reason, page.detail, page.status_code,
        page.depth, page.referrer, referrer.url, page.twin, twin.url,
        (SELECT columns FROM inputs WHERE inputs.page = page.id ORDER BY line LIMIT 1)
    FROM pages page
    LEFT JOIN pages referrer ON referrer.id = page.referrer
    LEFT JOIN pages twin ON twin.id = page.twin
"""
# Without the addition, PostgreSQL would walk all records in order until one matched.
_FIRST_PROVISIONAL = """(
    SELECT min(position + 0) FROM templates CROSS JOIN pages ON template = templates.id
    CROSS JOIN records ON page = turn WHERE templates.tier IS NULL)"""
_PAGE_RECORDS = "SELECT data FROM records JOIN pages ON turn = page WHERE id = ? ORDER BY ordinal"
_HISTORY = "FROM history WHERE change IS NOT NULL AND at >= ? AND (is_latest OR NOT ?)"
_LARGEST_HOSTS = """
    SELECT host, state, count(*) FROM pages JOIN (
        SELECT host, count(*) AS size FROM pages WHERE state != 'skipped' AND host != ''
        GROUP BY 1 ORDER BY 2 DESC LIMIT ?) AS largest USING (host)
    GROUP BY size, host, state ORDER BY size DESC
"""


class SqlReader(ABC):
    """Implements ``StoreReader`` over any database that can run a query."""

    @abstractmethod
    async def _query(self, sql: str, *parameters: object) -> list[Any]: ...

    async def note(self, note: Note[T]) -> T | None:
        rows = await self._query("SELECT value FROM notes WHERE kind = ? AND key = ?", *note)
        return json.loads(rows[0][0]) if rows else None

    async def notes(self, kind: NoteKind[T]) -> dict[str, T]:
        rows = await self._query("SELECT key, value FROM notes WHERE kind = ?", kind)
        return {key: json.loads(value) for key, value in rows}

    async def verdicts(self) -> dict[int, Tier]:
        rows = await self._query("SELECT id, tier FROM templates WHERE tier IS NOT NULL")
        return {template: Tier(tier) for template, tier in rows}

    async def records(
        self, after: int, limit: int, *, settled_only: bool = False
    ) -> Sequence[tuple[int, str]]:
        return await self._records("data", after, limit, settled_only)

    async def item_records(
        self, after: int, limit: int, *, settled_only: bool = False
    ) -> Sequence[tuple[int, values.ItemRecord]]:
        rows = await self._records("data, item", after, limit, settled_only)
        return [(position, values.ItemRecord(data, item)) for position, data, item in rows]

    async def _records(self, columns: str, after: int, limit: int, settled_only: bool) -> list[Any]:
        end = _FIRST_PROVISIONAL if settled_only else "NULL"
        return await self._query(
            f"SELECT position, {columns} FROM records"
            f" WHERE position > ? AND position < coalesce({end}, ?) ORDER BY position LIMIT ?",
            *(after, 2**62, limit),
        )

    async def count_records(self, up_to: int) -> int:
        [(count,)] = await self._query("SELECT count(*) FROM records WHERE position <= ?", up_to)
        return int(count)

    async def last_position(self) -> int:
        [(last,)] = await self._query("SELECT max(position) FROM records")
        return int(last or 0)

    async def records_version(self) -> str:
        # Apart, each has a shortcut. In one SELECT they would visit every row.
        sql = "SELECT (SELECT count(*) FROM records), (SELECT max(position) FROM records)"
        [(count, last)] = await self._query(sql)
        return f"{count} to {last}"

    async def record_pages(self) -> AsyncIterator[Sequence[tuple[int, int]]]:
        async for rows in self._paged(
            "SELECT turn, id, position FROM pages JOIN records ON page = turn WHERE turn IN"
            " (SELECT DISTINCT page FROM records WHERE page > ? ORDER BY page LIMIT ?) ORDER BY 1"
        ):
            yield [(position, page) for _, page, position in rows]

    async def records_of(self, ids: Collection[int]) -> Sequence[tuple[int, str]]:
        sql = f"SELECT id, data FROM pages JOIN records ON page = turn WHERE id {AMONG}"
        return await self._query(f"{sql} ORDER BY position", listed(ids))

    async def outcomes(self, state: PageState | None = None) -> AsyncIterator[PageOutcome]:
        where = "WHERE page.turn > ?1 AND (?3 IS NULL OR page.state = ?3)"
        where += f" AND (page.host != '{values.JOIN_HOST}' OR page.state = 'failed')"
        where += " ORDER BY page.turn"
        async for rows in self._paged(f"{_OUTCOMES} {where} LIMIT ?2", _CHUNK, state):
            for row in rows:
                yield _outcome_of(row)

    async def outcomes_of(self, ids: Collection[int]) -> dict[int, PageOutcome]:
        rows = await self._query(f"{_OUTCOMES} WHERE page.id {AMONG}", listed(ids))
        return {row[1]: _outcome_of(row) for row in rows}

    async def links(self) -> AsyncIterator[Sequence[tuple[int, Sequence[int]]]]:
        async for rows in self._paged(
            "SELECT page, id, targets FROM links JOIN pages ON turn = page"
            " WHERE page > ? ORDER BY page LIMIT ?",
            200,
        ):
            yield [(page, unpack(0, 0, targets).others) for _, page, targets in rows]

    async def edges(self, ids: Collection[int]) -> Sequence[PageLinks]:
        rows = await self._query(
            "SELECT iif(reason = 'redirect', twin, NULL), free, followed, targets"
            f" FROM pages LEFT JOIN links ON page = turn WHERE id {AMONG}",
            listed(ids),
        )
        linked = [unpack(*links) for _, *links in rows if links[0] is not None]
        return linked + [PageLinks(free=[final]) for final, *_ in rows if final is not None]

    async def facts(self) -> AsyncIterator[Sequence[tuple[int, PageFacts]]]:
        async for rows in self._paged(
            "SELECT page, id, data FROM facts JOIN pages ON turn = page"
            " WHERE page > ? ORDER BY page LIMIT ?",
            100,
        ):
            yield [(page, unpack_facts(data)) for _, page, data in rows]

    async def facts_of(self, ids: Collection[int]) -> dict[int, PageFacts]:
        sql = f"SELECT id, data FROM pages JOIN facts ON page = turn WHERE id {AMONG}"
        return {page: unpack_facts(data) for page, data in await self._query(sql, listed(ids))}

    async def without_facts(self) -> AsyncIterator[Sequence[int]]:
        async for rows in self._paged(
            "SELECT turn, id FROM pages WHERE turn > ? AND coalesce(was, state) = 'done'"
            " AND NOT EXISTS (SELECT 1 FROM facts WHERE page = turn) ORDER BY turn LIMIT ?"
        ):
            yield [page for _, page in rows]

    async def roots(self) -> AsyncIterator[Sequence[tuple[int, str, bool]]]:
        async for rows in self._paged(
            """
            SELECT page.turn, page.id, page.url, page.referrer IS NULL
                OR page.reason IS 'redirect' AND source.id = page.twin AND source.referrer IS NULL
            FROM pages page LEFT JOIN pages source ON source.id = page.referrer
            WHERE page.turn > ? AND page.depth = 0 AND page.host != '' ORDER BY page.turn LIMIT ?
            """
        ):
            yield [(page, url, bool(is_seed)) for _, page, url, is_seed in rows]

    async def input_outcomes(self) -> AsyncIterator[values.InputOutcome]:
        async for rows in self._paged("SELECT * FROM inputs WHERE line > ? ORDER BY line LIMIT ?"):
            outcomes = await self.outcomes_of([page for _, page, _, _ in rows])
            for row in map(values.InputRow._make, rows):
                source = outcomes[row.page]
                # A redirect's target may itself have turned out to repeat a third page.
                if source.original_id is not None:
                    source = (await self.outcomes_of([source.original_id]))[source.original_id]
                page = source.id if source.original_id is None else source.original_id
                records = await self._query(_PAGE_RECORDS, page)
                yield values.InputOutcome(row, outcomes[row.page], [data for (data,) in records])

    async def drops(self) -> AsyncIterator[tuple[str, str]]:
        async for rows in self._paged(
            "SELECT drops.rowid, url, cause FROM drops JOIN pages ON turn = page"
            " WHERE drops.rowid > ? ORDER BY drops.rowid LIMIT ?"
        ):
            for _, url, cause in rows:
                yield url, cause

    async def kept_pages(self) -> AsyncIterator[Sequence[tuple[int, values.KeptPage]]]:
        async for rows in self._paged(
            "SELECT page, id, envelope, body FROM bodies JOIN pages ON turn = page"
            " WHERE page > ? ORDER BY page LIMIT ?",
            50,
        ):
            yield [(page, values.KeptPage(*kept)) for _, page, *kept in rows]

    async def exchanges(self) -> AsyncIterator[tuple[int, int, bytes]]:
        for comparison in ("=", "!="):
            async for rows in self._paged(
                "SELECT exchanges.rowid, id, key, data FROM exchanges JOIN pages ON turn = page"
                f" WHERE exchanges.rowid > ? AND coalesce(was, state) {comparison} 'done'"
                " ORDER BY exchanges.rowid LIMIT ?",
                20,
            ):
                for _, page, key, data in rows:
                    yield page, key, data

    async def count_unarchived(self) -> int:
        [(count,)] = await self._query(
            "SELECT count(*) FROM pages WHERE coalesce(was, state) = 'done'"
            " AND NOT EXISTS (SELECT 1 FROM exchanges WHERE page = turn)"
        )
        return int(count)

    async def unjoined(self, join: int) -> Sequence[str]:
        rows = await self._query(
            "SELECT data FROM pages CROSS JOIN pages owner ON owner.id = pages.referrer"
            " CROSS JOIN unjoined ON page = owner.turn WHERE pages.id = ?",
            join,
        )
        return [record for (data,) in rows for record in data.split("\n")]

    async def parts(self, keys: Collection[int]) -> dict[int, values.PartOutcome]:
        if not keys:
            return {}
        rows = await self._query(
            "SELECT part, iif(state = 'joined', data, NULL), reason, detail FROM pages"
            f" LEFT JOIN parts ON page = turn WHERE part {AMONG}"
            " AND state NOT IN ('queued', 'leased', 'suspect')",
            listed(keys),
        )
        return {key: values.PartOutcome(*outcome) for key, *outcome in rows}

    async def last_part(self, page: int) -> str | None:
        rows = await self._query(
            "SELECT data FROM pages JOIN parts ON page = turn WHERE id = ?", page
        )
        return str(rows[0][0]) if rows else None

    async def is_part(self, page: int) -> bool:
        return bool(
            await self._query("SELECT 1 FROM pages WHERE id = ? AND part IS NOT NULL", page)
        )

    async def kept_part(self, key: int) -> values.KeptPage | None:
        sql = "SELECT envelope, body FROM pages JOIN bodies ON page = turn WHERE part = ?"
        rows = await self._query(sql, key)
        return values.KeptPage(*rows[0]) if rows else None

    async def totals(self) -> values.JobTotals:
        counts = Counter(dict(await self._query("SELECT name, value FROM counts")))
        groups = await self._query(
            "SELECT state, reason, tier, change, unfilled, count(*), sum(extracted) FROM pages"
            " GROUP BY state, reason, tier, change, unfilled"
        )
        drops = Counter(dict(await self._query("SELECT cause, count(*) FROM drops GROUP BY cause")))
        records = await self.count_records(2**62)
        states: Counter[PageState] = Counter()
        tiers: Counter[Tier] = Counter()
        reasons: Counter[tuple[PageState, Reason]] = Counter()
        empty: Counter[str] = Counter()
        changes: Counter[PageChange] = Counter()
        for state, reason, tier, change, unfilled, pages, _ in groups:
            if change:
                changes[PageChange(change)] += pages
            states[PageState(state)] += pages
            if reason:
                reasons[PageState(state), Reason(reason)] += pages
            if tier and state == PageState.DONE:
                tiers[Tier(tier)] += pages
            empty.update({name: n * pages for name, n in json.loads(unfilled or "{}").items()})
        fills = values.FillCounts(sum(extracted or 0 for *_, extracted in groups), empty)
        return values.JobTotals(states, tiers, reasons, counts, records, drops, fills, changes)

    async def visited(self) -> AsyncIterator[Sequence[values.VisitedPage]]:
        async for rows in self._paged(
            "SELECT turn, id, state, finished_at, history, request, part FROM pages WHERE turn > ?"
            " AND finished_at IS NOT NULL AND state NOT IN ('queued', 'leased', 'suspect')"
            " AND coalesce(reason, '') != 'max_pages_per_host' ORDER BY turn LIMIT ?"
        ):
            yield [values.VisitedPage(row[1], PageState(row[2]), *row[3:]) for row in rows]

    async def changes(self, after: int, limit: int) -> Sequence[tuple[int, str]]:
        rows = await self._query(
            "SELECT position, url, change, differences FROM history"
            " WHERE position > ? AND is_latest AND change IS NOT NULL ORDER BY position LIMIT ?",
            *(after, limit),
        )
        return [(position, text) for position, *row in rows for text in exported_rows(*row)]

    async def history(
        self, since: float = 0, *, latest_only: bool = False, newest_first: bool = False
    ) -> AsyncIterator[ChangeEntry]:
        beyond, order, last = ("<", "DESC", 2**62) if newest_first else (">", "ASC", 0)
        sql = f"SELECT position, {ENTRY_COLUMNS} {_HISTORY} AND position {beyond} ?"
        sql += f" ORDER BY position {order} LIMIT 100"
        while rows := await self._query(sql, since, latest_only, last):
            last = rows[-1][0]
            for row in rows:
                yield entry_of(row[1:])

    async def count_history(
        self, since: float = 0, *, latest_only: bool = False
    ) -> Counter[PageChange]:
        sql = f"SELECT change, count(*) {_HISTORY} GROUP BY change"
        rows = await self._query(sql, since, latest_only)
        return Counter({PageChange(change): count for change, count in rows})

    async def fetch_stats(self, hosts: int) -> values.FetchStats:
        sql = "SELECT {0}, count(*) FROM pages WHERE {0} IS NOT NULL GROUP BY 1"
        escalations: Counter[str] = Counter()
        for reasons, count in await self._query(sql.format("escalations")):
            escalations.update(dict.fromkeys(reasons.split(), count))
        codes = Counter(dict(await self._query(sql.format("status_code") + " ORDER BY 1")))
        sql = "SELECT tier, duration_ms, count(*) FROM pages WHERE state = 'done' GROUP BY 1, 2"
        durations: dict[Tier, Counter[int]] = {}
        for tier, duration, count in await self._query(sql):
            durations.setdefault(Tier(tier or Tier.HTTP), Counter())[duration or 0] += count
        by_host: dict[str, dict[PageState, int]] = {}
        for host, state, count in await self._query(_LARGEST_HOSTS, hosts):
            by_host.setdefault(host, {})[PageState(state)] = count
        return values.FetchStats(escalations, codes, durations, by_host)

    async def _paged(self, sql: str, size: int = _CHUNK, *more: object) -> AsyncIterator[list[Any]]:
        """The query takes the last row's first column and a limit, and is ordered by it."""
        last = -1
        while rows := await self._query(sql, last, size, *more):
            last = rows[-1][0]
            yield rows


def _outcome_of(row: Sequence[Any]) -> PageOutcome:
    _, page, url, state, reason, *middle, columns = row
    head = page, url, PageState(state), Reason(reason) if reason else None
    return PageOutcome._make((*head, *middle, json.loads(columns or "{}")))
