"""Serves each host on a loopback port of its own. macOS has no address but 127.0.0.1."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from threading import Thread

import uvloop
from aiohttp import web

from benchmarks.mixed.bundles import ASSETS
from benchmarks.mixed.hosts import Case, Host, Reply

_CACHED = {"Cache-Control": "public, max-age=3600"}
_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="36"><circle r="30"/></svg>'
_NOT_FOUND = Reply("Not found", "text/plain", status=404)


@dataclass
class Served:
    cases: dict[str, Case] = field(default_factory=dict)
    """By URL."""
    document_requests: Counter[str] = field(default_factory=Counter)
    """Requests for the set's own URLs, by host and path. A wall's answers and reloads count."""


@contextmanager
def serve(hosts: Sequence[Host], *, apart: bool = False) -> Iterator[Served]:
    """Hosts that are ``apart`` have an address each, and so are different sites to a browser."""
    served, shared = Served(), _shared_resources()
    loop = uvloop.new_event_loop()
    runners = [
        loop.run_until_complete(_listen(host, f"127.0.0.{number if apart else 1}", shared, served))
        for number, host in enumerate(hosts, 1)
    ]
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield served
    finally:
        for runner in runners:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def _shared_resources() -> dict[str, Reply]:
    types = {".js": "text/javascript", ".css": "text/css"}
    picture = Reply(_PICTURE, "image/svg+xml", headers=_CACHED)
    return {
        "/robots.txt": Reply("User-agent: *\nDisallow: /admin\n", "text/plain"),
        "/collect": Reply("", "text/plain", status=204),
        "/favicon.ico": picture,
        "/logo.svg": picture,
        "/picture.svg": picture,
        **{
            f"/assets/{path.name}": Reply(
                path.read_text("utf-8"), types[path.suffix], headers=_CACHED
            )
            for path in ASSETS.iterdir()
        },
    }


async def _listen(
    host: Host, address: str, shared: dict[str, Reply], served: Served
) -> web.ServerRunner:
    server = web.Server(partial(_answer, host, shared, served), access_log=None)
    runner = web.ServerRunner(server, shutdown_timeout=1)
    await runner.setup()
    await web.TCPSite(runner, address, 0).start()
    origin = f"http://{address}:{runner.addresses[0][1]}"
    served.cases.update({origin + case.path: case for case in host.cases})
    return runner


async def _answer(
    host: Host, shared: dict[str, Reply], served: Served, request: web.BaseRequest
) -> web.Response:
    if reply := host.documents.get(request.path):
        served.document_requests[host.name + request.path] += 1
        if host.wall and host.wall.clearance not in request.cookies:
            reply = host.wall.reply
    else:
        reply = host.resources.get(request.path) or shared.get(request.path, _NOT_FOUND)
    if reply.delay:
        await asyncio.sleep(reply.delay)
    kind, _, charset = reply.content_type.partition("; charset=")
    return web.Response(
        text=reply.body,
        status=reply.status,
        content_type=kind,
        charset=charset or None,
        headers=reply.headers,
    )
