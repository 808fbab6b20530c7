"""What the frontier has learnt of a host, as JSON for the worker that next leases the host."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from crawler_project.errors import PageError, UnreachableError
from crawler_project.frontier.hosts.queues import HostQueues
from crawler_project.reasons import Reason
from crawler_project.web.robots import ALLOW_ALL, RobotsRules


@dataclass
class ThrottleStateProvider:
    """Carries a host's penalty and pause between workers."""

    hosts: HostQueues

    def describe(self, names: Collection[str]) -> Mapping[str, Any]:
        throttles = ((name, self.hosts[name].throttle) for name in names)
        return {name: [round(t.penalty, 2), t.paused_until, t.pause_cause] for name, t in throttles}

    def adopt(self, name: str, value: Any, shift: float) -> None:
        throttle = self.hosts[name].throttle
        throttle.penalty, until, cause = value
        if until:
            throttle.pause(until + shift, cause)


@dataclass
class ReachabilityStateProvider:
    """Carries each origin's failures, and whether it was given up on, between workers."""

    hosts: HostQueues

    def describe(self, names: Collection[str]) -> Mapping[str, Any]:
        return {
            name: {
                scheme: {
                    "counts": [origin.answered, origin.failures, origin.confirmed],
                    "times": [origin.first_failure, origin.last_failure, origin.closed_until],
                    "closed": (error := origin.closed)
                    and [isinstance(error, UnreachableError), error.reason, error.detail],
                }
                for scheme, origin in self.hosts[name].origins.items()
            }
            for name in names
        }

    def adopt(self, name: str, value: Any, shift: float) -> None:
        for scheme, known in value.items():
            origin = self.hosts[name].origin(scheme)
            origin.answered, origin.failures, origin.confirmed = known["counts"]
            times = (moment and moment + shift for moment in known["times"])
            origin.first_failure, origin.last_failure, origin.closed_until = times
            if known["closed"]:
                is_unreachable, reason, detail = known["closed"]
                kind = UnreachableError if is_unreachable else PageError
                origin.closed = kind(Reason(reason), detail)


@dataclass
class RobotsStateProvider:
    """Carries each origin's robots.txt between workers, so that it is not fetched again."""

    hosts: HostQueues

    def describe(self, names: Collection[str]) -> Mapping[str, Any]:
        return {
            name: {
                scheme: [origin.robots_until, origin.robots_file]
                for scheme, origin in self.hosts[name].origins.items()
                if origin.robots
            }
            for name in names
        }

    def adopt(self, name: str, value: Any, shift: float) -> None:
        host = self.hosts[name]
        for scheme, (until, file) in value.items():
            origin = host.origin(scheme)
            file, rules = file and tuple(file), origin.robots
            if not rules or file != origin.robots_file:
                rules = (
                    RobotsRules.for_all(file[0].encode("latin-1"), file[1]) if file else ALLOW_ALL
                )
            origin.robots, origin.robots_until, origin.robots_file = rules, until + shift, file
            # A delay that was too long has closed the origin instead.
            if not (origin.closed and origin.closed.reason is Reason.ROBOTS):
                host.throttle.floor = max(host.throttle.floor, rules.delay or 0)
