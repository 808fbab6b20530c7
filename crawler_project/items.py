"""The records that a page gives."""

import asyncio
import json
import re
import time
from typing import Any, NotRequired, TypedDict

from scrapy.http import Response

from crawler_project.extract.document import is_pdf
from crawler_project.frontier import PageVisit
from crawler_project.job.extractor import RecordExtractor
from crawler_project.job.run import JobRun
from crawler_project.job.seed_bodies import seed_of
from crawler_project.meta import COLUMNS, SEED_BODY, SITEMAP
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.refresh.changes import ReadingRuleEffects
from crawler_project.refresh.reading_rules import effects_by_evidence, effects_by_rereading, page_in
from crawler_project.store.kept_pages import keep, restore
from crawler_project.store.values import EarlierReading, FillCounts
from crawler_project.tiers.routing import ROUTE, TierRoute
from crawler_project.web.page import Page


class Record(TypedDict):
    """What a job gives for a page, or for each match of ``each`` on it."""

    url: str
    final_url: str
    canonical_url: str
    fetched_at: str
    tier: str
    status_code: int
    duration_ms: int
    content_hash: str
    title: str | None
    extracted: dict[str, Any]
    text: NotRequired[str | None]
    markdown: NotRequired[str | None]
    article: NotRequired[dict[str, Any] | None]
    html: NotRequired[str | None]
    links: NotRequired[list[str]]
    structured: NotRequired[dict[str, Any] | None]
    screenshot: NotRequired[str | None]
    files: NotRequired[list[dict[str, Any]]]
    metadata: dict[str, Any]


async def records_of(
    page: Page, envelope: dict[str, Any], visit: PageVisit, job: JobRun
) -> list[Record]:
    """The page's records, not yet cleaned. The visit's result is told how extraction went."""
    if screenshot := visit.request.meta[ROUTE].screenshot:
        name = _screenshot_name(page, visit)
        envelope = envelope | {"screenshot": {"path": name, "problem": screenshot.problem}}
    if is_pdf(page):  # A long one takes many seconds, in which other requests would time out.
        extracted = await asyncio.to_thread(job.extractor.extract, page, envelope)
    else:
        extracted = job.extractor.extract(page, envelope)
    result = visit.result
    if earlier := visit.lease.earlier:
        result.rule_effects = _rule_effects(earlier, page, envelope, extracted.records, job)
    if job.options.extracts:
        for review in job.extractor.reviews:
            extracted = await review(page, extracted)
        result.fills = FillCounts(len(extracted.records), extracted.empty)
    if screenshot and extracted.records:
        await job.files.save(name, screenshot.png)
    if job.options.keeps_pages:
        result.kept = keep(page, envelope)
    if extracted.why_none:
        result.reason, result.detail = Reason.DROPPED, extracted.why_none
    return extracted.records  # type: ignore[return-value]


def _screenshot_name(page: Page, visit: PageVisit) -> str:
    """The same at every visit, and by every way to the page, so that it has one file."""
    from crawler_project.job.files import file_name

    final = visit.result.final
    address = re.split("[?#]", page.url)[0]
    return file_name(f"{address}#{final.id if final else visit.lease.id}", suffix=".png")


def _rule_effects(
    earlier: EarlierReading, page: Page, envelope: dict[str, Any], new: list[Any], job: JobRun
) -> ReadingRuleEffects:
    """``new`` has the page's records as they were extracted, before anything cleans them."""
    old = json.loads(earlier.record) if earlier.record else {}
    old_page, fetch = restore(earlier.kept) if earlier.kept else (page_in(old), old)
    if fetch.get("content_hash") == envelope["content_hash"] and page.url == fetch["final_url"]:
        return ReadingRuleEffects(everything=True)
    if old_page and old_page.rendered == page.rendered:
        again = job.extractor.extract(old_page, envelope | {"title": old_page.title})
        return effects_by_rereading(again.records, new)
    return effects_by_evidence(old, new[0], page) if new and "tier" in old else ReadingRuleEffects()


async def read_detail(page: Page, envelope: dict[str, Any], extractor: RecordExtractor) -> str:
    """What a detail page gives to its rows, as JSON that changes only if their records would."""
    read = extractor.detail_row
    row = await asyncio.to_thread(read, page) if is_pdf(page) else read(page)
    return json.dumps(
        {
            "extracted": row.fields,
            "problems": row.problems,
            "fetch": {name: envelope[name] for name in ("final_url", "tier", "status_code")},
            "flags": {name: envelope["metadata"].get(name) for name in ("incomplete", "unaudited")},
        }
    )


def envelope_of(
    response: Response, visit: PageVisit, job: JobRun, directives: frozenset[str]
) -> dict[str, Any]:
    """What every record of the page says, whatever the job extracts."""
    page, meta = page_of(response), response.meta
    route: TierRoute = meta[ROUTE]
    redirects = meta.get("redirect_urls", [])
    record: dict[str, Any] = {
        "url": redirects[0] if redirects else visit.request.url,
        "final_url": page.url,
        "canonical_url": job.canonicalise(page.url),
        "fetched_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "tier": route.tier.value,
        "status_code": page.status,
        "duration_ms": visit.duration_ms,
        "content_hash": f"sha256:{page.sha256}",
        "title": page.title,
    }
    seed = seed_of(visit.request, job.options)
    optional = {
        "robots": sorted(directives),
        "canonical": page.relations.canonical,
        "alternates": page.relations.alternates,
        "last_modified": page.headers.get("last-modified"),
        "unaudited": route.unaudited,
        "incomplete": route.incomplete,
        "request": seed and seed.described(meta[SEED_BODY]["cursor"]),
        "sitemap": meta.get(SITEMAP),
        "columns": meta.get(COLUMNS),
    }
    record["metadata"] = {
        "content_type": page.content_type,
        "body_bytes": len(page.body),
        "redirects": redirects,
        "depth": visit.lease.depth,
        "referrer": visit.lease.referrer,
        "escalations": [{"from": tier, "reason": why} for tier, why, _ in route.escalations],
    } | {name: value for name, value in optional.items() if value}
    return record
