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
    load_item,
    records,
)
from crawler_project.exporters.scratch import scratch
from crawler_project.reasons import Reason
from crawler_project.store.interface import StoreReader
from crawler_project.store.values import InputOutcome, PageOutcome, PageState
from crawler_project.web.urls import page_id


async def input_rows(store: StoreReader) -> AsyncIterator[Item]:
    """The list in its order, then the records that it led to, then other seeds without one."""
    with closing(scratch("CREATE TABLE told (id INTEGER PRIMARY KEY)")) as seen:
        async for line in store.input_outcomes():
            items = [load_item(text) for text in line.records]
            ids = {line.outcome.id, *map(_url_id, items)}
            seen.executemany("INSERT OR IGNORE INTO told VALUES (?)", [(one,) for one in ids])
            for item in items or [_empty_record(line.outcome)]:
                yield _for_line(item, line)
        unlisted = {"outcome": PageState.DONE.value, "reason": None, "detail": None}
        async for item in records(store):
            if not _has(seen, _url_id(item)):
                # A probe has a record of a page that failed, too.
                failed = is_probe(item) and not item["tier"]
                outcome = {"outcome": PageState.FAILED.value} if failed else {}
                yield unlisted | {"line": None, "input": None} | outcome | item
        probes = any(is_probe(load_item(text)) for _, text in await store.records(0, 1))
        async for seed in store.outcomes():
            has_no_record = seed.state not in (PageState.DONE, PageState.READ) and not probes
            if has_no_record and seed.referrer_id is None and not _has(seen, seed.id):
                yield _outcome_fields(seed) | {"line": None, "input": None} | _empty_record(seed)


def _for_line(item: Item, line: InputOutcome) -> Item:
    row, outcome = line.row, line.outcome
    fields = _outcome_fields(outcome)
    if outcome.state is PageState.DONE and not line.records:
        fields["reason"] = fields["reason"] or Reason.DROPPED.value
    item = fields | {"line": row.line, "input": row.text} | item
    if outcome.original_id is not None:
        item["url"] = outcome.url
    # The record has the cells of the first line that named its page.
    parent: Any = item["metadata"] if is_record(item) else item
    parent.pop("columns", None)
    if row.columns:
        parent["columns"] = json.loads(row.columns)
    return item


def _outcome_fields(outcome: PageOutcome) -> Item:
    reason = outcome.reason and outcome.reason.value
    return {"outcome": outcome.state.value, "reason": reason, "detail": outcome.detail}


def _empty_record(outcome: PageOutcome) -> Item:
    known = {"url": outcome.url, "status_code": outcome.status_code}
    return dict.fromkeys(RECORD_FIELDS) | known | {"extracted": {}, "metadata": {}}


def _url_id(item: Item) -> int:
    return page_id(f"record {item.get('url')}")


def _has(seen: sqlite3.Connection, one: int) -> bool:
    return seen.execute("SELECT 1 FROM told WHERE id = ?", (one,)).fetchone() is not None
