"""Committed records as Python values, and what tells a page's record from any other item."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Sequence
from typing import Any

from crawler_project.store.interface import RecordReader

Item = dict[str, Any]

RECORD_FIELDS = (
    *("url", "final_url", "canonical_url", "fetched_at", "tier"),
    *("status_code", "duration_ms", "content_hash", "title"),
)

_MOST_RECORDS = 1000
_MOST_CHARACTERS = 4_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")


async def record_batches(
    store: RecordReader, after: int = 0, *, settled_only: bool = False, with_items: bool = False
) -> AsyncIterator[Sequence[tuple[int, Any]]]:
    """Records with their positions, fewer at a time when they are large.

    Each is JSON text, and ``with_items`` an ``ItemRecord``.
    """
    read, limit = store.item_records if with_items else store.records, 8
    while rows := await read(after, limit, settled_only=settled_only):
        size = sum(len(text) for _, text in rows)
        after = rows[-1][0]
        limit = max(1, min(2 * limit, _MOST_RECORDS, _MOST_CHARACTERS * len(rows) // size))
        yield rows
        # SQLite never waits, and a long export must not hold the event loop.
        await asyncio.sleep(0)


async def records(store: RecordReader) -> AsyncIterator[Item]:
    async for rows in record_batches(store):
        for _, text in rows:
            yield load_item(text)


def load_item(text: str) -> Item:
    """JSON can hold half a surrogate pair as an escape, and no encoding can write one."""
    item: Item = json.loads(text)
    if "\\ud" in text:
        item = json.loads(_SURROGATE.sub("\ufffd", json.dumps(item, ensure_ascii=False)))
    return item


def is_record(item: Item) -> bool:
    extracted, metadata = item.get("extracted"), item.get("metadata")
    return "canonical_url" in item and isinstance(extracted, dict) and isinstance(metadata, dict)


def is_probe(item: Item) -> bool:
    return item.keys() >= {"final_url", "tier", "escalations"}


def list_columns(item: Item) -> Item:
    """The other cells of the row of a URL list that the item came from."""
    if is_record(item):
        return item["metadata"].get("columns") or {}
    return (is_probe(item) and item.get("columns")) or {}


def pick_fields(item: Item, fields: Sequence[str]) -> Item:
    """Those of ``fields`` that the item has, by a column's name or by a dotted path."""
    extracted = item["extracted"] if is_record(item) else {}
    columns = list_columns(item)
    found = {}
    for name in fields:
        for section, key in (
            (item, name),
            (extracted, name),
            (columns, name),
            (extracted, name.removeprefix("extracted_")),
            (columns, name.removeprefix("input_")),
            _section(item, name),
        ):
            if key in section:
                found[name] = section[key]
                break
    return found


def _section(item: Item, dotted: str) -> tuple[Item, str]:
    *path, key = dotted.split(".")
    for name in path:
        inner = item.get(name)
        item = inner if isinstance(inner, dict) else {}
    return item, key
