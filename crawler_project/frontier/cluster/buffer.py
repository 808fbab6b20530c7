"""The store buffer of a worker that shares its job."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping
from weakref import WeakKeyDictionary

from crawler_project.errors import PageError, UnsentError
from crawler_project.frontier.buffer import StoreBuffer
from crawler_project.frontier.cluster import host_state, turns
from crawler_project.frontier.cluster.leases import HostLeases
from crawler_project.frontier.hosts.queues import MAX_PROCESSING_PER_HOST, HostQueue, HostQueues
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
_SILENT_POLLS = 50
_MIN_READY_HOSTS = 32
# The rest of a lease is for clocks that run apart, and for a request that is just being written.
_SAFE_SHARE = 0.8
_SAVES_PER_LEASE = 6
_SHORTEST_TURN = 2
_BUSY_CPU_SHARE = 0.5


class SharedStoreBuffer(StoreBuffer):
    """Also sends heartbeats between commits, which lease and release hosts and bring notes."""

    def __init__(
        self,
        job: JobRun,
        store: JobStore,
        hosts: HostQueues,
        *,
        leased: Callable[[PageLease], None],
        requeue: Callable[[PageVisit], None],
        changed: Callable[[], None],
    ) -> None:
        super().__init__(job, store, hosts, leased=leased, changed=changed)
        assert store.coordinator
        hosts.is_shared = True
        self.providers["backoff"] = host_state.ThrottleStateProvider(hosts)
        self.providers["health"] = host_state.ReachabilityStateProvider(hosts)
        self.providers["robots"] = host_state.RobotsStateProvider(hosts)
        self._coordinator = store.coordinator
        self._takes_turns = turns.may_take_turns(job.options.session, is_addon=job.is_addon)
        self._leases = HostLeases(hosts, self.providers, requeue, takes_turns=self._takes_turns)
        self._gates: WeakKeyDictionary[HostQueue, turns.ReplyGate] = WeakKeyDictionary()
        self._limit = turns.BacklogLimit()
        self._cpu = turns.CpuMeter()
        self._has_spare_peer = False
        self._turn_ends: dict[str, float] = {}
        """By host, until when this worker's turn goes on although another has recalled the host."""
        self._lease_time = job.options.limits.lease
        self._needed: Counter[str] = Counter()
        self._is_idle = False
        self._exhausted_version: int | None = None
        self._first_counts: Counter[str] | None = None
        self._hosts_left = False
        self._heartbeat_at = 0.0
        self._save_at = 0.0

    async def wait_to_open(self) -> bool:
        polls = 0
        while not self._job.stop_reason:
            if await self._coordinator.lock_opening():
                return True
            if (polls := polls + 1) == _SILENT_POLLS:
                logger.warning("Waiting for another worker, which is seeding or closing the job.")
            await asyncio.sleep(_POLL if polls < _SILENT_POLLS else min(1, self._lease_time / 4))
        return False

    async def leave(self) -> None:
        names = list(self._leases.held)
        if self.is_intact and names:
            states = self._leases.changed_states(names)
            await self._coordinator.heartbeat(Heartbeat(states=states, released=names))
        await self._coordinator.leave()

    def look_for_more(self) -> None:
        """Only the next heartbeat can tell whether the whole job has run out of work."""
        self._is_idle = True

    async def acquire_host(self, name: str) -> HostQueue:
        deadline = time.monotonic() + 2 * self._lease_time
        self._needed[name] += 1
        try:
            while name not in self._leases.held:
                if time.monotonic() > deadline:
                    detail = f"another worker is busy with {name}"
                    raise PageError(Reason.TIMEOUT, detail, transient=True)
                await asyncio.sleep(_POLL)
        finally:
            self._needed -= Counter([name])
        return self._leases.held[name]

    def check_lease(self, host: HostQueue) -> None:
        # A host that is not in use has a request from outside the queue, as a pipeline makes.
        is_held = host.name in self._leases.held and time.monotonic() < self._hosts.leased_until
        if host.is_in_use and not is_held:
            raise UnsentError(Reason.CONNECTION, "the host's lease has run out", transient=True)

    def finish(self, visit: PageVisit) -> None:
        super().finish(visit)
        if self._takes_turns and visit.result.state is PageState.DONE:
            self._limit.record_finish(now := time.monotonic())
            self._hosts.max_processing = self._limit.pages(now)

    async def wait_to_process(self, host: HostQueue) -> None:
        """Also passes the host on, if this reply fills the worker's turn."""
        self._limit.record_reply(now := time.monotonic())
        if not (self._has_spare_peer or self._hosts.elsewhere or host in self._gates):
            return
        gate = self._gates.get(host) or self._gates.setdefault(host, turns.ReplyGate())
        is_full = self._hosts.is_full_of(host)
        if self._may_pass_on(host):
            gate.hold.record_reply(now, host.throttle.interval, host.concurrency)
            is_slow = is_full and (gate.hold.has_slow_pages or self._limit.has_slow_pages(now))
            is_ahead = self._limit.is_ahead(now, host.processing)
            if is_slow or is_ahead or gate.hold.fills_turn(host.concurrency):
                self._leases.passed.add(host.name)
        has_more = (host.visits or host.backlog) and not is_full
        if not (has_more or host.downloading or host.name in self._leases.passed):
            gate.hold.end()
        if host.name in self._leases.passed and not host.is_being_asked:
            self._heartbeat_at = 0
            self._due.set()
        async with self._job.waiting(), self._job.deadline():
            await gate.wait()

    def _may_pass_on(self, host: HostQueue) -> bool:
        return self._has_spare_peer and not host.is_remote and host.name not in self._needed

    def _add_backlogs(self, backlogs: Mapping[str, HostBacklog]) -> None:
        held = self._leases.held
        own = [name for name in backlogs if name in held and not held[name].is_remote]
        super()._add_backlogs({name: backlogs[name] for name in own})

    async def _load_backlogs(self) -> None:
        """Backlogs come with the replies to heartbeats."""

    async def _sync(self) -> None:
        await super()._sync()
        if time.monotonic() < self._heartbeat_at and not self._runs_low():
            return
        was_idle, self._is_idle = self._is_idle, False
        if was_idle:
            await self._coordinator.unlock_opening()
        reply = await self._heartbeat()
        self.is_exhausted = reply.is_finished
        if was_idle and reply.idle_version is not None and not reply.is_finished:
            if not await self._find_more():
                self._exhausted_version = reply.idle_version
            self._heartbeat_at = 0

    async def _heartbeat(self) -> HeartbeatReply:
        leases = self._leases
        leases.give_up(leases.held[name] for name in leases.passed)
        released = set(leases.drained()) - self._needed.keys()
        # A host's pages and cookies must reach the store before another worker leases it.
        if self.batch:
            await self.commit()
        # And an audit must not count there before its verdict does.
        while self.batch.verdicts:
            await self.commit()
        async with self._committing:
            started = time.monotonic()
            released.intersection_update(leases.drained())
            passed = leases.passed & released
            described = list(released)
            if started >= self._save_at:
                described = list(leases.held)
                self._save_at = started + self._lease_time / _SAVES_PER_LEASE
            states = leases.changed_states(described)
            leases.forget(released)
            unfinished = leases.unfinished(self.batch.results)
            beat = Heartbeat(
                wanted_hosts=self._wanted_hosts(),
                is_spare=self._is_spare(is_between_turns=bool(unfinished)),
                states=states,
                released=released,
                passed=passed,
                unfinished=unfinished,
                needed=[name for name in self._needed if name not in leases.held],
                max_pages=self.max_pages,
                exhausted_version=self._exhausted_version,
            )
            reply = await self._coordinator.heartbeat(beat)
            self._hosts.leased_until = started + _SAFE_SHARE * self._lease_time
            self._apply_news(reply)
            self._apply_leases(reply)
            await self._apply_turns(reply, [*released, *reply.granted])
        self._hosts_left = reply.hosts_left
        is_pressing = (
            self._needed or leases.passed or leases.drained() or unfinished or reply.unfinished
        )
        interval = _POLL if is_pressing else min(HEARTBEAT_INTERVAL, self._lease_time / 8)
        self._heartbeat_at = time.monotonic() + interval
        return reply

    def _runs_low(self) -> bool:
        """On a list of small hosts, what one heartbeat brings is used up long before the next."""
        return self._hosts_left and self._wanted_hosts() > _MIN_READY_HOSTS // 2

    @property
    def _takes_no_pages(self) -> bool:
        is_full = self.max_pages and self.done >= self.max_pages and not self.has_open_parts
        return bool(is_full or self._job.stop_reason or self.is_paused())

    def _wanted_hosts(self) -> int:
        if self._takes_no_pages:
            return 0
        wanted = max(_MIN_READY_HOSTS, self._job.options.politeness.global_concurrent)
        return max(0, wanted - self._leases.count_ready())

    def _is_spare(self, *, is_between_turns: bool) -> bool:
        has_own_hosts = bool(self._leases.held) and not is_between_turns
        is_busy = self._cpu.read() > _BUSY_CPU_SHARE and has_own_hosts
        processing = self._hosts.processing
        # The worker that has the host may be further ahead, and passes it only to a spare one.
        may_be_behind = is_between_turns and processing < MAX_PROCESSING_PER_HOST // 2
        has_room = may_be_behind or self._limit.has_room(time.monotonic(), processing)
        return has_room and not is_busy and self._takes_turns and not self._takes_no_pages

    async def _apply_turns(self, reply: HeartbeatReply, changed_hands: list[str]) -> None:
        if not self._takes_turns:
            return
        is_awaited = any(name in self._turn_ends for name in reply.recalled)
        self._has_spare_peer = reply.has_spare_peer or is_awaited
        for gate in filter(None, (self._gates.get(self._hosts[name]) for name in changed_hands)):
            gate.hold.reset()
        self._hosts.elsewhere = reply.unfinished.total()
        self._limit_backlogs(reply.largest_unfinished)
        if self.quota:
            held = self._leases.held.values()
            changed = [host for host in held if host.elsewhere != reply.unfinished[host.name]]
            # First, since the pages that are no longer unfinished have taken up room.
            await self.quota.recount([host.name for host in changed])
            for host in changed:
                host.elsewhere = reply.unfinished[host.name]
                self._hosts.reschedule(host)

    def _limit_backlogs(self, of_peers: int) -> None:
        """A host that has filled the worker goes to a spare one, or else may give it some more."""
        now, held = time.monotonic(), self._leases.held.values()
        full = list(filter(self._hosts.is_full_of, held))
        if self._limit.has_slow_pages(now):
            self._leases.passed.update(host.name for host in full if self._may_pass_on(host))
        processing = self._hosts.processing
        # Between turns too, or the worker that has the host would draw ever further ahead.
        is_reached = bool(full) or not (held or self._limit.has_room(now, processing))
        self._limit.adjust(now, processing=processing, is_reached=is_reached, of_peers=of_peers)
        self._hosts.max_processing = self._limit.pages(now)
        for host in held:
            if host.processing > host.concurrency and host.name not in self._leases.passed:
                self._hosts.reschedule(host)

    def _time_turns(self, reply: HeartbeatReply) -> None:
        """Otherwise the first frame that the last worker meets would end the next one's turn."""
        now, length = time.monotonic(), min(_SHORTEST_TURN, self._lease_time / 8)
        self._turn_ends = {name: end for name, end in self._turn_ends.items() if end > now}
        self._turn_ends |= {name: now + length for name in reply.granted if reply.unfinished[name]}

    def _apply_news(self, reply: HeartbeatReply) -> None:
        counts, self.has_open_parts = Counter(reply.counts), reply.has_open_parts
        self.done = counts["done"] + sum(one.state is PageState.DONE for one in self.batch.results)
        if self._first_counts is None:
            self._first_counts = counts
        news = {(COUNTS, ""): counts - self._first_counts, **reply.news}
        for (kind, key), value in news.items():
            # A note that this worker is about to commit is the later one.
            if kind in self._listeners and (kind, key) not in self.batch.notes:
                self._listeners[kind](key, value)

    def _apply_leases(self, reply: HeartbeatReply) -> None:
        leases = self._leases
        if reply.was_lost:
            logger.warning(
                "This worker was silent for over %g s (limits.lease), so the others have taken "
                "over its pages. It joins the job again.",
                self._lease_time,
            )
            leases.give_up(leases.held.values())
            leases.forget(list(leases.held))
        for name, grant in reply.granted.items():
            leases.take(name, grant)
        self._add_backlogs(reply.backlogs)
        unfinished = {result.lease.host for result in self.batch.results}
        spared = {*self._needed, *unfinished}
        leases.give_up([host for host in leases.idle() if host.name not in spared])
        self._time_turns(reply)
        recalled = set(reply.recalled) - self._needed.keys() - self._turn_ends.keys()
        leases.give_up(filter(None, map(leases.held.get, recalled)))
        # Pages that stayed leased here beyond max_pages would keep the job from finishing.
        surplus = len(leases.held) if self._takes_no_pages else reply.surplus
        leases.give_up(leases.least_used(surplus))
