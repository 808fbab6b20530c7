"""A SQLite database of ``pages``, and the ``links`` between them."""

import logging
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import gettempdir

from crawler_project.exporters.dataset.columns import ColumnType, TableColumn, as_text
from crawler_project.exporters.files.drafts import DraftFile, remove_abandoned_drafts
from crawler_project.exporters.target import ExportTarget

logger = logging.getLogger(__name__)

_NUMBERS = {ColumnType.BOOLEAN: "INTEGER", ColumnType.INTEGER: "INTEGER", ColumnType.REAL: "REAL"}
_MAX_COLUMNS = 2000
"""SQLite's default. A build that allows more would write a file that others cannot open."""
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
    beside = Path(gettempdir(), "tiercrawl.sqlite")
    remove_abandoned_drafts(beside)
    with DraftFile(beside) as draft:
        draft.touch(0o600)
        await _build(draft, target)
        with draft.open("rb") as file:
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
    columns, overflow = _split(columns)
    types = {column.name: _NUMBERS.get(column.inferrer.kind(), "TEXT") for column in columns}
    are_text = [kind == "TEXT" for kind in types.values()]
    if overflow:
        name, taken = "more_columns", set(map(str.casefold, types))
        while name in taken:
            name += "_"
        types[name] = "TEXT"
        logger.warning("%d columns do not fit SQLite, and are JSON in %s", len(overflow), name)
    definitions = ", ".join(f"{_quoted(name)} {kind}" for name, kind in types.items())
    db.execute(f"CREATE TABLE pages ({definitions})")
    insert = f"INSERT INTO pages VALUES ({', '.join('?' * len(types))})"
    async for item in target.items:
        cells = zip(collector.row(item, columns), are_text, strict=True)
        row = [as_text(value) if is_text else value for value, is_text in cells]
        if overflow:
            more = zip(overflow, collector.row(item, overflow), strict=True)
            row.append(as_text({column.name: value for column, value in more if value is not None}))
        db.execute(insert, row)
    if "url" in types:
        db.execute("CREATE INDEX pages_by_url ON pages (url)")


def _split(columns: list[TableColumn]) -> tuple[list[TableColumn], list[TableColumn]]:
    """The columns that fit in a table, with a record's own among them, and the rest."""
    if len(columns) <= _MAX_COLUMNS:
        return columns, []
    by_need = sorted(columns, key=lambda column: (column.section, column.name != "url"))
    overflow = by_need[_MAX_COLUMNS - 1 :]
    left_out = {column.name for column in overflow}
    return [column for column in columns if column.name not in left_out], overflow


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
