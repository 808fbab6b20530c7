"""What the workers that share a job ask of its store, besides what one process would."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from crawler_project.store.values import HostBacklog

HostState = dict[str, Any]
"""What a worker has learnt of a host, as JSON values by topic."""


class HostStateProvider(Protocol):
    """One part of the knowledge that moves with a host's lease."""

    def describe(self, names: Collection[str]) -> Mapping[str, Any]:
        """A JSON value for each of the hosts."""

    def adopt(self, name: str, value: Any, shift: float) -> None:
        """Take over another worker's value. Add ``shift`` to its times for this worker's clock."""


class WorkerStatus(NamedTuple):
    """A worker of a shared job, as ``tiercrawl status`` shows it."""

    id: int
    machine: str
    process: int
    state: str
    """``running``, ``left`` or ``lost``."""
    pages: int
    hosts: int
    joined_at: float
    seen_at: float
    shares: Mapping[str, int]
    """The pages that it has done of each of the largest hosts that several workers have had."""


@dataclass(kw_only=True)
class Heartbeat:
    """What a worker reports to the store, and asks of it, several times a second."""

    wanted_hosts: int = 0
    """How many more hosts the worker could use."""
    is_spare: bool = False
    """Whether it could take a turn at a host that is too much for another worker."""
    states: Mapping[str, HostState] = field(default_factory=dict)
    """The topics that have changed, by host."""
    released: Collection[str] = ()
    passed: Collection[str] = ()
    """Those of the released hosts that are meant for a spare worker's turn."""
    unfinished: Mapping[str, int] = field(default_factory=dict)
    """By host that it no longer leases, the pages that it has downloaded and not yet committed."""
    needed: Collection[str] = ()
    """Hosts that it must make one request to, whoever has them."""
    max_pages: int | None = None
    exhausted_version: int | None = None
    """The version of the job in which it searched for more work and found none."""


class HostGrant(NamedTuple):
    """A host that is leased to the worker from now on."""

    states: Mapping[str, tuple[Any, float]]
    """By topic, each with its age in seconds."""
    free_for: float | None
    """Seconds since the last worker released it, or ``None`` if none has had it."""


@dataclass(kw_only=True)
class HeartbeatReply:
    """The store's answer to a heartbeat: changes to the worker's hosts, and news of the job."""

    was_lost: bool
    """The worker was taken for dead, so all the hosts and pages that it had are gone."""
    granted: Mapping[str, HostGrant]
    backlogs: Mapping[str, HostBacklog]
    """The worker's hosts that have work which it has not heard of."""
    surplus: int
    """How many hosts it should give up, for workers that have too few."""
    recalled: Collection[str]
    """Its hosts that another worker needs."""
    hosts_left: bool
    """Whether there are more for it, once it has room."""
    has_spare_peer: bool
    unfinished: Counter[str]
    """The sum of what the other workers have reported as such."""
    largest_unfinished: int
    """The most that one of them has reported for one host."""
    news: Mapping[tuple[str, str], Any]
    """The notes that others have written or removed since the last heartbeat."""
    counts: Mapping[str, int]
    idle_version: int | None
    """The job's version, if no page is in flight or can be claimed anywhere."""
    is_finished: bool
    has_open_parts: bool = False
    """Whether the job has reached ``max_pages``, and has yet to complete those pages' records."""


class Coordinator(Protocol):
    """Leases hosts, with their pages, to workers. Every heartbeat renews the lease."""

    async def lock_opening(self) -> bool:
        """Try to become the one worker that may begin a run and add its seeds.

        The lock ends with the commit of the note ``SEEDED``, or at ``unlock_opening``.
        """

    async def unlock_opening(self) -> None: ...

    async def heartbeat(self, beat: Heartbeat) -> HeartbeatReply:
        """Exchange hosts and news. It also takes back what dead workers had."""

    def stop_waiting(self) -> None:
        """From now on, a database that cannot be reached is an error."""

    async def leave(self) -> None:
        """Give up everything. Reads then see the job as it is now, and notes can be committed."""
