"""``rows=all``: a row for each line of the URL list, whatever became of it."""

import json
import sqlite3
from collections.abc import AsyncIterator
from contextlib import closing
from typing import Any

from crawler_project.exporters.dataset.records import (
    RECORD_FIELDS,
    Item,
    is_probe,
    is_record,
    loaded,
    records,
)
from crawler_project.exporters.scratch import scratch
from crawler_project.reasons import Reason
from crawler_project.store.interface import StoreReader
from crawler_project.store.values import InputOutcome, PageOutcome, PageState
from crawler_project.web.urls import page_id


async def accounted(store: StoreReader) -> AsyncIterator[Item]:
    """The list in its order, then the records that it led to, then other seeds without one."""
    with closing(scratch("CREATE TABLE told (id INTEGER PRIMARY KEY)")) as told:
        async for account in store.input_outcomes():
            items = [loaded(text) for text in account.records]
            ids = {account.outcome.id, *map(_url_id, items)}
            told.executemany("INSERT OR IGNORE INTO told VALUES (?)", [(one,) for one in ids])
            for item in items or [_stand_in(account.outcome)]:
                yield _for_line(item, account)
        unlisted = {"outcome": PageState.DONE.value, "reason": None, "detail": None}
        async for item in records(store):
            if not _has(told, _url_id(item)):
                # A probe has a record of a page that failed, too.
                failed = is_probe(item) and not item["tier"]
                outcome = {"outcome": PageState.FAILED.value} if failed else {}
                yield unlisted | {"line": None, "input": None} | outcome | item
        probes = any(is_probe(loaded(text)) for _, text in await store.records(0, 1))
        async for seed in store.outcomes():
            barren = seed.state not in (PageState.DONE, PageState.READ) and not probes
            if barren and seed.referrer_id is None and not _has(told, seed.id):
                yield _fate(seed) | {"line": None, "input": None} | _stand_in(seed)


def _for_line(item: Item, account: InputOutcome) -> Item:
    row, outcome = account.row, account.outcome
    fate = _fate(outcome)
    if outcome.state is PageState.DONE and not account.records:
        fate["reason"] = fate["reason"] or Reason.DROPPED.value
    item = fate | {"line": row.line, "input": row.text} | item
    if outcome.original_id is not None:
        item["url"] = outcome.url
    # The record has the cells of the first line that named its page.
    holder: Any = item["metadata"] if is_record(item) else item
    holder.pop("columns", None)
    if row.columns:
        holder["columns"] = json.loads(row.columns)
    return item


def _fate(outcome: PageOutcome) -> Item:
    reason = outcome.reason and outcome.reason.value
    return {"outcome": outcome.state.value, "reason": reason, "detail": outcome.detail}


def _stand_in(outcome: PageOutcome) -> Item:
    known = {"url": outcome.url, "status_code": outcome.status_code}
    return dict.fromkeys(RECORD_FIELDS) | known | {"extracted": {}, "metadata": {}}


def _url_id(item: Item) -> int:
    return page_id(f"record {item.get('url')}")


def _has(told: sqlite3.Connection, one: int) -> bool:
    return told.execute("SELECT 1 FROM told WHERE id = ?", (one,)).fetchone() is not None
