"""Tell a proxy that has stopped answering from a site that is slow behind it."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from crawler_project.errors import UnsentError
from crawler_project.network.dial import ProbeResult, UpstreamProxy
from crawler_project.reasons import Reason

T = TypeVar("T")

QUIET_SECONDS = 3
"""How long a request waits before its proxy is probed, and how long a probe's result holds."""


class ProxyWatch:
    """Probes the proxies of requests that get no reply. Requests share a probe."""

    def __init__(self) -> None:
        self._probes: dict[UpstreamProxy, asyncio.Task[ProbeResult]] = {}

    async def wait_for(self, reply: Awaitable[T], upstream: UpstreamProxy) -> T:
        """The reply. Raises ``UnsentError`` as soon as the proxy turns out to be silent."""
        try:
            async with asyncio.timeout(None) as deadline:
                watch = asyncio.create_task(self._expire_if_silent(upstream, deadline))
                try:
                    return await reply
                finally:
                    watch.cancel()
        except TimeoutError:
            if deadline.expired():
                raise _failure(upstream, ProbeResult.SILENT) from None
            raise

    async def check(self, upstream: UpstreamProxy, symptom: ProbeResult) -> None:
        """Raise ``UnsentError`` if a probe fails as a request did: the site is not to blame."""
        if (result := await self._probe(upstream)) in (symptom, ProbeResult.UNREACHABLE):
            raise _failure(upstream, result)

    def close(self) -> None:
        for probe in self._probes.values():
            probe.cancel()

    async def _expire_if_silent(self, upstream: UpstreamProxy, deadline: asyncio.Timeout) -> None:
        await asyncio.sleep(QUIET_SECONDS)
        if await self._probe(upstream) is ProbeResult.SILENT:
            deadline.reschedule(0)

    async def _probe(self, upstream: UpstreamProxy) -> ProbeResult:
        probe = self._probes.get(upstream)
        if probe is None:
            probe = self._probes[upstream] = asyncio.create_task(upstream.probe())
            later = asyncio.get_running_loop().call_later
            probe.add_done_callback(lambda _: later(QUIET_SECONDS, self._probes.pop, upstream))
        return await asyncio.shield(probe)


def _failure(upstream: UpstreamProxy, result: ProbeResult) -> UnsentError:
    return UnsentError(Reason.PROXY, f"{upstream} {result}", transient=True)
