"""A growing JSON lines file through the faults that a crawl meets only by chance."""

import asyncio
import json

import pytest

from crawler_project.exporters.formats.jsonl import JsonLinesAppender
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import PageRecords
from crawler_project.web.urls import page_id
from tests.crawling import lines_of
from tests.exporters.stores import SITE, fill, record


async def cut_short(path, store):
    path.write_bytes(path.read_bytes()[:-20])


async def deleted(path, store):
    path.unlink()


async def replaced(path, store):
    async def results():
        yield page_id(f"{SITE}/b"), PageRecords(records=[json.dumps(record("/b", "New"))])

    await store.replace_records(results(), {})


@pytest.mark.parametrize(
    ("fault", "titles"),
    [(cut_short, ["Old", "A", "B"]), (deleted, ["A", "B"]), (replaced, ["Old", "New"])],
)
def test_a_resume_leaves_each_current_record_once(tmp_path, fault, titles):
    fill(tmp_path, record("/a", "A"), record("/b", "B"))
    path, notes = tmp_path / "out.jsonl", []
    path.write_text('{"title": "Old"}')

    async def save_note(path, note):
        notes.append(note)

    async def run():
        store = SqliteStore(tmp_path / "job")
        await store.open()
        await JsonLinesAppender(path, None, save_note, overwrite=False).catch_up(
            store, settled_only=True
        )
        await fault(path, store)
        await JsonLinesAppender(path, notes[-1], save_note, overwrite=False).finish(store)
        await store.close()

    asyncio.run(run())
    assert [row["title"] for row in lines_of(path)] == titles
