"""The ledger of a worker that shares its job. Between commits it meets the others in the store."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping

from crawler_project.errors import PageError, UnsentError
from crawler_project.frontier.buffer import StoreBuffer
from crawler_project.frontier.cluster.host_state import (
    ReachabilityStateProvider,
    RobotsStateProvider,
    ThrottleStateProvider,
)
from crawler_project.frontier.cluster.leases import HostLeases
from crawler_project.frontier.hosts.queues import HostQueue, HostQueues
from crawler_project.frontier.visit import PageVisit
from crawler_project.job.run import JobRun
from crawler_project.reasons import Reason
from crawler_project.store.cluster import Heartbeat, HeartbeatReply
from crawler_project.store.interface import JobStore
from crawler_project.store.notes import COUNTS
from crawler_project.store.values import HostBacklog, PageLease, PageState

logger = logging.getLogger(__name__)

HEARTBEAT_INTERVAL = 0.25
_POLL = 0.1
_PATIENT_POLLS = 50
_FEWEST_LINED_UP = 32
# The rest of a term is for clocks that run apart, and for a request that is just being written.
_SAFE_SHARE = 0.8
_SAVES_PER_TERM = 6


class SharedStoreBuffer(StoreBuffer):
    def __init__(
        self,
        job: JobRun,
        store: JobStore,
        hosts: HostQueues,
        *,
        leased: Callable[[PageLease], None],
        give_back: Callable[[PageVisit], None],
        changed: Callable[[], None],
    ) -> None:
        super().__init__(job, store, hosts, leased=leased, changed=changed)
        assert store.coordinator
        hosts.is_shared = True
        self.providers |= {
            "backoff": ThrottleStateProvider(hosts),
            "health": ReachabilityStateProvider(hosts),
        }
        self.providers["robots"] = RobotsStateProvider(hosts)
        self._coordinator = store.coordinator
        self._leases = HostLeases(hosts, self.providers, give_back)
        self._term = job.options.limits.lease
        self._needed: Counter[str] = Counter()
        self._is_dry = False
        self._swept_version: int | None = None
        self._first_counts: Counter[str] | None = None
        self._hosts_left = False
        self._heartbeat_at = 0.0
        self._save_at = 0.0

    async def wait_for_turn(self) -> bool:
        polls = 0
        while not self._job.stop_reason:
            if await self._coordinator.take_turn():
                return True
            if (polls := polls + 1) == _PATIENT_POLLS:
                logger.warning("Waiting for another worker, which is seeding or closing the job.")
            await asyncio.sleep(_POLL if polls < _PATIENT_POLLS else min(1, self._term / 4))
        return False

    async def leave(self) -> None:
        names = list(self._leases.held)
        if self.is_sound and names:
            await self._coordinator.heartbeat(
                Heartbeat(learnt=self._leases.learnt(names), released=names)
            )
        await self._coordinator.leave()

    def sweep(self) -> None:
        """Only the next meeting can tell whether the whole job has run dry."""
        self._is_dry = True

    async def borrow(self, name: str) -> HostQueue:
        deadline = time.monotonic() + 2 * self._term
        self._needed[name] += 1
        try:
            while name not in self._leases.held:
                if time.monotonic() > deadline:
                    raise PageError(Reason.TIMEOUT, f"another worker is busy with {name}")
                await asyncio.sleep(_POLL)
        finally:
            self._needed -= Counter([name])
        return self._leases.held[name]

    def check_hold(self, host: HostQueue) -> None:
        # A host that is not in use has a request from outside the queue, as a pipeline makes.
        is_held = host.name in self._leases.held and time.monotonic() < self._hosts.held_until
        if host.is_in_use and not is_held:
            raise UnsentError(Reason.CONNECTION, "the host's lease has run out", transient=True)

    def _gain(self, backlogs: Mapping[str, HostBacklog]) -> None:
        held = self._leases.held
        super()._gain(
            {name: one for name, one in backlogs.items() if name in held and not held[name].away}
        )

    async def _gain_all(self) -> None:
        """Hosts come with meetings."""

    async def _exchange(self) -> None:
        await super()._exchange()
        if time.monotonic() < self._heartbeat_at and not self._runs_low():
            return
        was_dry, self._is_dry = self._is_dry, False
        if was_dry:
            await self._coordinator.end_turn()
        reply = await self._heartbeat()
        self.swept = reply.is_finished
        if was_dry and reply.quiet is not None and not reply.is_finished:
            if not await self._find_more():
                self._swept_version = reply.quiet
            self._heartbeat_at = 0

    async def _heartbeat(self) -> HeartbeatReply:
        leases, released = self._leases, self._leases.drained()
        # A host's pages and cookies must reach the store before its next holder does.
        if self.batch:
            await self.commit()
        async with self._committing:
            started = time.monotonic()
            released = [name for name in released if not leases.held[name].is_in_use]
            described = released
            if started >= self._save_at:
                described = list(leases.held)
                self._save_at = started + self._term / _SAVES_PER_TERM
            learnt = leases.learnt(described)
            leases.forget(released)
            beat = Heartbeat(
                wanted_hosts=self._appetite(),
                learnt=learnt,
                released=released,
                needed=[name for name in self._needed if name not in leases.held],
                max_pages=self.max_pages,
                swept=self._swept_version,
            )
            reply = await self._coordinator.heartbeat(beat)
            self._hosts.held_until = started + _SAFE_SHARE * self._term
            self._hear(reply)
            self._rearrange(reply)
        self._hosts_left = reply.hosts_left
        is_pressing = self._needed or leases.drained()
        interval = _POLL if is_pressing else min(HEARTBEAT_INTERVAL, self._term / 8)
        self._heartbeat_at = time.monotonic() + interval
        return reply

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
        return max(0, wanted - self._leases.lined_up())

    def _hear(self, reply: HeartbeatReply) -> None:
        counts = Counter(reply.counts)
        self.done = counts["done"] + sum(one.state is PageState.DONE for one in self.batch.results)
        if self._first_counts is None:
            self._first_counts = counts
        news = {(COUNTS, ""): counts - self._first_counts, **reply.news}
        for (kind, key), value in news.items():
            # A note that this worker is about to commit is the later one.
            if kind in self._listeners and (kind, key) not in self.batch.notes:
                self._listeners[kind](key, value)

    def _rearrange(self, reply: HeartbeatReply) -> None:
        leases = self._leases
        if reply.was_expelled:
            logger.warning(
                "This worker was silent for over %g s (limits.lease), so the others have taken "
                "over its pages. It joins the job again.",
                self._term,
            )
            leases.give_up(leases.held.values())
            leases.forget(list(leases.held))
        for name, grant in reply.granted.items():
            leases.take(name, grant)
        self._gain(reply.backlogs)
        unfinished = {result.lease.host for result in self.batch.results}
        spared = {*self._needed, *unfinished}
        leases.give_up([host for host in leases.idle() if host.name not in spared])
        recalled = (leases.held.get(name) for name in reply.recalled if name not in self._needed)
        leases.give_up(filter(None, recalled))
        # Pages that stayed leased here beyond max_pages would keep the job from finishing.
        surplus = len(leases.held) if self._is_resting else reply.surplus
        leases.give_up(leases.least_used(surplus))
