"""A SQLite database of ``pages``, and the ``links`` between them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import NamedTemporaryFile

from crawler_project.exporters.dataset.columns import ColumnType, as_text
from crawler_project.exporters.target import ExportTarget

_NUMBERS = {ColumnType.BOOLEAN: "INTEGER", ColumnType.INTEGER: "INTEGER", ColumnType.REAL: "REAL"}
_LINKS = """
    CREATE TABLE links (
        source TEXT NOT NULL,  -- Joins pages.url.
        target TEXT NOT NULL,
        target_page TEXT,  -- Joins pages.url: where the target led, if that was fetched.
        outcome TEXT NOT NULL,
        reason TEXT,
        status_code INTEGER
    )
"""


async def write(target: ExportTarget) -> None:
    if target.draft:
        await _build(target.draft, target)
        return
    with NamedTemporaryFile(suffix=".sqlite") as file:
        await _build(Path(file.name), target)
        shutil.copyfileobj(file, target.file)


async def _build(path: Path, target: ExportTarget) -> None:
    with closing(sqlite3.connect(path)) as db:
        # A draft that is cut short is thrown away whole.
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        await _fill_pages(db, target)
        db.execute(_LINKS)
        graph = await target.dataset.graph()
        db.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)", graph.edges())
        db.execute("CREATE INDEX links_by_source ON links (source)")
        db.execute("CREATE INDEX links_by_target_page ON links (target_page)")
        db.commit()


async def _fill_pages(db: sqlite3.Connection, target: ExportTarget) -> None:
    collector = await target.items.collector()
    columns = collector.columns(target.fields, ignore_case=True)
    if not columns:
        db.execute("CREATE TABLE pages (url TEXT)")
        return
    types = {column.name: _NUMBERS.get(column.inferrer.kind(), "TEXT") for column in columns}
    definitions = ", ".join(f"{_quoted(name)} {kind}" for name, kind in types.items())
    db.execute(f"CREATE TABLE pages ({definitions})")
    insert = f"INSERT INTO pages VALUES ({', '.join('?' * len(columns))})"
    are_text = [kind == "TEXT" for kind in types.values()]
    async for item in target.items:
        cells = zip(collector.row(item, columns), are_text, strict=True)
        db.execute(insert, [as_text(value) if is_text else value for value, is_text in cells])
    if "url" in types:
        db.execute("CREATE INDEX pages_by_url ON pages (url)")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
