"""The pages that need JavaScript, by template."""

import sqlite3
from itertools import takewhile

from crawler_project.report.bounds import MAX_URL, bounded, shortened
from crawler_project.report.model import Finding, Listing, ScriptedTemplate

# Without a template, as in a job of an earlier release, a page's folder stands in for it.
_SCHEMA = """
    CREATE TABLE scripted AS SELECT url, gap, gap_detail,
        host || ' ' || coalesce(template, rtrim(url, replace(url, '/', ''))) AS template
    FROM pages WHERE gap NOTNULL GROUP BY url;
    CREATE INDEX scripted_by_template ON scripted (template, url);
"""
_TEMPLATES = """
    SELECT template, min(url), max(url), sum(gap = 'empty'), sum(gap = 'partial')
    FROM scripted GROUP BY 1 ORDER BY count(*) DESC, 2
"""


def scripted_templates(db: sqlite3.Connection) -> Listing[ScriptedTemplate]:
    """``db`` is that of ``SiteFindings``. Those with the most pages come first."""
    db.executescript(_SCHEMA)

    def described(key: str, first: str, last: str, empty: int, partial: int) -> ScriptedTemplate:
        sql = "SELECT url, gap_detail FROM scripted WHERE template = ? ORDER BY url"
        pages = (
            Finding(shortened(url, MAX_URL), shortened(why)) for url, why in db.execute(sql, (key,))
        )
        shown = bounded(pages, empty + partial, most=20, characters=5000)
        return ScriptedTemplate(shortened(_pattern(first, last)), empty, partial, shown)

    [(total,)] = db.execute("SELECT count(DISTINCT template) FROM scripted")
    templates = (described(*row) for row in db.execute(_TEMPLATES))
    return bounded(templates, total, most=50, characters=200_000)


def _pattern(first: str, last: str) -> str:
    """What all the URLs between two sorted ones share."""
    if first == last:
        return first
    pairs = zip(first.split("/"), last.split("/"), strict=False)
    return "/".join([*(one for one, _ in takewhile(lambda two: two[0] == two[1], pairs)), "*"])
