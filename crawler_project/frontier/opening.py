"""What a run does with the job that it finds in the store."""

import logging
import time
from datetime import timedelta

from crawler_project.errors import UsageError
from crawler_project.frontier.refresh import begin_refresh
from crawler_project.frontier.store import JOB, Batch, State, Store
from crawler_project.job.job import Job
from crawler_project.job.meaning import differences, meaning_of
from crawler_project.reasons import Reason

logger = logging.getLogger(__name__)

_LIMITED_BY = {
    "body_size": Reason.TOO_LARGE,
    "sitemap_size": Reason.TOO_LARGE,
    "media_size": Reason.MEDIA,
    "redirects": Reason.REDIRECT_LOOP,
    "url_length": Reason.URL_TOO_LONG,
    "path_repeats": Reason.TRAP,
    "barren_pages": Reason.TRAP,
    "sitemap_nesting": Reason.SITEMAP_NESTING,
}


async def begin_run(store: Store, job: Job, *, retry_failed: bool, refresh: str | None) -> None:
    """Start the job, resume it or restart it. Raises ``UsageError`` if it is a different job."""
    options = job.options
    notes = await store.notes(JOB)
    meaning = meaning_of(job.spider_name, options)
    changes = differences(notes.get("meaning", meaning), meaning)
    restarts = "finished_at" in notes and options.if_finished == "restart"
    if restarts or (notes and "seeded" not in notes and not (await store.tally()).states):
        await store.clear()
        notes = {}
    elif changes:
        raise UsageError(
            f"{job.place.title} was started with other options, "
            f"and these would change what its records mean: {'; '.join(changes)}. "
            f"Choose another {'name' if options.store else 'JOBDIR'} for a new job"
        )

    refresh = refresh or ("all" if options.if_finished == "refresh" else None)
    crawl = options.crawl
    limits = options.limits.model_dump() | {"depth": crawl.depth, "max_pages": crawl.max_pages}
    before = notes.get("limits", limits)
    if (
        "finished_at" in notes
        and limits == before
        and not (retry_failed or refresh or notes.get("fruitless"))
    ):
        age = timedelta(seconds=round(time.time() - notes["finished_at"]))
        logger.warning(
            "This job has already finished, and its data is %s old. "
            "Set if_finished=refresh to bring it up to date, or restart to crawl again.",
            age,
        )
    raised = {why for key, why in _LIMITED_BY.items() if limits[key] > before.get(key, limits[key])}
    if before["depth"] is not None and options.crawl.depth is None:
        raised.add(Reason.DEPTH)
    if raised:
        await store.requeue(State.SKIPPED, raised)
        await store.requeue(State.FAILED, raised)
    # A fruitless job has nothing to keep, and the cause may have been put right since.
    if retry_failed or notes.get("fruitless"):
        await store.requeue(State.FAILED)
    if notes.get("fruitless"):
        await store.requeue(State.SKIPPED, [Reason.ROBOTS])
    updates: dict[str, object] = {"meaning": meaning, "limits": limits, "fruitless": None}
    updates["intervals"] = options.refresh.model_dump()
    # What is chosen for one refresh, such as its max_pages, is not meant for the next.
    if not (refresh and notes.get("invocation")):
        updates["invocation"] = job.invocation
    updates["started_at"] = notes.get("started_at", time.time())
    await store.commit(Batch(notes={(JOB, key): value for key, value in updates.items()}))
    if refresh and "finished_at" in notes:
        await begin_refresh(store, options, everything=refresh == "all")
    elif refresh and notes and "refresh" not in notes:
        logger.warning("This job has not finished, so it is resumed and not yet refreshed.")
