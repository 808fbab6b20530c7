"""The tables of the index, and every statement that touches them."""

import json
import sqlite3
import unicodedata
import zlib
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from crawler_project.search.documents import SearchDocument
from crawler_project.search.words import TOKENIZER, fold

FORMAT = f"1, Unicode {unicodedata.unidata_version}"
"""Raise it when the tables or the folding change: words are deleted by folding the text again."""

Ids = Collection[int]
Table = Literal["words", "leaders", "titles"]
"""The full-text tables: all documents, the best-linked ones, and the titles alone."""

_WORDS = f"""content='', tokenize="{TOKENIZER}" """
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE pages (id INTEGER PRIMARY KEY, version TEXT NOT NULL);
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY, page INTEGER NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL,
        length INTEGER NOT NULL  -- Of its text.
    );
    CREATE INDEX by_page ON documents (page);
    CREATE INDEX by_url ON documents (url);
    CREATE TABLE texts (id INTEGER PRIMARY KEY, packed BLOB NOT NULL);
    -- Every match is joined to this, so it is kept narrow.
    CREATE TABLE weights (id INTEGER PRIMARY KEY, weight REAL NOT NULL);
    CREATE TABLE links (
        place INTEGER PRIMARY KEY, page INTEGER NOT NULL UNIQUE,
        sources BLOB NOT NULL, targets BLOB NOT NULL
    );
    CREATE VIRTUAL TABLE words USING fts5 (title, fields, text, {_WORDS});
    -- A large job's best-linked documents again, for words that most documents have.
    CREATE VIRTUAL TABLE leaders USING fts5 (title, fields, text, {_WORDS});
    CREATE VIRTUAL TABLE titles USING fts5 (title, {_WORDS});
    INSERT INTO notes VALUES ('format', json_quote('{FORMAT}'));
    COMMIT;
"""
_COLUMNS = {"words": "title, fields, text", "leaders": "title, fields, text", "titles": "title"}
_COLUMN_WEIGHTS = "4, 2, 1"
_IDS = "(SELECT value FROM json_each(?))"


class DocumentSummary(NamedTuple):
    """What ranking needs of a document, without its text."""

    url: str
    title: str
    weight: float
    """What its links multiply the document's relevance by."""


class LinkNeighbours(NamedTuple):
    """The pages that link to a page and that it links to, by position in the link graph."""

    page: int
    sources: Sequence[int]
    targets: Sequence[int]


class SearchIndex:
    """A full-text index and link graph in SQLite. Changes are kept only after ``commit``."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        if not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
            db.executescript(_SCHEMA)

    def notes(self) -> dict[str, Any]:
        return {key: json.loads(value) for key, value in self._db.execute("SELECT * FROM notes")}

    def commit(self, **notes: Any) -> None:
        rows = [(key, json.dumps(value)) for key, value in notes.items()]
        self._db.executemany("REPLACE INTO notes VALUES (?, ?)", rows)
        self._db.commit()

    def versions(self) -> dict[int, str]:
        """The version of each page's records when they were indexed."""
        return dict(self._db.execute("SELECT id, version FROM pages"))

    def add(self, page: int, version: str, documents: Iterable[SearchDocument]) -> None:
        self._db.execute("INSERT INTO pages VALUES (?, ?)", (page, version))
        for document in documents:
            row = (page, document.url, document.title, len(document.text))
            sql = "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)"
            number = self._db.execute(sql, row).lastrowid
            assert number is not None
            packed = zlib.compress(json.dumps(document, ensure_ascii=False).encode(), 1)
            self._db.execute("INSERT INTO texts VALUES (?, ?)", (number, packed))
            self._db.execute("INSERT INTO weights VALUES (?, 1)", (number,))
            self._write("words", number, document)
            self._write("titles", number, document)

    def remove(self, pages: Ids) -> None:
        leaders = self._leaders()
        for number in self.documents_of(pages):
            document = self.document(number)
            self._write("words", number, document, "delete")
            self._write("titles", number, document, "delete")
            if number in leaders:
                self._write("leaders", number, document, "delete")
            for table in ("documents", "texts", "weights"):
                self._db.execute(f"DELETE FROM {table} WHERE id = ?", (number,))
        self._db.execute(f"DELETE FROM pages WHERE id IN {_IDS}", (_json(pages),))

    def set_weights(self, weights: Mapping[int, float]) -> None:
        self._db.executemany("REPLACE INTO weights VALUES (?, ?)", weights.items())

    def set_leaders(self, numbers: set[int]) -> None:
        """Make these documents the contents of the table of the best-linked ones."""
        before = self._leaders()
        for number in sorted(before ^ numbers):
            command = "delete" if number in before else None
            self._write("leaders", number, self.document(number), command)

    def set_links(self, graph: Iterable[LinkNeighbours]) -> None:
        self._db.execute("DELETE FROM links")
        rows = (
            (position, page, array("I", sources).tobytes(), array("I", targets).tobytes())
            for position, (page, sources, targets) in enumerate(graph)
        )
        self._db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", rows)

    def size(self, table: Table) -> int:
        """How many documents it has."""
        return int(self._db.execute(f"SELECT count(*) FROM {table}_docsize").fetchone()[0])

    def count(self, table: Table, match: str, most: int = -1) -> int:
        sql = f"SELECT count(*) FROM (SELECT 1 FROM {table} WHERE {table} MATCH ? LIMIT ?)"
        return int(self._db.execute(sql, (match, most)).fetchone()[0])

    def best(
        self, table: Table, match: str, limit: int, *, also: Ids = (), weighted: bool = True
    ) -> dict[int, float]:
        """The BM25 relevance of the best matches, and of any among ``also``."""
        sql = f"""
            SELECT id, -bm25({table}, {_COLUMN_WEIGHTS}) AS relevance
            FROM {table} CROSS JOIN weights ON id = {table}.rowid WHERE {table} MATCH ?
            ORDER BY id IN {_IDS} DESC, relevance * iif(?, weight, 1) DESC, id LIMIT ?
        """
        most = min(limit + len(also), 2**62)
        return dict(self._db.execute(sql, (match, _json(also), weighted, most)))

    def document(self, number: int) -> SearchDocument:
        row = self._db.execute("SELECT packed FROM texts WHERE id = ?", (number,)).fetchone()
        if row is None:
            raise sqlite3.DatabaseError("a document has lost its text")
        return SearchDocument(*json.loads(zlib.decompress(row[0])))

    def summaries(self, numbers: Ids) -> dict[int, DocumentSummary]:
        sql = "SELECT id, url, title, weight FROM documents JOIN weights USING (id)"
        rows = self._db.execute(f"{sql} WHERE id IN {_IDS}", (_json(numbers),))
        return {number: DocumentSummary(*summary) for number, *summary in rows}

    def documents_of(self, pages: Ids) -> dict[int, int]:
        """The page of each document that those pages have."""
        sql = f"SELECT id, page FROM documents WHERE page IN {_IDS} ORDER BY id"
        return dict(self._db.execute(sql, (_json(pages),)))

    def lengths(self) -> Iterable[tuple[int, int, int]]:
        """Each document, its page, and the length of its text."""
        return self._db.execute("SELECT id, page, length FROM documents")

    def documents_at(self, url: str) -> dict[int, int]:
        return dict(self._db.execute("SELECT id, page FROM documents WHERE url = ?", (url,)))

    def position_of(self, page: int) -> int | None:
        row = self._db.execute("SELECT place FROM links WHERE page = ?", (page,)).fetchone()
        return row[0] if row else None

    def links(self, positions: Ids) -> dict[int, LinkNeighbours]:
        rows = self._db.execute(f"SELECT * FROM links WHERE place IN {_IDS}", (_json(positions),))
        return {
            position: LinkNeighbours(page, array("I", sources), array("I", targets))
            for position, page, sources, targets in rows
        }

    def _leaders(self) -> set[int]:
        return {number for (number,) in self._db.execute("SELECT id FROM leaders_docsize")}

    def _write(
        self, table: Table, number: int, document: SearchDocument, command: str | None = None
    ) -> None:
        texts = [fold(getattr(document, name)) for name in _COLUMNS[table].split(", ")]
        into = f"INSERT INTO {table} ({table}, rowid, {_COLUMNS[table]})"
        self._db.execute(f"{into} VALUES (?, ?{', ?' * len(texts)})", (command, number, *texts))


def _json(numbers: Iterable[int]) -> str:
    return json.dumps(list(numbers))
