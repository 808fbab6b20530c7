"""How many links each page is from the start, by the shortest way.

A page's stored depth is that of the way by which it was first found, and 0 if that was a sitemap.
"""

import itertools
import json

from crawler_project.report.findings.site_index import SiteIndex
from crawler_project.store.interface import StoreReader

_SCHEMA = """
    CREATE TABLE links (source INTEGER PRIMARY KEY, targets);
    CREATE TABLE clicks (page INTEGER PRIMARY KEY, depth);
    CREATE INDEX clicks_by_depth ON clicks (depth);
    INSERT OR IGNORE INTO clicks SELECT page, 0 FROM urls WHERE referrer IS NULL;
"""
_NEXT_LEVEL = """
    INSERT OR IGNORE INTO clicks SELECT DISTINCT urls.page, ?1 + 1
    FROM clicks CROSS JOIN links ON source = clicks.page CROSS JOIN json_each(targets) target
    CROSS JOIN urls ON urls.id = target.value WHERE clicks.depth = ?1
"""
_SET_DEPTHS = "UPDATE urls SET depth = (SELECT depth FROM clicks WHERE clicks.page = urls.page)"


async def set_click_depths(index: SiteIndex, store: StoreReader) -> None:
    """Replace the index's depths, if the job followed links. A page with no path gets none."""
    if index.meaning.get("spider") != "site":
        return
    index.db.executescript(_SCHEMA)
    async for group in store.links():
        rows = ((source, json.dumps(list(targets))) for source, targets in group)
        index.db.executemany("INSERT INTO links VALUES (?, ?)", rows)
    for depth in itertools.count():
        if not index.db.execute(_NEXT_LEVEL, (depth,)).rowcount:
            break
    index.db.execute(_SET_DEPTHS)
