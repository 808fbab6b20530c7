"""The links between a job's pages, in a scratch database."""

import asyncio
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple, Self

from crawler_project.exporters.dataset.records import is_record, records
from crawler_project.exporters.scratch import scratch
from crawler_project.store.interface import StoreReader

_SCHEMA = """
    CREATE TABLE nodes (
        seq INTEGER PRIMARY KEY, id INTEGER UNIQUE, url, state, reason, status_code,
        referrer INTEGER,
        page INTEGER  -- Whose record stands for this URL: its own, or its original's.
    );
    CREATE TABLE links (source INTEGER, target INTEGER, UNIQUE (source, target));
    CREATE TABLE tree (seq INTEGER PRIMARY KEY, id INTEGER UNIQUE, parent INTEGER);
    CREATE INDEX children ON tree (parent);
"""
_MAX_DUPLICATE_CHAIN = 8
_SHOWN = "(page.state = 'done' OR page.reason IS 'noindex')"


class GraphEdge(NamedTuple):
    """A link, and what became of its target."""

    source: str
    target: str
    target_page: str | None
    """The ``url`` of the fetched page that ``target`` leads to."""
    outcome: str
    reason: str | None
    status_code: int | None


class SiteGraph:
    """The link graph. A redirect or a duplicate is merged into the page that has its record."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @classmethod
    async def read(cls, store: StoreReader) -> Self:
        db = scratch(_SCHEMA)
        async for one in store.outcomes():
            page = one.id if one.original_id is None else one.original_id
            db.execute(
                "INSERT INTO nodes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (one.id, one.url, one.state, one.reason, one.status_code, one.referrer_id, page),
            )
        for _ in range(_MAX_DUPLICATE_CHAIN):
            if not db.execute(
                "UPDATE nodes SET page = original.page FROM nodes original"
                " WHERE original.id = nodes.page AND original.page != original.id"
            ).rowcount:
                break
        await _rename_seeds(db, store)
        async for group in store.links():
            db.executemany(
                "INSERT OR IGNORE INTO links SELECT page, ? FROM nodes WHERE id = ?",
                ((target, source) for source, targets in group for target in targets),
            )
            await asyncio.sleep(0)
        return cls(db)

    def close(self) -> None:
        self._db.close()

    def edges(self) -> Iterator[GraphEdge]:
        rows = self._db.execute(
            """
            SELECT source.url, target.url, iif(page.state = 'done', page.url, NULL),
                page.state, page.reason, page.status_code
            FROM links CROSS JOIN nodes source ON source.id = links.source
            CROSS JOIN nodes target ON target.id = links.target
            CROSS JOIN nodes page ON page.id = target.page
            ORDER BY links.rowid
            """
        )
        return map(GraphEdge._make, rows)

    def nodes(self) -> Iterator[tuple[str, str]]:
        """The URL and the outcome of each page and each other target."""
        return self._db.execute(
            "SELECT url, state FROM nodes WHERE page = id AND state != 'read'"
            " AND reason IS NOT 'anchor' ORDER BY seq"
        )

    def linked_pairs(self) -> Iterator[tuple[str, str]]:
        """Each pair of linked ``nodes`` once."""
        return self._db.execute(
            """
            SELECT DISTINCT source.url, page.url
            FROM links CROSS JOIN nodes source ON source.id = links.source
            CROSS JOIN nodes target ON target.id = links.target
            CROSS JOIN nodes page ON page.id = target.page
            """
        )

    def tree(self) -> Iterator[tuple[int, str]]:
        """Each fetched page once, with its level, under the linking page nearest to a seed."""
        db = self._db
        db.execute("DELETE FROM tree")
        db.execute(
            "INSERT OR IGNORE INTO tree (id) SELECT page.id FROM nodes seed"
            " JOIN nodes page ON page.id = seed.page"
            f" WHERE seed.referrer IS NULL AND {_SHOWN} ORDER BY seed.seq"
        )
        grown = self._add_descendants(0)
        # Pages that only a sitemap lists start trees of their own.
        for (page,) in db.execute(f"SELECT id FROM nodes page WHERE {_SHOWN} ORDER BY seq"):
            if db.execute("INSERT OR IGNORE INTO tree (id) VALUES (?)", (page,)).rowcount:
                grown = self._add_descendants(grown)
        # Taking the deepest first makes SQLite's queue a depth-first walk.
        return db.execute(
            """
            WITH RECURSIVE walk (level, seq, id) AS (
                SELECT 0, seq, id FROM tree WHERE parent IS NULL
                UNION ALL
                SELECT level + 1, tree.seq, tree.id FROM walk JOIN tree ON parent = walk.id
                ORDER BY 1 DESC, 2
            )
            SELECT level, (SELECT url FROM nodes WHERE nodes.id = walk.id) FROM walk
            """
        )

    def _add_descendants(self, seq: int) -> int:
        """Breadth first, from the pages placed after ``seq``. Returns the last page's seq."""
        following = "SELECT seq, id FROM tree WHERE seq > ? ORDER BY seq LIMIT 1"
        while row := self._db.execute(following, (seq,)).fetchone():
            seq, parent = row
            self._db.execute(
                f"""
                INSERT OR IGNORE INTO tree (id, parent) SELECT page.id, source
                FROM links CROSS JOIN nodes target ON target.id = links.target
                CROSS JOIN nodes page ON page.id = target.page
                WHERE source = ? AND {_SHOWN} ORDER BY links.rowid
                """,
                (parent,),
            )
        return seq


async def _rename_seeds(db: sqlite3.Connection, store: StoreReader) -> None:
    """A seed without a scheme is queued under one guess, and its record has the one that worked."""
    db.execute(
        "CREATE TABLE moved AS SELECT final.url, seed.id FROM nodes final"
        " JOIN nodes seed ON seed.id = final.page"
        " WHERE final.reason = 'redirect' AND seed.referrer IS NULL AND seed.id != final.id"
    )
    if not db.execute("SELECT 1 FROM moved").fetchone():
        return
    db.execute("CREATE INDEX by_url ON moved (url)")
    async for item in records(store):
        if is_record(item) and not item["metadata"].get("referrer"):
            db.execute(
                "UPDATE nodes SET url = ? WHERE id IN (SELECT id FROM moved WHERE url = ?)",
                (item.get("url"), item.get("final_url")),
            )
