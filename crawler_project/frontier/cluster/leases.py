"""The hosts that this worker holds. Nobody else sends to them, so their limits hold in memory."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from crawler_project.frontier.hosts.queues import HostQueue, HostQueues
from crawler_project.frontier.visit import PageVisit
from crawler_project.store.cluster import HostGrant, HostState, HostStateProvider


class HostLeases:
    """A held host that is ``away`` is being given up, once its requests have landed."""

    def __init__(
        self,
        hosts: HostQueues,
        providers: Mapping[str, HostStateProvider],
        give_back: Callable[[PageVisit], None],
    ) -> None:
        self.held: dict[str, HostQueue] = {}
        self._hosts = hosts
        self._providers = providers
        self._give_back = give_back
        self._saved: dict[str, HostState] = {}

    def take(self, name: str, grant: HostGrant) -> None:
        host, now = self._hosts[name], time.monotonic()
        self.held[name], self._saved[name], host.away = host, {}, False
        for topic, reader in self._providers.items():
            if topic in grant.knowledge:
                (then, value), age = grant.knowledge[topic]
                reader.adopt(name, value, now - age - then)
        if grant.rested is not None:
            # The last holder may have sent a request just before it let go.
            host.throttle.sent_at = max(host.throttle.sent_at, now - grant.rested)

    def give_up(self, hosts: Iterable[HostQueue]) -> None:
        for host in hosts:
            host.away = True
            while host.visits:
                self._give_back(self._hosts.pop(host))
            self._hosts.set_backlog(host, None)

    def forget(self, names: Collection[str]) -> None:
        for name in names:
            self.held.pop(name).origins.clear()
            del self._saved[name]

    def drained(self) -> list[str]:
        return [name for name, host in self.held.items() if host.away and not host.is_in_use]

    def idle(self) -> list[HostQueue]:
        return [
            host for host in self._kept() if not (host.visits or host.backlog or host.is_in_use)
        ]

    def least_used(self, count: int) -> list[HostQueue]:
        """So many more that ``count`` are being given up."""
        kept = self._kept()
        more = count - (len(self.held) - len(kept))
        return sorted(kept, key=lambda host: host.in_flight)[:more] if more > 0 else []

    def lined_up(self) -> int:
        """How many hosts could take a request now, and have one."""
        now, today = time.monotonic(), time.time()
        return sum(
            bool(host.visits or (host.backlog and host.backlog.due <= today))
            for host in self._kept()
            if host.throttle.next_at <= now and not host.busy and host.on_wire < host.concurrency
        )

    def learnt(self, names: Collection[str]) -> dict[str, HostState]:
        """What has changed since it was last asked, with the time by this worker's clock."""
        changes: defaultdict[str, HostState] = defaultdict(dict)
        now = time.monotonic()
        for topic, writer in self._providers.items() if names else ():
            for name, value in writer.describe(names).items():
                if self._saved[name].get(topic) != value:
                    self._saved[name][topic], changes[name][topic] = value, (now, value)
        return changes

    def _kept(self) -> list[HostQueue]:
        return [host for host in self.held.values() if not host.away]
