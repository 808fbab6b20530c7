"""What a job learns of a page apart from its fetch: its sitemap entry, and redirects to it.

These stay with the rows of ``pages`` that brought them, and are copied into the page's records
whenever either side is written. A record is amended in place, so no reader gets it twice.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from crawler_project.meta import SITEMAP
from crawler_project.store.notes import RECORDS_AMENDED, REDIRECT_CHAINS, NoteUpdates
from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed
from crawler_project.store.values import PageResult, QueueEntry

MAX_CHAINS = 20
"""A site may send every old URL to its home page."""

_REDIRECTS_TO = f"""
    SELECT id, url, final, request FROM pages WHERE twin = ? AND reason = 'redirect'
    ORDER BY turn LIMIT {MAX_CHAINS}
"""


class LateMetadata:
    """Is told what a batch does, and then amends the records that it bears on."""

    def __init__(self, db: SqlTransaction) -> None:
        self._db = db
        self._pages: set[int] = set()
        self._former: set[int] = set()
        self._chains: dict[int, Sequence[str]] = {}
        self._listed: list[tuple[str, int]] = []

    def check(self, page: int | None) -> None:
        """Have the page's records brought up to date."""
        if page is not None:
            self._pages.add(page)

    def end_redirect(self, original: int) -> None:
        """A page that was a duplicate of ``original`` has a new result, and may lead elsewhere."""
        self._former.add(original)
        self.check(original)

    def add_redirect(self, result: PageResult, original: int) -> None:
        """The result's redirects ended at a page whose records ``original`` has."""
        self._chains[result.lease.id] = result.redirects or [result.lease.url]
        self.check(original)

    def add_entries(self, entries: Iterable[QueueEntry]) -> dict[int, QueueEntry]:
        """Returns those from a sitemap by id, each with all else that its stored request has."""
        found = {entry.id: entry for entry in entries if SITEMAP in (entry.request or "")}
        sql = f"SELECT id, request, iif(reason = 'redirect', twin, id) FROM pages WHERE id {AMONG}"
        for page, stored, owner in self._db.query(sql, listed(found)) if found else ():
            if stored == found[page].request or not (facts := _listing(found[page].request)):
                continue
            fields = json.loads(stored or "{}")
            fields["meta"] = fields.get("meta", {}) | {SITEMAP: facts}
            found[page] = found[page]._replace(request=json.dumps(fields))
            if not _listing(stored):
                self._listed.append((json.dumps(fields), page))
                self.check(owner)
        return found

    def apply(self) -> NoteUpdates:
        """Returns the notes to write with the batch."""
        db = self._db
        notes: NoteUpdates = {
            REDIRECT_CHAINS.note(str(page)): list(chain) for page, chain in self._chains.items()
        }
        if self._listed:
            db.write_each("UPDATE pages SET request = ? WHERE id = ?", self._listed)
        sql = f"SELECT id, turn, coalesce(final, id), request FROM pages WHERE id {AMONG}"
        if not (pages := db.query(sql, listed(self._pages)) if self._pages else ()):
            return notes
        sources = db.query_each(_REDIRECTS_TO, [(page,) for page, *_ in pages])
        for (page, turn, final, request), its in zip(pages, sources, strict=True):
            chains = [self._chain(source, url) for source, url, end, _ in its if end == final]
            listings = map(_listing, [request, *(row[3] for row in its)])
            listing = next(filter(None, listings), None)
            if (chains or listing or page in self._former) and self._amend(turn, chains, listing):
                notes[RECORDS_AMENDED] = True
        return notes

    def _chain(self, page: int, url: str) -> list[str]:
        if page in self._chains:
            return list(self._chains[page])
        sql = "SELECT value FROM notes WHERE kind = ? AND key = ?"
        rows = self._db.query(sql, *REDIRECT_CHAINS.note(str(page)))
        return json.loads(rows[0][0]) if rows else [url]

    def _amend(self, turn: int, chains: list[list[str]], listing: Any) -> bool:
        db, amended = self._db, []
        for position, text in db.query("SELECT position, data FROM records WHERE page = ?", turn):
            if _amend_record(record := json.loads(text), chains, listing):
                amended.append((json.dumps(record, ensure_ascii=text.isascii()), position))
        db.write_each("UPDATE records SET data = ? WHERE position = ?", amended)
        for (text,) in db.query("SELECT envelope FROM bodies WHERE page = ?", turn):
            if _amend_record((kept := json.loads(text))["record"], chains, listing):
                db.write("UPDATE bodies SET envelope = ? WHERE page = ?", json.dumps(kept), turn)
        return bool(amended)


def _listing(request: str | None) -> Any:
    """What a sitemap said, from a stored request."""
    return json.loads(request).get("meta", {}).get(SITEMAP) if request else None


def _amend_record(record: Any, chains: list[list[str]], listing: Any) -> bool:
    """Returns whether it changed. Another project's items, and a probe's, are left alone."""
    metadata = record.get("metadata") if "content_hash" in record else None
    if not isinstance(metadata, dict) or not isinstance(own := metadata.get("redirects"), list):
        return False
    before = dict(metadata)
    if own and own[0] == record.get("url"):
        chains = [own, *chains]
    metadata["redirects"], metadata["other_redirects"] = chains[0] if chains else [], chains[1:]
    if not chains[1:]:
        del metadata["other_redirects"]
    if listing:
        metadata.setdefault("sitemap", listing)
    return metadata != before
