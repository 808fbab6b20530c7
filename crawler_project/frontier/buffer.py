"""The scheduler's traffic with the store: results go out in groups, and leases come in."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from crawler_project.errors import StoreError, TiercrawlError
from crawler_project.frontier.depth import requeue_near_pages
from crawler_project.frontier.hosts.queues import HostQueue, HostQueues
from crawler_project.frontier.hosts.quota import HostQuota
from crawler_project.frontier.revisits import finish_refresh
from crawler_project.frontier.seen import SeenFilter
from crawler_project.frontier.visit import PageVisit
from crawler_project.job.run import JobRun
from crawler_project.store.cluster import HostStateProvider
from crawler_project.store.interface import JobStore
from crawler_project.store.notes import FINISHED_AT, REFRESH, Note, NoteKind
from crawler_project.store.values import CommitBatch, HostBacklog, PageLease, PageState, QueueEntry

logger = logging.getLogger(__name__)

T = TypeVar("T")
COMMIT_INTERVAL = 0.1
COMMIT_SIZE = 64
_HOSTS_PER_CLAIM = 100


class StoreBuffer:
    """Collects results and notes into batches, and commits them from a background task.

    The same task leases pages for the hosts that need them. ``leased`` is given each lease, and
    ``changed`` is called whenever a request may have become ready.
    """

    def __init__(
        self,
        job: JobRun,
        store: JobStore,
        hosts: HostQueues,
        *,
        leased: Callable[[PageLease], None],
        changed: Callable[[], None],
    ) -> None:
        self.batch = CommitBatch()
        """What the next commit will hold."""
        self.seen = SeenFilter(store)
        self.done = 0
        """Pages that are done, counting those in the batch."""
        self.max_pages = job.options.crawl.max_pages
        per_host = job.options.crawl.max_pages_per_host
        self.quota = HostQuota(per_host, store, hosts, is_addon=job.is_addon) if per_host else None
        self.has_open_parts = False
        self.is_exhausted = False
        """Whether a search of the store has found no more work since the queue last changed."""
        self.is_intact = True
        """False once a commit is lost. Later pages may rely on its links, so they are lost too."""
        self.is_paused: Callable[[], bool] = lambda: False
        self.committed: Callable[[], None] = lambda: None
        self._listeners: dict[str, Callable[[str, Any], None]] = {}
        """By kind, the callback for the notes that other workers write."""
        self.providers: dict[str, HostStateProvider] = {}
        """By topic, the state that goes to the worker that next leases a host."""
        self._job = job
        self._store = store
        self._hosts = hosts
        self._leased = leased
        self._changed = changed
        self._large: list[PageVisit] = []
        """The batch's visits that hold a part of the budget for bodies."""
        self._urgent = False
        self._wants_more = False
        self._wants_leases = False
        self._working = False
        self._has_results = False
        self._closing = False
        self._due = asyncio.Event()
        self._committing = asyncio.Lock()
        self._committed_at = 0.0
        self._task: asyncio.Task[None] | None = None

    async def wait_to_open(self) -> bool:
        """Wait until this process may begin its run. Returns False if it was stopped first."""
        return True

    async def open(self) -> None:
        refresh = await self._store.note(REFRESH)
        if refresh and self.max_pages:
            self.max_pages = max(self.max_pages, refresh["ceiling"] or 0)
        await self.commit()
        await self._load_backlogs()
        self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        self._closing = True
        self._due.set()
        if self._task:
            await self._task

    async def leave(self) -> None:
        """Called after the run's last page. From here on, reads see the same records."""

    async def acquire_host(self, name: str) -> HostQueue:
        """Wait until this process may send to the host."""
        return self._hosts[name]

    def check_lease(self, host: HostQueue) -> None:
        """Raises ``UnsentError`` if this process may no longer send to the host."""

    async def wait_to_process(self, host: HostQueue) -> None:
        """Wait until a reply that the host has just given may be read."""

    @property
    def is_settled(self) -> bool:
        """Whether nothing is on its way to the store that could bring more work."""
        is_busy = self._working or self._committing.locked()
        return not (is_busy or self.batch.changes_queue)

    @property
    def takes_parts_only(self) -> bool:
        """Whether ``max_pages`` is reached, and the records of those pages still need parts."""
        return self.has_open_parts and self.max_pages is not None and self.done >= self.max_pages

    def set_note(self, note: Note[T], value: T | None) -> None:
        self.batch.notes[note] = value

    async def follow_notes(self, kind: NoteKind[T], take: Callable[[str, T], None]) -> None:
        """Give ``take`` each stored note of the kind, and later those that other workers set."""
        self._listeners[kind] = take
        for key, value in (await self._store.notes(kind)).items():
            take(key, value)

    def enqueue(self, entries: Iterable[QueueEntry]) -> None:
        """Add to the batch those entries that were not seen before."""
        for entry in self.seen.admit(entries):
            self.batch.entries.append(entry)
            # A host with nothing else to do must not wait for the next batch: on a chain of pages
            # that would be one page for each interval.
            if entry.state is PageState.QUEUED and not self._hosts.has_work(entry.host):
                self.commit_soon()

    def finish(self, visit: PageVisit) -> None:
        """Add a visit's result, and the links that it found, to the batch."""
        # Links count as seen from here on, so a page that relies on that commits no earlier.
        self.enqueue(visit.found)
        self.batch.results.append(visit.result)
        self.done += visit.result.state is PageState.DONE
        if self.quota:
            self.quota.add(visit.result)
        if self._job.bodies.holds(visit):
            self._large.append(visit)
        if self._large or len(self.batch.results) >= COMMIT_SIZE:
            self.commit_soon()

    def commit_soon(self) -> None:
        """Have the batch committed without waiting for the usual interval."""
        self._urgent = True
        self._due.set()

    def request_leases(self) -> None:
        """Have pages leased for the hosts that need them."""
        self._wants_leases = True
        self._due.set()

    def look_for_more(self) -> None:
        """Have the store searched for the work that waits until the queue is empty."""
        self._wants_more = True
        self._due.set()

    async def commit(self) -> None:
        async with self._committing:
            if not self.is_intact:
                raise self._job.error or StoreError("an earlier commit failed")
            batch, self.batch, self._urgent = self.batch, CommitBatch(), False
            large, self._large = self._large, []
            if batch.results and not self._has_results:
                self._has_results = True
                batch.notes[FINISHED_AT] = None
            self.is_exhausted &= not batch.changes_queue
            try:
                per_host = self.quota.limit if self.quota else None
                receipt = await self._store.commit(batch, self.max_pages, per_host)
            except Exception:
                self.is_intact = False
                raise
            finally:
                for visit in large:
                    visit.result.kept, visit.result.exchanges = None, ()
                    self._job.bodies.release(visit)
            self._committed_at = time.monotonic()
            self.committed()
            self.done = receipt.done + sum(r.state is PageState.DONE for r in self.batch.results)
            self.has_open_parts = receipt.has_open_parts
            self._add_backlogs(receipt.queued)
            if self.quota:
                names = {result.lease.host for result in batch.results}
                await self.quota.recount(names, batch.results)
                for name in names:
                    self._hosts.reschedule(self._hosts[name])

    def _add_backlogs(self, backlogs: Mapping[str, HostBacklog]) -> None:
        for name, backlog in backlogs.items():
            host = self._hosts[name]
            self._hosts.set_backlog(host, backlog.merged(host.backlog))

    async def _load_backlogs(self) -> None:
        self._add_backlogs(await self._store.backlog())

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        while not self._closing:
            tick = loop.call_later(COMMIT_INTERVAL, self._due.set)
            await self._due.wait()
            tick.cancel()
            self._due.clear()
            self._working = True
            try:
                await self._sync()
            except Exception as error:
                if not isinstance(error, TiercrawlError):
                    logger.exception("The frontier failed")
                    error = StoreError(f"the frontier failed: {error!r}")
                self._job.fail(error)
                return
            finally:
                self._working = False
                self._changed()

    async def _sync(self) -> None:
        overdue = time.monotonic() - self._committed_at >= COMMIT_INTERVAL
        if self.batch and (self._urgent or overdue):
            await self.commit()
        if self._wants_more:
            self._wants_more = False
            if await self._find_more():
                await self.commit()
                await self._load_backlogs()
            else:
                self.is_exhausted = True
        if self._wants_leases:
            self._wants_leases = False
            await self._claim()

    async def _claim(self) -> None:
        async with self._committing:
            wanted = self._hosts.wanted_leases(_HOSTS_PER_CLAIM)
            if self.quota:
                await self.quota.recount(wanted)
            claims = await self._store.claim(wanted, parts_only=self.takes_parts_only)
            for name, claim in claims.items():
                for lease in claim.leases:
                    self._leased(lease)
                self._hosts.set_backlog(self._hosts[name], claim.backlog)

    async def _find_more(self) -> bool:
        limit = self._job.options.crawl.depth
        near = limit is not None and await requeue_near_pages(self._store, limit)
        more = near or await self._store.requeue_deferred()
        return bool(more or await finish_refresh(self._store))
