"""The scheduler's traffic with the store: results go out in groups, and leases come in."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from crawler_project.errors import StoreError, TiercrawlError
from crawler_project.frontier.depth import requeue_near_pages
from crawler_project.frontier.hosts.queues import HostQueue, HostQueues
from crawler_project.frontier.revisits import tidy_refresh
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
        self.held_records: list[str] | None = None
        """While it is a list, records that no page gave wait in it."""
        self.seen = SeenFilter(store)
        self.done = 0
        """Pages that are done, counting those in the batch."""
        self.max_pages = job.options.crawl.max_pages
        self.swept = False
        """Whether the store has been searched for more work since it last changed."""
        self.is_sound = True
        """False once a commit is lost. Later pages may rely on its links, so they are lost too."""
        self.is_paused: Callable[[], bool] = lambda: False
        self._listeners: dict[str, Callable[[str, Any], None]] = {}
        """By kind, who is told the key and the value of a note that another worker wrote."""
        self.providers: dict[str, HostStateProvider] = {}
        """What goes with a host to another worker."""
        self._job = job
        self._store = store
        self._hosts = hosts
        self._leased = leased
        self._changed = changed
        self._urgent = False
        self._wants_sweep = False
        self._wants_leases = False
        self._working = False
        self._active = False
        self._closing = False
        self._due = asyncio.Event()
        self._committing = asyncio.Lock()
        self._committed_at = 0.0
        self._task: asyncio.Task[None] | None = None

    async def wait_for_turn(self) -> bool:
        """Until this process may begin its run. False if it was stopped first."""
        return True

    async def open(self) -> None:
        refresh = await self._store.note(REFRESH)
        if refresh and self.max_pages:
            self.max_pages = max(self.max_pages, refresh["ceiling"] or 0)
        await self.commit()
        await self._gain_all()
        self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        self._closing = True
        self._due.set()
        if self._task:
            await self._task

    async def leave(self) -> None:
        """After the run's last page. From here on the store's records stay as they are."""

    async def borrow(self, name: str) -> HostQueue:
        """Wait until this process may send to the host."""
        return self._hosts[name]

    def check_hold(self, host: HostQueue) -> None:
        """Raises ``UnsentError`` if this process may no longer send to the host."""

    @property
    def settled(self) -> bool:
        """Whether nothing is on its way to the store that could bring more work."""
        batch = self.batch
        is_busy = self._working or self._committing.locked()
        return not (is_busy or batch.results or batch.entries or batch.verdicts)

    def set_note(self, note: Note[T], value: T | None) -> None:
        self.batch.notes[note] = value

    async def follow_notes(self, kind: NoteKind[T], take: Callable[[str, T], None]) -> None:
        self._listeners[kind] = take
        for key, value in (await self._store.notes(kind)).items():
            take(key, value)

    def add_loose(self, record: str) -> None:
        (self.batch.pageless_records if self.held_records is None else self.held_records).append(
            record
        )

    def enter(self, entries: Iterable[QueueEntry]) -> None:
        for entry in self.seen.admit(entries):
            self.batch.entries.append(entry)
            # A host with nothing else to do must not wait for the group: on a chain of pages
            # that would be one page for each interval.
            if entry.state is PageState.QUEUED and not self._hosts.has_work(entry.host):
                self.hurry()

    def finish(self, visit: PageVisit) -> None:
        # Links count as seen from here on, so a page that relies on that commits no earlier.
        self.enter(visit.found)
        self.batch.results.append(visit.result)
        self.done += visit.result.state is PageState.DONE
        if len(self.batch.results) >= COMMIT_SIZE:
            self.hurry()

    def hurry(self) -> None:
        self._urgent = True
        self._due.set()

    def feed(self) -> None:
        """Get leases for the hosts that are hungry."""
        self._wants_leases = True
        self._due.set()

    def sweep(self) -> None:
        """The queue has run dry, so look for the work that waits for that."""
        self._wants_sweep = True
        self._due.set()

    async def commit(self) -> None:
        async with self._committing:
            if not self.is_sound:
                raise self._job.error or StoreError("an earlier commit failed")
            batch, self.batch, self._urgent = self.batch, CommitBatch(), False
            if batch.results and not self._active:
                self._active = True
                batch.notes[FINISHED_AT] = None
            self.swept &= not (batch.results or batch.entries or batch.verdicts)
            try:
                receipt = await self._store.commit(batch, self.max_pages)
            except Exception:
                self.is_sound = False
                raise
            self._committed_at = time.monotonic()
            self.done = receipt.done + sum(r.state is PageState.DONE for r in self.batch.results)
            self._gain(receipt.queued)

    def _gain(self, backlogs: Mapping[str, HostBacklog]) -> None:
        for name, backlog in backlogs.items():
            host = self._hosts[name]
            self._hosts.set_backlog(host, backlog.merged(host.backlog))

    async def _gain_all(self) -> None:
        self._gain(await self._store.backlog())

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        while not self._closing:
            tick = loop.call_later(COMMIT_INTERVAL, self._due.set)
            await self._due.wait()
            tick.cancel()
            self._due.clear()
            self._working = True
            try:
                await self._exchange()
            except Exception as error:
                if not isinstance(error, TiercrawlError):
                    logger.exception("The frontier failed")
                    error = StoreError(f"the frontier failed: {error!r}")
                self._job.fail(error)
                return
            finally:
                self._working = False
                self._changed()

    async def _exchange(self) -> None:
        overdue = time.monotonic() - self._committed_at >= COMMIT_INTERVAL
        if self.batch and (self._urgent or overdue):
            await self.commit()
        if self._wants_sweep:
            self._wants_sweep = False
            if await self._find_more():
                await self.commit()
                await self._gain_all()
            else:
                self.swept = True
        if self._wants_leases:
            self._wants_leases = False
            await self._claim()

    async def _claim(self) -> None:
        async with self._committing:
            wanted = self._hosts.take_hungry(_HOSTS_PER_CLAIM)
            for name, claim in (await self._store.claim(wanted)).items():
                for lease in claim.leases:
                    self._leased(lease)
                self._hosts.set_backlog(self._hosts[name], claim.backlog)

    async def _find_more(self) -> bool:
        limit = self._job.options.crawl.depth
        near = limit is not None and await requeue_near_pages(self._store, limit)
        more = near or await self._store.requeue_stragglers()
        return bool(more or await tidy_refresh(self._store))
