"""The site's pages as a tree of origins and path segments."""

import sqlite3
from collections import defaultdict, deque
from typing import Any
from urllib.parse import unquote

from crawler_project.report.bounds import MAX_URL, shortened
from crawler_project.report.model import Listing, TreeNode
from crawler_project.web.urls import split_origin

_MAX_LEVELS = 12
_MAX_CHILDREN = 200
_MAX_NODES = 5000
_MAX_CHARACTERS = 800_000

_SCHEMA = """
    CREATE INDEX findings_by_url ON findings (url);
    CREATE TABLE nodes (
        id INTEGER PRIMARY KEY, parent INTEGER, name, url, title, status, pages, findings,
        UNIQUE (parent, name)
    );
"""
_PAGES = """
    SELECT final_url, max(title), min(status),
        (SELECT count(*) FROM findings WHERE findings.url = final_url)
    FROM urls LEFT JOIN pages USING (id)
    WHERE pages.id NOTNULL OR state = 'done' OR is_own AND id IN (SELECT id FROM failures)
    GROUP BY final_url
"""
_COUNT = """
    INSERT INTO nodes (parent, name, pages, findings) VALUES (?1, ?2, 1, ?3)
    ON CONFLICT DO UPDATE SET pages = pages + 1, findings = findings + ?3 RETURNING id
"""
_CHILDREN = """
    SELECT id, name, url, title, status, pages, findings FROM nodes
    WHERE parent = ? ORDER BY pages DESC, findings DESC, name LIMIT ?
"""


def site_tree(db: sqlite3.Connection) -> Listing[TreeNode]:
    """``db`` is that of ``SiteFindings``. The upper levels are kept, and the largest branches."""
    db.executescript(_SCHEMA)
    for url, title, status, findings in db.execute(_PAGES):
        node = 0
        for name in _segments(url):
            [(node,)] = db.execute(_COUNT, (node, name, findings))
        sql = "UPDATE nodes SET (url, title, status) = (?, ?, ?) WHERE id = ? AND url IS NULL"
        db.execute(sql, (shortened(url, MAX_URL), title and shortened(title), status, node))

    children: dict[int, list[Any]] = defaultdict(list)
    waiting, nodes, characters = deque([0]), _MAX_NODES, _MAX_CHARACTERS
    while waiting and nodes:
        for row in db.execute(_CHILDREN, (parent := waiting.popleft(), min(nodes, _MAX_CHILDREN))):
            if (characters := characters - len(repr(row))) > 0:
                children[parent].append(row)
                waiting.append(row[0])
                nodes -= 1

    def below(parent: int) -> Listing[TreeNode]:
        [(total,)] = db.execute("SELECT count(*) FROM nodes WHERE parent = ?", (parent,))
        shown = (
            TreeNode(shortened(name), url, title, status, pages, findings, below(node))
            for node, name, url, title, status, pages, findings in children[parent]
        )
        return Listing(tuple(shown), total)

    return below(0)


def _segments(url: str) -> list[str]:
    origin, rest = split_origin(url)
    path, mark, query = rest.partition("?")
    names = [unquote(name) for name in path.strip("/").split("/", _MAX_LEVELS - 3) if name]
    return [origin, *names, *([mark + query] if query else [])]
