"""Jobs made without crawling, which a test can change between searches."""

import asyncio
import json
import sqlite3
from contextlib import closing

from crawler_project.search import related, search
from crawler_project.store import notes
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import CommitBatch, PageLinks, PageResult, PageState, QueueEntry
from crawler_project.web.urls import page_id
from tests.exporters.stores import SITE, record

HOST = "shop.example"


def page(path, text="", title="A page", links=(), **extracted):
    return path, [record(path, title, **extracted) | {"text": text}], links


def paths(results):
    return [result.url.removeprefix(SITE) for result in results]


class SearchableJob:
    def __init__(self, folder):
        self.folder = folder
        self.indexed = []
        """How many pages each look-up had to index, if any."""
        self.commit(CommitBatch(notes={notes.STARTED_AT: 1}))

    def writing(self, change):
        return self._opened("open", change)

    def reading(self, look):
        return self._opened("open_to_read", look)

    def commit(self, batch):
        self.writing(lambda store: store.commit(batch))

    def put(self, *pages):
        self.writing(lambda store: self.put_in(store, pages))

    async def put_in(self, store, pages):
        """Add or replace pages. Each is a path, its items, and the paths that it links to."""
        given = {SITE + path: (items, links) for path, items, links in pages}
        await store.commit(
            CommitBatch(entries=[QueueEntry(page_id(url), url, HOST) for url in given])
        )
        self.execute("UPDATE pages SET state = 'queued' WHERE url = ?", [(url,) for url in given])
        results = []
        for lease in (await store.claim({HOST: len(given)}))[HOST].leases:
            items, links = given[lease.url]
            edges = PageLinks(followed=[page_id(SITE + path) for path in links])
            records = list(map(json.dumps, items))
            results.append(PageResult(lease, PageState.DONE, records=records, edges=edges))
        await store.commit(CommitBatch(results=results))

    def execute(self, sql, rows):
        with closing(sqlite3.connect(self.folder / "job.sqlite")) as db, db:
            db.executemany(sql, rows)

    def search(self, words, limit=10):
        return self.reading(
            lambda store: search(store, self.folder, words, limit, announce=self.indexed.append)
        )

    def find(self, words, limit=10):
        return paths(self.search(words, limit))

    def related(self, path, limit=10):
        return self.reading(lambda store: related(store, self.folder, SITE + path, limit))

    def _opened(self, how, use):
        async def run():
            store = SqliteStore(self.folder)
            try:
                await getattr(store, how)()
                return await use(store)
            finally:
                await store.close()

        return asyncio.run(run())
