"""Jobs with facts, made without crawling."""

import asyncio
import json

from crawler_project.job.location import JobLocation
from crawler_project.operations.snapshots import read_here
from crawler_project.report.contents import site_report
from crawler_project.report.findings.table import SiteFindings
from crawler_project.store.notes import MEANING
from crawler_project.store.sqlite.store import SqliteStore
from crawler_project.store.values import CommitBatch, PageLinks, PageResult, PageState, QueueEntry
from crawler_project.web.facts import PageFacts
from crawler_project.web.urls import host_of, page_id

SITE = "https://shop.example"


def url_of(path):
    return path if "://" in path else SITE + path


def id_of(path):
    return page_id(url_of(path))


def page(path, links=(), *, reason=None, records=(), **facts):
    """A sound page, but for the ``facts``."""
    sound = {"media_type": "text/html", "title": path, "description": path, "h1": path}
    sound |= {"hrefs": links, "texts": [f"to {link}" for link in links], "content_hash": path}
    return path, {
        "status_code": 200,
        "reason": reason,
        "records": list(map(json.dumps, records)),
        "facts": PageFacts(url_of(path), **sound | facts),
        "edges": PageLinks(followed=list(map(id_of, links))),
    }


def sitemap(path, listed):
    return path, {"state": PageState.READ, "facts": PageFacts(listed=list(map(id_of, listed)))}


def ended(path, state, reason=None, status=None):
    detail = status and f"HTTP {status}"
    return path, {"state": state, "reason": reason, "status_code": status, "detail": detail}


def make_job(folder, pages, found_on=(), **meaning):
    """The first page is the seed, and led to all those that are not in ``found_on``."""

    async def run():
        store = SqliteStore(folder)
        await store.open()
        note = {"spider": "site", "seeds": [f"{SITE}/"]} | meaning
        await store.commit(CommitBatch(notes={MEANING: note}))
        seed = None
        for path, result in pages:
            url, referrer = url_of(path), dict(found_on).get(path, seed)
            entry = QueueEntry(id_of(path), url, host_of(url), 1, 0, referrer and id_of(referrer))
            await store.commit(CommitBatch(entries=[entry]))
            if result.get("state") is not PageState.QUEUED:
                [lease] = (await store.claim({entry.host: 1}))[entry.host].leases
                await store.commit(CommitBatch(results=[PageResult(lease, **result)]))
            seed = seed or path
        await store.close()

    asyncio.run(run())


def report_on(folder):
    async def read(store):
        findings = await SiteFindings.read(store)
        try:
            return await site_report(store, findings, "job")
        finally:
            findings.close()

    return read_here(JobLocation(folder), read)


def found_in(report):
    """The paths of each kind's findings."""
    return {
        group.kind.name: sorted(one.url.removeprefix(SITE) for one in group.findings.items)
        for group in report.groups
    }
