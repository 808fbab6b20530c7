"""What a run does with the job that it finds in the store."""

import logging
import math
import time
from datetime import timedelta
from typing import Any

from crawler_project.errors import NEEDS_MARKDOWN, UsageError
from crawler_project.frontier.revisits import begin_refresh
from crawler_project.job.options.meaning import differences, meaning_of
from crawler_project.job.run import JobRun
from crawler_project.reasons import Reason
from crawler_project.refresh.reading_rules import READING_RULES_VERSION
from crawler_project.store import notes
from crawler_project.store.interface import JobStore
from crawler_project.store.values import CommitBatch, PageState

logger = logging.getLogger(__name__)


async def begin_run(
    store: JobStore, job: JobRun, *, retry_failed: bool, refresh: str | None
) -> None:
    """Start the job, resume it or restart it. Raises ``UsageError`` if it is a different job."""
    options = job.options
    meaning, stored = meaning_of(job.spider_name, options), await store.note(notes.MEANING)
    changes = differences(stored or meaning, meaning)
    finished_at = await store.note(notes.FINISHED_AT)
    restarts = finished_at and options.if_finished == "restart"
    is_unseeded = stored and not await store.note(notes.SEEDED)
    if restarts or (is_unseeded and not (await store.totals()).states):
        await store.clear()
        stored = finished_at = None
    elif stored and job.adds_markdown and "markdown" not in stored["content"]:
        raise UsageError(NEEDS_MARKDOWN)
    elif changes:
        raise UsageError(
            f"{job.location.title} was started with other options, "
            f"and these would change what its records mean: {'; '.join(changes)}. "
            f"Choose another {'name' if options.store else 'JOBDIR'} for a new job"
        )

    refresh = refresh or ("all" if options.if_finished == "refresh" else None)
    crawl = options.crawl
    limits: dict[str, Any] = options.limits.model_dump()
    limits |= {"depth": crawl.depth, "max_pages": crawl.max_pages, "actions": crawl.actions}
    limits |= {"max_pages_per_host": crawl.max_pages_per_host}
    before = limits | (await store.note(notes.LIMITS) or {})
    fetched_nothing = await store.note(notes.FETCHED_NOTHING)
    if finished_at and limits == before and not (retry_failed or refresh or fetched_nothing):
        age = timedelta(seconds=round(time.time() - finished_at))
        logger.warning(
            "This job has already finished, and its data is %s old. "
            "Set if_finished=refresh to bring it up to date, or restart to crawl again.",
            age,
        )
    raised = options.limits.raised_since(before)
    if before["depth"] is not None and options.crawl.depth is None:
        raised.add(Reason.DEPTH)
    if crawl.actions == "follow" and before["actions"] == "skip":
        raised |= {Reason.ACTION, Reason.LOGOUT}
    if (crawl.max_pages_per_host or math.inf) > (before["max_pages_per_host"] or math.inf):
        raised.add(Reason.MAX_PAGES_PER_HOST)
    if crawl.max_pages_per_host:
        await store.index_done_pages()
    if raised:
        await store.requeue(PageState.SKIPPED, raised)
        await store.requeue(PageState.FAILED, raised)
    # A job that fetched nothing has nothing to keep, and the cause may have been put right since.
    if retry_failed or fetched_nothing:
        await store.requeue(PageState.FAILED)
    if fetched_nothing:
        await store.requeue(PageState.SKIPPED, [Reason.ROBOTS])
    updates: notes.NoteUpdates = {notes.MEANING: meaning, notes.LIMITS: limits}
    updates |= {notes.INTERVALS: options.refresh.model_dump(), notes.FETCHED_NOTHING: None}
    updates[notes.CHUNK_SIZE] = options.chunks.size
    if not job.is_addon:
        last = await store.note(notes.LANGUAGE) or ("en" if stored else "*")
        updates[notes.LANGUAGE] = job.language = options.http.language or last
    # What is chosen for one refresh, such as its max_pages, is not meant for the next.
    if not refresh or await store.note(notes.INVOCATION) is None:
        updates[notes.INVOCATION] = job.invocation
    updates[notes.STARTED_AT] = await store.note(notes.STARTED_AT) or time.time()
    rules = await store.note(notes.READING_RULES)
    if not rules or rules["version"] != READING_RULES_VERSION:
        after = await store.last_position() if stored else None
        updates[notes.READING_RULES] = {"version": READING_RULES_VERSION, "after": after}
    await store.commit(CommitBatch(notes=updates))
    if refresh and finished_at:
        await begin_refresh(store, options, everything=refresh == "all")
    elif refresh and stored and not await store.note(notes.REFRESH):
        logger.warning("This job has not finished, so it is resumed and not yet refreshed.")
    job.is_refreshing = bool(await store.note(notes.REFRESH) and (refresh or not finished_at))
