"""A job's queue, from a found link to its committed outcome."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.errors import PageError, TiercrawlError, UnreachableError, UnsentError
from crawler_project.frontier.dispatch import Dispatcher
from crawler_project.frontier.hosts import Hosts
from crawler_project.frontier.intake import ForeignIntake, Intake
from crawler_project.frontier.ledger import Ledger
from crawler_project.frontier.onward import onward_of, resumed
from crawler_project.frontier.opening import begin_run
from crawler_project.frontier.pace import backoff
from crawler_project.frontier.requests import NOT_DATA
from crawler_project.frontier.store import (
    JOB,
    Batch,
    Entry,
    InputRow,
    Lease,
    Onward,
    Outcome,
    Result,
    State,
    Store,
    Tally,
)
from crawler_project.frontier.stores import store_at
from crawler_project.frontier.visit import Visit
from crawler_project.job.folders import register
from crawler_project.job.job import Job
from crawler_project.job.options import Politeness
from crawler_project.meta import ALTERNATIVES, CHECK, SEED
from crawler_project.reasons import Reason
from crawler_project.web.urls import host_of

MAX_FREE_RETRIES = 20
"""Of requests that never reached the site. After these they spend attempts like any other."""

_ATTRIBUTE = "tiercrawl_frontier"


class Frontier:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = job = Job.of(crawler)
        self.wake: Callable[[], None] = lambda: None
        """Has the engine ask for requests."""
        self.store: Store = store_at(job.place, job.options.limits)
        self.hosts = Hosts(self._limits_of)
        self.intake = (ForeignIntake if job.is_foreign else Intake)(crawler)
        kind: Callable[..., Ledger] = Ledger
        if roster := self.store.roster:
            from crawler_project.frontier.crew.ledger import SharedLedger

            kind = partial(SharedLedger, give_back=self._give_back)
            crawler.signals.connect(roster.stop_waiting, signals.stop_requested)
        self.ledger = kind(job, self.store, self.hosts, leased=self._leased, changed=self._wake)
        self.dispatcher = Dispatcher(crawler, self.hosts, self.ledger, self._wake)
        self.ledger.is_paused = lambda: self.dispatcher.paused
        self.visits: dict[Request, Visit] = {}
        """Those in the downloader, by their request."""
        self.tally: Tally | None = None
        """The job's totals, once the run has closed."""
        self.first_failures: list[Outcome] = []
        """One for each reason, once the run has closed."""
        self._is_open = False
        self._closing = asyncio.Event()
        self._ticker: asyncio.Task[None] | None = None

    @staticmethod
    def of(crawler: Crawler) -> "Frontier":
        """Middlewares are built before the scheduler, so whoever asks first makes it."""
        if not hasattr(crawler, _ATTRIBUTE):
            setattr(crawler, _ATTRIBUTE, Frontier(crawler))
        frontier: Frontier = getattr(crawler, _ATTRIBUTE)
        return frontier

    async def open(self) -> None:
        await self.store.open()
        if not await self.ledger.wait_for_turn():
            return
        retry = self._crawler.settings.getbool("TIERCRAWL_RETRY_FAILED")
        await begin_run(
            self.store,
            self._job,
            retry_failed=retry,
            refresh=self._crawler.settings["TIERCRAWL_REVISIT"],
        )
        if not (self._job.passing or self.store.roster):
            register(self._job.folder)
        await self.dispatcher.open(self.store)
        await self._job.announce(signals.job_opened)
        if self._job.error:
            raise self._job.error
        await self.ledger.open()
        self._is_open = True
        self._ticker = asyncio.create_task(self._tick())

    async def close(self) -> None:
        self._closing.set()
        await self._job.announce(signals.job_winding_up)
        self.dispatcher.close()
        await self.ledger.close()
        try:
            if self._ticker:
                await self._ticker
            if self._is_open:
                await self._wind_up()
        except TiercrawlError as error:
            self._job.fail(error)
        finally:
            await self.store.close()

    async def _wind_up(self) -> None:
        if self.ledger.is_sound:
            for host in list(self.hosts):
                while host.visits:
                    self._give_back(self.hosts.pop(host))
            await self.ledger.commit()
        await self.ledger.leave()
        await self._job.announce(signals.job_closing)
        self.tally = await self.store.tally()
        self.first_failures = await self._first_failures(self.tally)
        if self._job.stop_reason is None:
            ending = {(JOB, "fruitless"): not self.tally.fetched}
            # The workers of a shared job have agreed on its end, and it may have begun again since.
            if not self.store.roster:
                notes = await self.store.notes(JOB)
                ending[JOB, "finished_at"] = notes.get("finished_at", time.time())
            await self.store.commit(Batch(notes=ending))

    async def _first_failures(self, tally: Tally) -> list[Outcome]:
        examples: dict[Reason | None, Outcome] = {}
        # When nothing was fetched, the cause may be a skip, as by robots.txt.
        for state in (State.FAILED,) if tally.fetched else (State.FAILED, State.SKIPPED):
            left = {reason for of, reason in tally.reasons if of is state}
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

    def _limits_of(self, host: str) -> tuple[float, int]:
        allowed = [self._job.options.politeness]
        if self._job.is_guest_at(host):
            allowed.append(Politeness())
        rate = min(one.rate_per_domain for one in allowed)
        return 1 / rate, min(one.concurrent_per_domain for one in allowed)

    def _wake(self) -> None:
        self.wake()

    async def plant(self, entries: Sequence[Entry], rows: Sequence[InputRow] = ()) -> None:
        """Queue seeds. They are durable, with any notes made meanwhile, when this returns."""
        self.ledger.batch.entries += entries
        self.ledger.batch.rows += rows
        await self.ledger.commit()
        await asyncio.sleep(0)

    def has_work(self) -> bool:
        if self.dispatcher.in_flight:
            return True
        if not self.ledger.settled:
            self.ledger.hurry()
            return True
        if (self.hosts.buffered or self.hosts.backlogged) and not self.dispatcher.is_full:
            return True
        if not self.ledger.swept:
            self.ledger.sweep()
        return not self.ledger.swept

    def _leased(self, lease: Lease) -> None:
        try:
            if lease.onward:
                visit = resumed(lease, lease.onward, self.intake.spider)
            else:
                visit = Visit(lease, self.intake.request_of(lease), lease.host, Result(lease))
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            detail = f"the request cannot be rebuilt: {error}"
            self.ledger.batch.results.append(Result(lease, State.FAILED, Reason.ERROR, detail))
            return
        limit = self._job.options.crawl.depth
        is_check = visit.request.meta.get(CHECK)
        if self._job.follows_links and limit is not None and lease.depth > limit and not is_check:
            # It was queued by a run with a higher limit.
            skip = Result(lease, State.SKIPPED, Reason.DEPTH, attempted=False)
            self.ledger.batch.results.append(skip)
            return
        self.trust(visit.request.meta.get(SEED))
        self.hosts.push(visit)

    def trust(self, seed: str | None) -> None:
        """Let the job reach the network that a URL of the user's own is in."""
        if seed:
            self._job.guard.trust(urlsplit(seed).hostname or "")

    def proceed(self, visit: Visit, request: Request) -> None:
        """Go on with another request, such as a redirect's. It waits its turn like any other."""
        self.dispatcher.landed(visit)
        visit.spent += time.monotonic() - visit.sent_at
        visit.request, visit.host = request, host_of(request.url)
        if self.hosts[visit.host].away:
            self._hand_over(visit)
        else:
            self.hosts.push(visit, first=True)

    def _hand_over(self, visit: Visit) -> None:
        try:
            visit.put_back(onward=self._onward_of(visit))
        except NOT_DATA as error:
            detail = f"the request cannot go on to {visit.host} in another worker, since {error}"
            visit.end_with(PageError(Reason.ERROR, detail))
        visit.is_over = True
        self.ledger.finish(visit)
        self.ledger.hurry()
        self.hosts.review(self.hosts[visit.host])

    def _give_back(self, visit: Visit) -> None:
        """Return a waiting visit to the store. If it was redirected, it stays with its new host."""
        onward = None
        if self.hosts.is_shared and visit.host != visit.lease.host:
            with suppress(*NOT_DATA):
                onward = self._onward_of(visit)
        visit.put_back(onward=onward)
        self.ledger.finish(visit)

    def _onward_of(self, visit: Visit) -> Onward:
        return onward_of(visit, self.intake.request_of(visit.lease), self.intake.spider)

    def recover(self, visit: Visit, error: PageError, *, sent: bool) -> bool:
        """Arrange another try if the page deserves one. Otherwise the caller ends the visit."""
        request, attempts = visit.request, visit.lease.attempts + 1
        if isinstance(error, UnreachableError) and sent:
            # The page waits for the verdict on its host, and comes back unsent if that is bad.
            self.dispatcher.unreachable(visit, error)
            self.proceed(visit, request)
        elif isinstance(error, UnreachableError) and request.meta.get(ALTERNATIVES):
            url, *others = request.meta[ALTERNATIVES]
            request = request.replace(
                url=url, meta=request.meta | {ALTERNATIVES: others, SEED: url}
            )
            self.trust(request.meta.get(SEED))
            self.proceed(visit, request)
        elif isinstance(error, UnsentError) and visit.free_retries < MAX_FREE_RETRIES:
            visit.free_retries += 1
            self.proceed(visit, request)
        elif error.reason is Reason.SIGNED_OUT:
            self._job.fail(TiercrawlError(error.detail))
            visit.put_back()
            self.finish(visit)
        elif error.passing and attempts < self._attempts_for(request):
            visit.put_back(attempted=True, wait=backoff(attempts))
            self.finish(visit, error)
        else:
            return False
        return True

    def _attempts_for(self, request: Request) -> int:
        retries: int = request.meta.get("max_retry_times", self._job.options.http.attempts - 1)
        return 1 if request.meta.get("dont_retry") else retries + 1

    def finish(self, visit: Visit, error: PageError | None = None) -> None:
        visit.result.duration_ms = visit.duration_ms
        visit.is_over = True
        if visit.result.state is not State.QUEUED:
            self.intake.release(visit.lease.id)
        self.ledger.finish(visit)
        self.dispatcher.landed(visit, error)
        self._crawler.signals.send_catch_log(signals.page_finished, visit=visit)
