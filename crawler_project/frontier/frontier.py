"""What spiders, middlewares, pipelines and extensions may ask of a running job's queue."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project import signals
from crawler_project.errors import PageError, TiercrawlError
from crawler_project.frontier.hosts.queues import HostWait
from crawler_project.frontier.opening import begin_run
from crawler_project.frontier.tracker import VisitTracker
from crawler_project.frontier.visit import PageVisit, current_visit
from crawler_project.job.folders import register
from crawler_project.job.run import JobRun, shared
from crawler_project.reasons import Reason
from crawler_project.store import notes, values
from crawler_project.store.anchors import anchor_failures
from crawler_project.store.cluster import HostStateProvider
from crawler_project.store.interface import StoreReader
from crawler_project.store.values import JobTotals, PageOutcome, PageState, QueueEntry
from crawler_project.tiers.tier import Tier
from crawler_project.web.links import Link

T = TypeVar("T")


class Frontier:
    """One run's queue and store. What is written through it is durable at the next commit."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        self._tracker = tracker = shared(crawler, VisitTracker)
        self._store, self._buffer = tracker.store, tracker.buffer
        self._is_open = False
        self._closing = asyncio.Event()
        self._ticker: asyncio.Task[None] | None = None
        self.store: StoreReader = tracker.store
        self.is_shared = tracker.store.coordinator is not None
        """Whether other workers may be running the job too."""
        self.totals: JobTotals | None = None
        """The job's totals, once the run has closed."""
        self.first_failures: list[PageOutcome] = []
        """One for each reason, once the run has closed."""

    @staticmethod
    def of(crawler: Crawler) -> "Frontier":
        return shared(crawler, Frontier)

    # Seeds and links

    async def add_seeds(
        self, entries: Sequence[QueueEntry], rows: Sequence[values.InputRow] = ()
    ) -> None:
        """Queue seeds. They are durable, with any notes set meanwhile, when this returns."""
        self._buffer.batch.entries += entries
        self._buffer.batch.rows += rows
        await self.commit()
        await asyncio.sleep(0)

    async def knows_all(self, ids: set[int]) -> bool:
        """Whether queueing these pages would change nothing."""
        return await self._store.known(ids) == ids

    async def known(self, ids: Collection[int]) -> set[int]:
        """Those of the pages that the job has found, in this run or in any other."""
        recent = {page for page in ids if page in self._buffer.seen}
        others = [page for page in ids if page not in recent]
        return recent | await self._store.known(others) if others else recent

    async def unseen(self, links: Sequence[Link]) -> list[Link]:
        """The links that may be new to the job. The commit ignores any that are not."""
        return await self._buffer.seen.unseen(links)

    def entry_of(self, visit: PageVisit, request: Request) -> QueueEntry:
        """The entry that would queue a request which the visit has led to."""
        return self._tracker.mapper.entry_of(request, visit)

    def add_link(self, visit: PageVisit, request: Request) -> None:
        """Queue a request with the visit's outcome, from outside a callback."""
        visit.found.append(self.entry_of(visit, request))

    def add_links_early(self, visit: PageVisit, requests: Iterable[Request]) -> None:
        """Queue requests, and the links that the visit has found, ahead of its outcome."""
        current_visit.set(visit)
        for request in requests:
            self._crawler.engine.crawl(request)
        self._buffer.enqueue(visit.found)
        visit.found.clear()

    def trust(self, seed: str) -> None:
        """Let the job reach the network that a URL of the user's own is in."""
        self._tracker.trust(seed)

    def review_limits(self, host: str | None = None) -> None:
        """A host, or any, may have come into scope, and so be held to the user's limits."""
        if self._job.options.check:
            self._tracker.hosts.review_limits(host)

    async def wait_for_dispatch(self) -> None:
        """Wait until a page is in flight, or no longer on its way through the store."""
        while not (self.in_flight or self._buffer.is_settled or self._job.stop_reason):  # noqa: ASYNC110
            await asyncio.sleep(0.001)

    def end_addon_start(self) -> None:
        """An add-on spider's ``start()`` has run to its end, and its items are recorded."""
        self.set_note(notes.SEEDED, True, urgent=True)
        self._tracker.mapper.is_starting = False

    # Requests in the downloader

    def vet_visits(self, veto: Callable[[PageVisit], PageError | None]) -> None:
        """Ask ``veto`` about each visit whose turn has come. An error ends it without a request."""
        self._tracker.dispatcher.vetoes.append(veto)

    def visit_of(self, request: Request) -> PageVisit | None:
        """``None`` for a request that did not come from the queue, as a pipeline's does not."""
        return self._tracker.downloading.get(request)

    def record_reply(self, visit: PageVisit, response: Response) -> None:
        """Free the host's slot, and slow down if the reply asks for that."""
        self._tracker.dispatcher.record_reply(visit, response)

    async def wait_to_process(self, visit: PageVisit) -> None:
        """A worker that takes turns at a host may download more before it reads a reply."""
        await self._buffer.wait_to_process(self._tracker.hosts[visit.host])

    def retries_of(self, request: Request) -> int:
        return self._tracker.attempts_for(request) - 1

    def back_off(self, url: str, tries: int, *, throttled: bool, asked: float | None) -> float:
        """The seconds that a page waits after a script or a frame of it failed so many times.

        If the site has ``throttled`` it, the page's host is paused for as long, and slowed.
        """
        return self._tracker.dispatcher.back_off(url, tries, throttled=throttled, asked=asked)

    def hold_host(self, url: str) -> AbstractAsyncContextManager[None]:
        """Waits until no other worker has the URL's host, and keeps it from them."""
        return self._tracker.dispatcher.hold_host(url)

    def limit_in_flight(self, most: float) -> None:
        """Start no page while so many are in flight."""
        self._tracker.dispatcher.max_in_flight = most
        self.wake()

    def navigation(self, url: str) -> AbstractAsyncContextManager[None]:
        """Waits for the host's turn, and holds it while a browser asks for a document."""
        return self._tracker.dispatcher.navigation(url)

    async def check_robots(self, request: Request) -> None:
        """Raise ``PageError`` unless robots.txt allows a request that is not in the queue."""
        await self._tracker.dispatcher.check_robots(request)

    async def download(self, request: Request) -> Response:
        """Send an unqueued request, within its host's limits. Raises ``PageError``."""
        return await self._tracker.dispatcher.download(request)

    # What is kept with the job

    def add_record(self, record: str) -> None:
        """Store a record that no page gave."""
        self._buffer.batch.pageless_records.append(record)

    def record_verdict(self, template: int, tier: Tier) -> None:
        """Store the tier that a template needs. Its pages from lower tiers are queued again."""
        self._buffer.batch.verdicts[template] = tier

    def record_unproven(self, template: int, unproven: bool) -> None:
        """Store whether the template's audits have all had a failed request."""
        self.set_note(notes.UNPROVEN.note(str(template)), unproven or None)

    def repair(self, ids: Iterable[int]) -> None:
        """Withdraw the records of these finished pages, and queue the pages again."""
        self._buffer.batch.repairs.update(ids)

    def count(self, name: str) -> None:
        """Add one to a total of the job."""
        self._buffer.batch.counts[name] += 1

    def set_note(self, note: notes.Note[T], value: T | None, *, urgent: bool = False) -> None:
        """``None`` removes it. An ``urgent`` one does not wait for the commit's usual time."""
        self._buffer.set_note(note, value)
        if urgent:
            self._buffer.commit_soon()

    async def write_note(self, note: notes.Note[T], value: T | None) -> None:
        """Commit this note alone, at once. It works until the store closes."""
        await self._store.commit(values.CommitBatch(notes={note: value}))

    async def follow_notes(self, kind: notes.NoteKind[T], take: Callable[[str, T], None]) -> None:
        """Give ``take`` each stored note of the kind, and later those that other workers set.

        One that another worker removes comes as ``None``.
        """
        await self._buffer.follow_notes(kind, take)

    def follow_commits(self, committed: Callable[[], None]) -> None:
        """Have ``committed`` called after each of this worker's commits."""
        self._buffer.committed = committed

    def share_host_state(self, name: str, provider: HostStateProvider) -> None:
        """Have what ``provider`` knows of a host go to the worker that next leases the host."""
        self._buffer.providers[name] = provider

    async def commit(self) -> None:
        """Make all that was written so far durable."""
        await self._buffer.commit()

    # The state of the run

    @property
    def paused(self) -> bool:
        """While it is set, no more pages start."""
        return self._tracker.dispatcher.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._tracker.dispatcher.paused = paused

    @property
    def in_flight(self) -> int:
        return self._tracker.dispatcher.in_flight

    @property
    def leased(self) -> int:
        """How many leased pages wait in memory for their host."""
        return self._tracker.hosts.buffered

    def waits(self) -> list[HostWait]:
        """The hosts that have work and may not be asked now, longest wait first."""
        usual = 1 / self._job.options.politeness.rate_per_domain
        waits = filter(None, (host.wait(usual) for host in self._tracker.hosts))
        return sorted(waits, key=lambda wait: -wait.seconds)

    def wake(self) -> None:
        """Have the engine ask for requests."""
        self._tracker.wake()

    # Opening and closing, which the scheduler does

    async def open(self) -> None:
        await self._store.open()
        if not await self._buffer.wait_to_open():
            return
        settings = self._crawler.settings
        retry, refresh = settings.getbool("TIERCRAWL_RETRY_FAILED"), settings["TIERCRAWL_REVISIT"]
        await begin_run(self._store, self._job, retry_failed=retry, refresh=refresh)
        if not (self._job.is_temporary or self.is_shared):
            register(self._job.folder)
        await self._tracker.dispatcher.open(self._store)
        await self._job.announce(signals.job_opened)
        if self._job.error:
            raise self._job.error
        await self._buffer.open()
        self._is_open = True
        self._ticker = asyncio.create_task(self._tick())

    async def close(self) -> None:
        self._closing.set()
        await self._job.announce(signals.job_winding_up)
        self._tracker.dispatcher.close()
        await self._buffer.close()
        try:
            if self._ticker:
                await self._ticker
            if self._is_open:
                await self._finish_run()
        except TiercrawlError as error:
            self._job.fail(error)
        finally:
            await self._store.close()

    async def _finish_run(self) -> None:
        if self._buffer.is_intact:
            self._tracker.requeue_all()
            await self.commit()
            if "anchors" in self._job.options.check and self._job.stop_reason != "shutdown":
                await self._store.replace_anchor_failures(await anchor_failures(self._store))
        await self._buffer.leave()
        await self._job.announce(signals.job_closing)
        self.totals = await self.store.totals()
        self.first_failures = await self._first_failures(self.totals)
        if self._job.stop_reason is None:
            ending: notes.NoteUpdates = {notes.FETCHED_NOTHING: not self.totals.fetched}
            # The workers of a shared job have agreed on its end, and it may have begun again since.
            if not self.is_shared:
                ending[notes.FINISHED_AT] = await self.store.note(notes.FINISHED_AT) or time.time()
            await self._store.commit(values.CommitBatch(notes=ending))

    async def _first_failures(self, totals: JobTotals) -> list[PageOutcome]:
        examples: dict[Reason | None, PageOutcome] = {}
        # When nothing was fetched, the cause may be a skip, as by robots.txt.
        for state in [PageState.FAILED] + ([] if totals.fetched else [PageState.SKIPPED]):
            left = {reason for of, reason in totals.reasons if of is state}
            async for outcome in self.store.outcomes(state):
                examples.setdefault(outcome.reason, outcome)
                if left <= examples.keys():
                    break
        return list(examples.values())

    async def _tick(self) -> None:
        while True:
            try:
                await asyncio.wait_for(self._closing.wait(), 1)
                return
            except TimeoutError:
                await self._job.announce(signals.job_ticked)
