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
from crawler_project.network.dial import dial, environment_proxy
from crawler_project.network.guard import AddressGuard, is_address
from crawler_project.reasons import Reason
from crawler_project.web.urls import origin_of

logger = logging.getLogger(__name__)

WAIT_FOR_KNOWN_HOST = 120
"""Seconds to wait for a host that used to answer, while others do."""

_ORIGINS_KEPT = 3
_LONGEST_PAUSE = 8
_MAX_REFUSALS_OF_NEW_HOST = 5


class ReachabilityMonitor:
    """Counts each origin's failures, and pauses its host, gives up on it or stops the job.

    ``save`` is given the origins that last answered, to keep for the next run.
    """

    def __init__(self, job: JobRun, guard: AddressGuard, save: Callable[[list[str]], None]) -> None:
        self.answering: list[str] = []
        """Origins that have answered. If none of them can be reached, the fault is ours."""
        self._job = job
        self._guard = guard
        self._save = save
        self._up_at = 0.0
        self._resolved_at = 0.0
        self._probing: asyncio.Task[None] | None = None
        self._resolving: asyncio.Task[None] | None = None

    def record_answer(self, origin: OriginState, url: str) -> None:
        self._up_at = time.monotonic()
        origin.failures = origin.confirmed = 0
        if not origin.answered:
            origin.answered = True
            others = [other for other in self.answering if other != origin_of(url)]
            self.answering = [origin_of(url), *others][:_ORIGINS_KEPT]
            self._save(self.answering)

    def record_unreachable(
        self, host: HostQueue, request: Request, error: PageError, sent_at: float
    ) -> None:
        """No connection could be made. That counts against the host only if the network is up."""
        origin, here = host.origin(request.url), origin_of(request.url)
        known = origin.answered or here in self.answering
        guessed = ALTERNATIVES.of(request) and error.reason is Reason.REFUSED
        if error.reason in (Reason.TLS, Reason.PRIVATE_ADDRESS) or (guessed and not known):
            origin.close(error)
            return
        # A proxy that reports a dead host has shown that the network is up.
        proxied = bool(request.meta.get("proxy"))
        up = proxied or not self.answering or self._up_at > origin.last_failure
        # Cached addresses and open connections outlast a resolver, so replies say nothing of it.
        names = self._answering_names(request.url) if error.reason is Reason.DNS else ()
        if names:
            up = self._resolved_at > origin.last_failure
        if not _count_round(origin, sent_at):
            return
        origin.confirmed += up and origin.failures > 1
        lasted = origin.last_failure - origin.first_failure
        outage = self._job.options.limits.outage
        waits_on = known and lasted < min(WAIT_FOR_KNOWN_HOST, outage)
        if up and origin.confirmed >= min(2, self._job.options.http.attempts) and not waits_on:
            origin.close(error)
        elif lasted > outage and not up:
            advice = "run the same command again when the network or the site is back"
            message = f"nothing has answered for {lasted:.0f} s ({error}); {advice}"
            self._job.fail(TiercrawlError(message))
        else:
            if known and origin.failures == 2:
                logger.warning("Waiting for %s, which has stopped answering: %s", here, error)
            wait = min(_LONGEST_PAUSE, backoff(origin.failures, first=0.25))
            host.throttle.pause(origin.last_failure + wait, f"not reachable: {error.reason}")
            if names and (self._resolving is None or self._resolving.done()):
                self._resolving = asyncio.create_task(self._probe_resolver(names))
            elif not names and not proxied and (self._probing is None or self._probing.done()):
                self._probing = asyncio.create_task(self._probe_origins(here))

    def record_throttling(
        self, host: HostQueue, url: str, error: PageError, asked: float | None, sent_at: float
    ) -> None:
        """The host answered 429 or 503, and perhaps ``asked`` for a pause of so many seconds."""
        self._up_at = time.monotonic()
        origin, limits = host.origin(url), self._job.options.limits
        if _count_round(origin, sent_at):
            host.throttle.record_throttling()
        longest = max(limits.outage, limits.retry_after if asked else 0)
        never_served = not origin.answered and origin.failures >= _MAX_REFUSALS_OF_NEW_HOST
        # How often another project's requests are tried is for that project to say.
        never_served &= not self._job.is_addon
        if asked is not None and asked > limits.retry_after:
            detail = f"{error.detail}, and asks for {asked:.0f} s, which is over limits.retry_after"
            origin.close(PageError(error.reason, detail), asked)
        elif (never_served and not asked) or self._up_at - origin.first_failure > longest:
            origin.close(PageError(error.reason, f"{error.detail} to every request"))
        else:
            wait = asked + backoff(1, first=0.05) if asked else backoff(origin.failures or 1, 0.5)
            host.throttle.pause(self._up_at + wait, error.detail)

    def close(self) -> None:
        for task in filter(None, (self._probing, self._resolving)):
            task.cancel()

    def _answering_names(self, failing: str) -> list[str]:
        names = {urlsplit(url).hostname or "" for url in self.answering}
        return [name for name in names - {urlsplit(failing).hostname} if not is_address(name)]

    async def _probe_resolver(self, names: Sequence[str]) -> None:
        for name in names:
            if await self._guard.is_resolvable(name):
                self._resolved_at = time.monotonic()
                break
        await asyncio.sleep(0.1)

    async def _probe_origins(self, failing: str) -> None:
        """See whether the network is up. Only a connection is opened, so no site sees a request."""
        for other in self.answering:
            if other != failing and self._up_at < time.monotonic() - 0.1:
                parts = urlsplit(other)
                name = parts.hostname or ""
                port = parts.port or (443 if parts.scheme == "https" else 80)
                with contextlib.suppress(PageError):
                    if upstream := environment_proxy(self._guard, parts.scheme, name):
                        (await upstream.connect()).close()
                    else:
                        (await dial(name, port, self._guard)).close()
                    self._up_at = time.monotonic()
        await asyncio.sleep(0.1)


def _count_round(origin: OriginState, sent_at: float) -> bool:
    """Requests that were in flight together fail together, and count once."""
    if origin.failures and sent_at < origin.last_failure:
        return False
    origin.last_failure = time.monotonic()
    if not origin.failures:
        origin.first_failure = origin.last_failure
    origin.failures += 1
    return True
