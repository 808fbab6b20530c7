"""The record that a page gives."""

import hashlib
import time
from typing import Any, NotRequired, TypedDict

from scrapy.http import Response

from crawler_project.extract.text import visible_text
from crawler_project.frontier.visit import Visit
from crawler_project.job.job import Job
from crawler_project.meta import COLUMNS, ROUTE, SITEMAP
from crawler_project.responses import page_of
from crawler_project.tiers.trip import Route
from crawler_project.web.page import Page


class Record(TypedDict):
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
    html: NotRequired[str | None]
    links: NotRequired[list[str]]
    metadata: dict[str, Any]


def record_of(response: Response, visit: Visit, job: Job, directives: frozenset[str]) -> Record:
    page, meta, content = page_of(response), response.meta, job.options.content
    route: Route = meta[ROUTE]
    redirects = meta.get("redirect_urls", [])
    record: dict[str, Any] = {
        "url": redirects[0] if redirects else visit.request.url,
        "final_url": page.url,
        "canonical_url": job.canonicalise(page.url),
        "fetched_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "tier": route.tier.value,
        "status_code": page.status,
        "duration_ms": visit.duration_ms,
        "content_hash": f"sha256:{hashlib.sha256(page.body).hexdigest()}",
        "title": page.title,
        "extracted": job.fields_of(page),
    }
    for name in content:
        record[name] = _content(name, page, job)
    optional = {
        "robots": sorted(directives),
        "canonical": page.relations.canonical,
        "alternates": page.relations.alternates,
        "last_modified": page.headers.get("last-modified"),
        "unaudited": route.unaudited,
        "incomplete": route.incomplete,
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
    return record  # type: ignore[return-value]


def _content(name: str, page: Page, job: Job) -> Any:
    if name == "links":
        return [link.url for link in job.links.read(page)]
    if not page.is_text:
        return None
    return visible_text(page) if name == "text" else page.text
