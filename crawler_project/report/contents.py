"""Gather a job's findings and figures into the bounded ``SiteReport``."""

import sqlite3
import time
from collections.abc import Iterator

from crawler_project.report import model
from crawler_project.report.bounds import MAX_URL, bounded, shortened
from crawler_project.report.changes import change_summary
from crawler_project.report.charts import charts_of
from crawler_project.report.click_depth import set_click_depths
from crawler_project.report.explanations import explanation_of
from crawler_project.report.fields import field_fills
from crawler_project.report.findings import rules
from crawler_project.report.findings.table import SiteFindings
from crawler_project.report.kinds import KINDS
from crawler_project.report.templates import scripted_templates
from crawler_project.report.tree import site_tree
from crawler_project.store import notes
from crawler_project.store.history_gaps import history_gaps
from crawler_project.store.interface import StoreReader
from crawler_project.store.values import JobTotals, PageState

_MAX_DETAIL = 600
# Their details only say again what the kind and the URL do.
_SELF_EVIDENT = {"missing_title", "missing_description", "missing_h1", "mixed_content", "orphan"}
_SELF_EVIDENT |= {"not_in_sitemap", "sitemap_noindex", "broken_anchor"}
_INCOMPLETE = "SELECT final_url, '' FROM urls WHERE is_incomplete AND reason = ? ORDER BY 1"


async def site_report(store: StoreReader, findings: SiteFindings, job: str) -> model.SiteReport:
    """``findings`` must have been read from the same snapshot, and serve for one report only."""
    db, coverage, counts = findings.index.db, findings.coverage, findings.counts()
    totals = await store.totals()
    is_refreshed = await store.note(notes.REFRESH) is not None
    gaps = await history_gaps(store) if is_refreshed else []
    undecided = {*counts, *coverage.withheld, *coverage.unproven}
    await set_click_depths(findings.index, store)
    return model.SiteReport(
        overview=await _overview(store, db, totals, job),
        groups=tuple(_group(findings, kind, counts[kind]) for kind in KINDS if kind in counts),
        passed=tuple(kind for name, kind in KINDS.items() if name not in undecided),
        unknowns=(*coverage.unknowns, *(model.Unknown("Earlier changes", gap, "") for gap in gaps)),
        templates=scripted_templates(db),
        charts=charts_of(db, totals, await store.fetch_stats(0)),
        tree=site_tree(db),
        fields=await field_fills(store),
        failures=tuple(_by_reason(db, "failures", rules.FAILURES)),
        incomplete=tuple(_by_reason(db, "urls WHERE is_incomplete", _INCOMPLETE)),
        changes=await change_summary(store) if is_refreshed else None,
    )


async def _overview(
    store: StoreReader, db: sqlite3.Connection, totals: JobTotals, job: str
) -> model.CrawlOverview:
    hosts = "SELECT host_of(final_url) AS host FROM urls WHERE referrer IS NULL AND state != 'read'"
    first = db.execute(f"{hosts} ORDER BY rowid LIMIT 1").fetchone()
    [(count,)] = db.execute(f"SELECT count(DISTINCT host) FROM ({hosts} AND url NOT LIKE '%.txt')")
    others = f" and {count - 1:,} more" if count > 1 else ""
    started_at, finished_at = (
        await store.note(notes.STARTED_AT),
        await store.note(notes.FINISHED_AT),
    )
    ended = "finished" if finished_at else "interrupted"
    return model.CrawlOverview(
        job=job,
        site=shortened(first[0]) + others if first else job,
        state="running" if await store.is_running() else ended,
        started_at=_iso(started_at) if started_at else None,
        finished_at=_iso(finished_at) if finished_at else None,
        written_at=_iso(time.time()),
        pages=totals.states[PageState.DONE],
        records=totals.records,
        failed=db.execute("SELECT count(*) FROM failures").fetchone()[0],
        skipped=totals.states[PageState.SKIPPED],
        queued=totals.queued,
    )


def _group(findings: SiteFindings, kind: str, total: int) -> model.FindingGroup:
    def finding(url: str, detail: str, count: int) -> model.Finding:
        referrers = (
            model.Referrer(shortened(source, MAX_URL), text)
            for source, text in findings.referrers(kind, url)
        )
        shown = bounded(referrers, count, most=10, characters=4000)
        detail = "" if kind in _SELF_EVIDENT else shortened(detail, _MAX_DETAIL)
        return model.Finding(shortened(url, MAX_URL), detail, shown)

    found = (finding(*row) for row in findings.of_kind(kind))
    room = 800_000 if KINDS[kind].severity is model.Severity.ERROR else 200_000
    return model.FindingGroup(KINDS[kind], bounded(found, total, most=500, characters=room))


def _by_reason(db: sqlite3.Connection, rows: str, pages: str) -> Iterator[model.ReasonGroup]:
    sql = f"SELECT reason, count(*) FROM {rows} GROUP BY 1 ORDER BY 2 DESC, 1"
    for reason, total in db.execute(sql):
        found = (
            model.Finding(shortened(url, MAX_URL), shortened(detail))
            for url, detail in db.execute(pages, (reason,))
        )
        shown = bounded(found, total, most=100, characters=25_000)
        yield model.ReasonGroup(reason, explanation_of(reason), shown)


def _iso(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
