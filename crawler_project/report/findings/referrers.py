"""Which pages refer to each broken or redirecting URL, and which pages anything links to."""

import json
from collections.abc import Sequence

from crawler_project.report.findings.site_index import SiteIndex
from crawler_project.store.interface import StoreReader
from crawler_project.store.notes import REFRESH

_SCHEMA = """
    CREATE TABLE referrers (
        target INTEGER, source INTEGER, text, PRIMARY KEY (target, source)
    ) WITHOUT ROWID;
    CREATE TABLE linking (source INTEGER PRIMARY KEY);
    CREATE TABLE faulty (id INTEGER PRIMARY KEY);
    INSERT INTO faulty SELECT id FROM urls
    WHERE state = 'failed' OR hops AND is_own OR reason = 'unverified';
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
# An add-on's spider stores no links, and a download is not among a page's links. After a refresh,
# the page that first led to a URL may have dropped it.
_FIRST_REFERRERS = """
    INSERT OR IGNORE INTO referrers SELECT urls.id, urls.referrer, NULL
    FROM faulty JOIN urls USING (id) JOIN urls source ON source.id = urls.referrer
    WHERE source.state NOT IN ('read', 'failed', 'skipped')
        AND NOT (? AND source.id IN linking)
"""


async def add_referrers(index: SiteIndex, store: StoreReader) -> None:
    """Fill the table ``referrers`` and the column ``is_linked``. Other links are not copied."""
    index.db.executescript(_SCHEMA)
    async for group in store.links():
        _mark_linked(index, group)
        targets = json.dumps(list({target for _, its in group for target in its}))
        rows = index.db.execute(f"SELECT id FROM faulty WHERE id {_AMONG}", (targets,))
        faulty = {target for (target,) in rows}
        found = {source: hits for source, its in group if (hits := faulty.intersection(its))}
        await _add_links(index, store, found)
    index.db.execute(_FIRST_REFERRERS, (await store.note(REFRESH) is not None,))


def _mark_linked(index: SiteIndex, group: Sequence[tuple[int, Sequence[int]]]) -> None:
    """A page's link to itself does not count."""
    db, linked = index.db, set[int]()
    for source, targets in group:
        db.execute("INSERT OR IGNORE INTO linking VALUES (?)", (source,))
        aliases = db.execute("SELECT id FROM urls WHERE page = ?", (source,))
        linked |= set(targets).difference(alias for (alias,) in aliases)
    sql = f"UPDATE urls SET is_linked = 1 WHERE id {_AMONG} AND NOT is_linked"
    db.execute(sql, (json.dumps(list(linked)),))


async def _add_links(index: SiteIndex, store: StoreReader, found: dict[int, set[int]]) -> None:
    facts = await store.facts_of(found) if found else {}
    for source, targets in found.items():
        texts: dict[int, str] = {}
        for link in facts[source].links(index.reader) if source in facts else ():
            if link.text and link.target.id in targets:
                texts.setdefault(link.target.id, link.text)
                if len(texts) == len(targets):
                    break
        for target in targets:
            sql = "INSERT OR IGNORE INTO referrers VALUES (?, ?, ?)"
            index.db.execute(sql, (target, source, texts.get(target)))
