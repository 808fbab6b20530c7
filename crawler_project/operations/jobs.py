"""Find jobs, and remove them."""

import asyncio

from crawler_project.job.folders import forget, known_jobs
from crawler_project.job.location import JobLocation
from crawler_project.store.backends import shared_jobs, store_at


def all_jobs(store: str | None) -> list[JobLocation]:
    """The jobs in the PostgreSQL at ``store``, or without one those started on this machine."""
    return [*map(JobLocation, known_jobs())] if store is None else asyncio.run(shared_jobs(store))


def remove_job(location: JobLocation) -> None:
    """Delete the job's own files, and leave its outputs. Raises if it is running."""
    asyncio.run(store_at(location).remove())
    forget(location.folder)
