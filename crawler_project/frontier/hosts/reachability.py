"""Tell a dead host, whose pages should fail promptly, from an outage, which is waited out."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from scrapy import Request

from crawler_project.errors import PageError, TiercrawlError
from crawler_project.frontier.hosts.queues import HostQueue, OriginState
from crawler_project.frontier.hosts.throttle import backoff
from crawler_project.job.run import JobRun
from crawler_project.meta import ALTERNATIVES
from crawler_project.network.dial import dial
from crawler_project.network.guard import AddressGuard, is_address
from crawler_project.reasons import Reason
from crawler_project.web.urls import origin_of

logger = logging.getLogger(__name__)

CLOSED_FOR = 300
"""Seconds for which the pages of a host that was given up on fail without a request."""
PATIENCE = 120
"""Seconds to wait for a host that used to answer, while others do."""

_WITNESSES = 3
_LONGEST_PAUSE = 8
_THROTTLES_FOR_A_STRANGER = 5


class ReachabilityMonitor:
    def __init__(
        self, job: JobRun, guard: AddressGuard, remember: Callable[[list[str]], None]
    ) -> None:
        self.witnesses: list[str] = []
        """Origins that have answered. If none of them can be reached, the fault is ours."""
        self._job = job
        self._guard = guard
        self._remember = remember
        self._up_at = 0.0
        self._resolved_at = 0.0
        self._asking: asyncio.Task[None] | None = None
        self._resolving: asyncio.Task[None] | None = None

    def answered(self, origin: OriginState, url: str) -> None:
        self._up_at = time.monotonic()
        origin.failures = origin.witnessed = 0
        if not origin.answered:
            origin.answered = True
            others = [other for other in self.witnesses if other != origin_of(url)]
            self.witnesses = [origin_of(url), *others][:_WITNESSES]
            self._remember(self.witnesses)

    def unreachable(
        self, host: HostQueue, request: Request, error: PageError, sent_at: float
    ) -> None:
        origin, here = host.origin(request.url), origin_of(request.url)
        known = origin.answered or here in self.witnesses
        guessed = ALTERNATIVES.of(request) and error.reason is Reason.REFUSED
        if error.reason in (Reason.TLS, Reason.PRIVATE_ADDRESS) or (guessed and not known):
            close(origin, error)
            return
        # A proxy that reports a dead host has shown that the network is up.
        proxied = bool(request.meta.get("proxy"))
        up = proxied or not self.witnesses or self._up_at > origin.last_failure
        # Cached addresses and open connections outlast a resolver, so replies say nothing of it.
        names = self._witness_names(request.url) if error.reason is Reason.DNS else ()
        if names:
            up = self._resolved_at > origin.last_failure
        if not _count_round(origin, sent_at):
            return
        origin.witnessed += up and origin.failures > 1
        lasted = origin.last_failure - origin.first_failure
        outage = self._job.options.limits.outage
        patient = known and lasted < min(PATIENCE, outage)
        if up and origin.witnessed >= min(2, self._job.options.http.attempts) and not patient:
            close(origin, error)
        elif lasted > outage and not up:
            self._job.fail(
                TiercrawlError(
                    f"nothing has answered for {lasted:.0f} s ({error}); "
                    "run the same command again when the network or the site is back"
                )
            )
        else:
            if known and origin.failures == 2:
                logger.warning("Waiting for %s, which has stopped answering: %s", here, error)
            wait = min(_LONGEST_PAUSE, backoff(origin.failures, first=0.25))
            host.throttle.pause(origin.last_failure + wait, f"not reachable: {error.reason}")
            if names and (self._resolving is None or self._resolving.done()):
                self._resolving = asyncio.create_task(self._ask_resolver(names))
            elif not names and not proxied and (self._asking is None or self._asking.done()):
                self._asking = asyncio.create_task(self._ask_witnesses(here))

    def throttled(
        self, host: HostQueue, url: str, error: PageError, asked: float | None, sent_at: float
    ) -> None:
        """The host turned a request away, and perhaps ``asked`` for so many seconds of peace."""
        self._up_at = time.monotonic()
        origin, limits = host.origin(url), self._job.options.limits
        if _count_round(origin, sent_at):
            host.throttle.throttled()
        hopeless = not origin.answered and origin.failures >= _THROTTLES_FOR_A_STRANGER
        if asked is not None and asked > limits.retry_after:
            detail = f"{error.detail}, and asks for {asked:.0f} s, which is over limits.retry_after"
            close(origin, PageError(error.reason, detail), asked)
        elif (hopeless and not asked) or self._up_at - origin.first_failure > max(
            limits.outage, limits.retry_after if asked else 0
        ):
            close(origin, PageError(error.reason, f"{error.detail} to every request"))
        else:
            wait = asked + backoff(1, first=0.05) if asked else backoff(origin.failures or 1, 0.5)
            host.throttle.pause(self._up_at + wait, error.detail)

    def close(self) -> None:
        for task in filter(None, (self._asking, self._resolving)):
            task.cancel()

    def _witness_names(self, failing: str) -> list[str]:
        names = {urlsplit(url).hostname or "" for url in self.witnesses}
        return [name for name in names - {urlsplit(failing).hostname} if not is_address(name)]

    async def _ask_resolver(self, names: Sequence[str]) -> None:
        for name in names:
            if await self._guard.is_resolvable(name):
                self._resolved_at = time.monotonic()
                break
        await asyncio.sleep(0.1)

    async def _ask_witnesses(self, failing: str) -> None:
        """Only a connection is opened, so no site sees a request."""
        for witness in self.witnesses:
            if witness != failing and self._up_at < time.monotonic() - 0.1:
                parts = urlsplit(witness)
                port = parts.port or (443 if parts.scheme == "https" else 80)
                with contextlib.suppress(PageError):
                    (await dial(parts.hostname or "", port, self._guard)).close()
                    self._up_at = time.monotonic()
        await asyncio.sleep(0.1)


def close(origin: OriginState, error: PageError, seconds: float = CLOSED_FOR) -> None:
    origin.closed, origin.closed_until = error, time.monotonic() + seconds
    origin.failures = origin.witnessed = 0


def _count_round(origin: OriginState, sent_at: float) -> bool:
    """Requests that were in flight together fail together, and count once."""
    if origin.failures and sent_at < origin.last_failure:
        return False
    origin.last_failure = time.monotonic()
    if not origin.failures:
        origin.first_failure = origin.last_failure
    origin.failures += 1
    return True
