"""The hosts that this worker holds. Nobody else sends to them, so their limits hold in memory."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from crawler_project.frontier.hosts.queues import HostQueue, HostQueues
from crawler_project.frontier.visit import PageVisit
from crawler_project.store.cluster import HostGrant, HostState, HostStateProvider
from crawler_project.store.values import PageResult


class HostLeases:
    """The worker's leased hosts. One that ``is_remote`` is released once its requests end.

    Unless the worker ``takes_turns``, its pages must have ended too.
    """

    def __init__(
        self,
        hosts: HostQueues,
        providers: Mapping[str, HostStateProvider],
        requeue: Callable[[PageVisit], None],
        *,
        takes_turns: bool,
    ) -> None:
        self.held: dict[str, HostQueue] = {}
        self.passed: set[str] = set()
        """Those of them that are to be given up for another worker's turn."""
        self._takes_turns = takes_turns
        self._unfinished: dict[str, HostQueue] = {}
        self._hosts = hosts
        self._providers = providers
        self._requeue = requeue
        self._saved: dict[str, HostState] = {}

    def take(self, name: str, grant: HostGrant) -> None:
        """Start to use a granted host, with the state that the previous worker left."""
        host, now = self._hosts[name], time.monotonic()
        self.held[name], self._saved[name], host.is_remote = host, {}, False
        self._unfinished.pop(name, None)
        for topic, provider in self._providers.items():
            if topic in grant.states:
                (then, value), age = grant.states[topic]
                provider.adopt(name, value, now - age - then)
        if grant.free_for is not None:
            # The previous worker may have sent a request just before it released the host.
            host.throttle.sent_at = max(host.throttle.sent_at, now - grant.free_for)

    def give_up(self, hosts: Iterable[HostQueue]) -> None:
        """Start no more requests to the hosts, and return their waiting visits to the store."""
        for host in hosts:
            host.is_remote = True
            while host.visits:
                self._requeue(self._hosts.pop(host))
            self._hosts.set_backlog(host, None)

    def forget(self, names: Collection[str]) -> None:
        for name in names:
            host = self._unfinished[name] = self.held.pop(name)
            self.passed.discard(name)
            host.elsewhere = 0
            del self._saved[name]

    def unfinished(self, results: Iterable[PageResult]) -> dict[str, int]:
        """By released host, its pages that are in flight here or among these ``results``."""
        ended = Counter(result.lease.host for result in results)
        pages = {name: host.in_flight + ended[name] for name, host in self._unfinished.items()}
        for name in (name for name, count in pages.items() if not count):
            self._unfinished.pop(name).origins.clear()
        return {name: count for name, count in pages.items() if count}

    def drained(self) -> list[str]:
        """The hosts that were given up and have no request under way, and so can be released."""
        return [
            name
            for name, host in self.held.items()
            if host.is_remote and not (host.is_being_asked if self._takes_turns else host.is_in_use)
        ]

    def idle(self) -> list[HostQueue]:
        return [one for one in self._kept() if not (one.visits or one.backlog or one.is_in_use)]

    def least_used(self, count: int) -> list[HostQueue]:
        """The further hosts to give up, so that ``count`` are being given up in all."""
        kept = self._kept()
        more = count - (len(self.held) - len(kept))
        return sorted(kept, key=lambda host: host.in_flight)[:more] if more > 0 else []

    def count_ready(self) -> int:
        """How many hosts could take a request now, and have one."""
        now, unix_now = time.monotonic(), time.time()
        return sum(
            bool(host.visits or (host.backlog and host.backlog.due <= unix_now))
            for host in self._kept()
            if host.throttle.next_at <= now
            and not host.blockers
            and host.downloading < host.concurrency
        )

    def changed_states(self, names: Collection[str]) -> dict[str, HostState]:
        """The topics that changed since the last call, with the time by this worker's clock."""
        changes: defaultdict[str, HostState] = defaultdict(dict)
        now = time.monotonic()
        for topic, provider in self._providers.items() if names else ():
            for name, value in provider.describe(names).items():
                if self._saved[name].get(topic) != value:
                    self._saved[name][topic], changes[name][topic] = value, (now, value)
        return changes

    def _kept(self) -> list[HostQueue]:
        return [host for host in self.held.values() if not host.is_remote]
