"""Every finding of a job, in a scratch database."""

from collections.abc import Iterator
from typing import Self, TypedDict

from crawler_project.report.findings import rules
from crawler_project.report.findings.coverage import Coverage, coverage_of
from crawler_project.report.findings.referrers import add_referrers
from crawler_project.report.findings.site_index import SiteIndex
from crawler_project.report.kinds import KINDS
from crawler_project.store.anchors import broken_anchors
from crawler_project.store.interface import StoreReader
from crawler_project.web.urls import without_credentials

_SCHEMA = """
    CREATE TABLE evidence (
        kind, url, detail, source NOT NULL ON CONFLICT REPLACE DEFAULT '', text,
        PRIMARY KEY (kind, url, source) ON CONFLICT IGNORE
    ) WITHOUT ROWID;
"""
# A page is a referrer under each URL that redirects to it, and only one of those has its texts.
_ADD_EVIDENCE = """
    INSERT INTO evidence SELECT ?, * FROM ({rule}) WHERE true
    ON CONFLICT DO UPDATE SET text = coalesce(text, excluded.text)
"""
_FINDINGS = """
    CREATE TABLE findings AS SELECT kind, url, max(detail) AS detail, sum(source != '') AS referrers
    FROM evidence GROUP BY kind, url
    ORDER BY kind, 4 DESC, iif(kind LIKE 'duplicate%', max(detail), ''), url;
    CREATE INDEX findings_by_kind ON findings (kind);
"""


class FindingRow(TypedDict):
    """A finding as CSV and JSON lines have it."""

    kind: str
    severity: str
    url: str
    detail: str
    referrers: list[str]


class SiteFindings:
    """One finding for each kind and URL. Within a kind, those with most referrers come first."""

    def __init__(self, index: SiteIndex, coverage: Coverage) -> None:
        self.index = index
        self.coverage = coverage

    @classmethod
    async def read(cls, store: StoreReader) -> Self:
        index = await SiteIndex.read(store)
        await add_referrers(index, store)
        index.db.executescript(rules.VIEWS + _SCHEMA)
        coverage = coverage_of(index)
        for kind, rule in rules.RULES.items():
            if kind not in coverage.withheld:
                index.db.execute(_ADD_EVIDENCE.format(rule=rule), (kind,))
        async for anchor in broken_anchors(store):
            url, source = map(without_credentials, (anchor.url, anchor.source))
            detail = f"the page has no #{url.partition('#')[2]}"
            sql = "INSERT INTO evidence VALUES ('broken_anchor', ?, ?, ?, ?)"
            index.db.execute(sql, (url, detail, source, anchor.text or None))
        index.db.executescript(_FINDINGS)
        return cls(index, coverage)

    def close(self) -> None:
        self.index.close()

    def counts(self) -> dict[str, int]:
        """By kind, for those that were found."""
        return dict(self.index.db.execute("SELECT kind, count(*) FROM findings GROUP BY kind"))

    def of_kind(self, kind: str) -> Iterator[tuple[str, str, int]]:
        """Each one's URL, detail and number of referrers."""
        sql = "SELECT url, detail, referrers FROM findings WHERE kind = ? ORDER BY rowid"
        return self.index.db.execute(sql, (kind,))

    def referrers(self, kind: str, url: str) -> Iterator[tuple[str, str | None]]:
        """Each one's URL, and the text of its link."""
        sql = "SELECT source, text FROM evidence WHERE kind = ? AND url = ? AND source != ''"
        return self.index.db.execute(f"{sql} ORDER BY source", (kind, url))

    def rows(self) -> Iterator[FindingRow]:
        """All of them, in the order in which to mend them."""
        for name, kind in KINDS.items():
            for url, detail, count in self.of_kind(name):
                sources = [source for source, _ in self.referrers(name, url)] if count else []
                yield FindingRow(
                    kind=name, severity=kind.severity, url=url, detail=detail, referrers=sources
                )
