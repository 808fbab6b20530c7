"""The ledger of a worker that shares its job. Between commits it meets the others in the store."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping

from crawler_project.errors import PageError, UnsentError
from crawler_project.frontier.crew.knowledge import Backoff, Health, RobotsFiles
from crawler_project.frontier.crew.tenancy import Tenancy
from crawler_project.frontier.hosts import Host, Hosts
from crawler_project.frontier.ledger import Ledger
from crawler_project.frontier.roster import COUNTS, Briefing, Report
from crawler_project.frontier.store import Backlog, Lease, State, Store
from crawler_project.frontier.visit import Visit
from crawler_project.job.job import Job
from crawler_project.reasons import Reason

logger = logging.getLogger(__name__)

MEETING_INTERVAL = 0.25
_POLL = 0.1
_PATIENT_POLLS = 50
_FEWEST_LINED_UP = 32
# The rest of a term is for clocks that run apart, and for a request that is just being written.
_SAFE_SHARE = 0.8
_SAVES_PER_TERM = 6


class SharedLedger(Ledger):
    def __init__(
        self,
        job: Job,
        store: Store,
        hosts: Hosts,
        *,
        leased: Callable[[Lease], None],
        give_back: Callable[[Visit], None],
        changed: Callable[[], None],
    ) -> None:
        super().__init__(job, store, hosts, leased=leased, changed=changed)
        assert store.roster
        hosts.is_shared = True
        self.topics |= {"backoff": Backoff(hosts), "health": Health(hosts)}
        self.topics["robots"] = RobotsFiles(hosts)
        self._roster = store.roster
        self._tenancy = Tenancy(hosts, self.topics, give_back)
        self._term = job.options.limits.lease
        self._needed: Counter[str] = Counter()
        self._is_dry = False
        self._swept_version: int | None = None
        self._first_counts: Counter[str] | None = None
        self._hosts_left = False
        self._meet_at = 0.0
        self._save_at = 0.0

    async def wait_for_turn(self) -> bool:
        polls = 0
        while not self._job.stop_reason:
            if await self._roster.take_turn():
                return True
            if (polls := polls + 1) == _PATIENT_POLLS:
                logger.warning("Waiting for another worker, which is seeding or closing the job.")
            await asyncio.sleep(_POLL if polls < _PATIENT_POLLS else min(1, self._term / 4))
        return False

    async def leave(self) -> None:
        names = list(self._tenancy.held)
        if self.is_sound and names:
            await self._roster.meet(Report(learnt=self._tenancy.learnt(names), released=names))
        await self._roster.leave()

    def sweep(self) -> None:
        """Only the next meeting can tell whether the whole job has run dry."""
        self._is_dry = True

    async def borrow(self, name: str) -> Host:
        deadline = time.monotonic() + 2 * self._term
        self._needed[name] += 1
        try:
            while name not in self._tenancy.held:
                if time.monotonic() > deadline:
                    raise PageError(Reason.TIMEOUT, f"another worker is busy with {name}")
                await asyncio.sleep(_POLL)
        finally:
            self._needed -= Counter([name])
        return self._tenancy.held[name]

    def check_hold(self, host: Host) -> None:
        # A host that is not in use has a request from outside the queue, as a pipeline makes.
        is_held = host.name in self._tenancy.held and time.monotonic() < self._hosts.held_until
        if host.is_in_use and not is_held:
            raise UnsentError(Reason.CONNECTION, "the host's lease has run out", passing=True)

    def _gain(self, backlogs: Mapping[str, Backlog]) -> None:
        held = self._tenancy.held
        super()._gain(
            {name: one for name, one in backlogs.items() if name in held and not held[name].away}
        )

    async def _gain_all(self) -> None:
        """Hosts come with meetings."""

    async def _exchange(self) -> None:
        await super()._exchange()
        if time.monotonic() < self._meet_at and not self._runs_low():
            return
        was_dry, self._is_dry = self._is_dry, False
        if was_dry:
            await self._roster.end_turn()
        briefing = await self._meet()
        self.swept = briefing.is_finished
        if was_dry and briefing.quiet is not None and not briefing.is_finished:
            if not await self._find_more():
                self._swept_version = briefing.quiet
            self._meet_at = 0

    async def _meet(self) -> Briefing:
        tenancy, released = self._tenancy, self._tenancy.drained()
        # A host's pages and cookies must reach the store before its next holder does.
        if self.batch:
            await self.commit()
        async with self._committing:
            started = time.monotonic()
            released = [name for name in released if not tenancy.held[name].is_in_use]
            described = released
            if started >= self._save_at:
                described = list(tenancy.held)
                self._save_at = started + self._term / _SAVES_PER_TERM
            learnt = tenancy.learnt(described)
            tenancy.forget(released)
            report = Report(
                appetite=self._appetite(),
                learnt=learnt,
                released=released,
                needed=[name for name in self._needed if name not in tenancy.held],
                max_pages=self.max_pages,
                swept=self._swept_version,
            )
            briefing = await self._roster.meet(report)
            self._hosts.held_until = started + _SAFE_SHARE * self._term
            self._hear(briefing)
            self._rearrange(briefing)
        self._hosts_left = briefing.hosts_left
        is_pressing = self._needed or tenancy.drained()
        interval = _POLL if is_pressing else min(MEETING_INTERVAL, self._term / 8)
        self._meet_at = time.monotonic() + interval
        return briefing

    def _runs_low(self) -> bool:
        """On a list of small hosts, what one meeting brings is used up long before the next."""
        return self._hosts_left and self._appetite() > _FEWEST_LINED_UP // 2

    @property
    def _is_resting(self) -> bool:
        is_full = self.max_pages and self.done >= self.max_pages
        return bool(is_full or self._job.stop_reason or self.is_paused())

    def _appetite(self) -> int:
        if self._is_resting:
            return 0
        wanted = max(_FEWEST_LINED_UP, self._job.options.politeness.global_concurrent)
        return max(0, wanted - self._tenancy.lined_up())

    def _hear(self, briefing: Briefing) -> None:
        counts = Counter(briefing.counts)
        self.done = counts["done"] + sum(one.state is State.DONE for one in self.batch.results)
        if self._first_counts is None:
            self._first_counts = counts
        news = {(COUNTS, ""): counts - self._first_counts, **briefing.news}
        for (kind, key), value in news.items():
            # A note that this worker is about to commit is the later one.
            if kind in self.listeners and (kind, key) not in self.batch.notes:
                self.listeners[kind](key, value)

    def _rearrange(self, briefing: Briefing) -> None:
        tenancy = self._tenancy
        if briefing.was_expelled:
            logger.warning(
                "This worker was silent for over %g s (limits.lease), so the others have taken "
                "over its pages. It joins the job again.",
                self._term,
            )
            tenancy.give_up(tenancy.held.values())
            tenancy.forget(list(tenancy.held))
        for name, grant in briefing.granted.items():
            tenancy.take(name, grant)
        self._gain(briefing.backlogs)
        unfinished = {result.lease.host for result in self.batch.results}
        spared = {*self._needed, *unfinished}
        tenancy.give_up([host for host in tenancy.idle() if host.name not in spared])
        recalled = (
            tenancy.held.get(name) for name in briefing.recalled if name not in self._needed
        )
        tenancy.give_up(filter(None, recalled))
        # Pages that stayed leased here beyond max_pages would keep the job from finishing.
        surplus = len(tenancy.held) if self._is_resting else briefing.surplus
        tenancy.give_up(tenancy.least_used(surplus))
