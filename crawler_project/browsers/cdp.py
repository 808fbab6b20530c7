"""The Chrome DevTools Protocol, which both browsers speak."""

import asyncio
import itertools
import json
from collections.abc import Callable
from typing import Any, Literal, Protocol

import aiohttp

from crawler_project.errors import PageError
from crawler_project.reasons import Reason

Message = dict[str, Any]
Listener = Callable[[Message], None]


class CdpCommandError(Exception):
    """The browser is alive and declined a command, most often since the page has navigated."""


class CdpSession(Protocol):
    """A DevTools connection to one page."""

    async def send(self, method: str, /, **params: Any) -> Message:
        """Raises ``CdpCommandError``, or ``PageError`` when the browser is gone."""

    def on(self, event: str, listener: Listener) -> None:
        """Replace the event's listener."""


class WebSocketCdpSession:
    """A session over a websocket that serves one page at a time."""

    def __init__(self, socket: "aiohttp.ClientWebSocketResponse[Literal[False]]") -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future[Message]] = {}
        self._listeners: dict[str, Listener] = {}
        self._address: Message = {}
        self._write_failed = False
        self._reading = asyncio.create_task(self._read())

    @property
    def alive(self) -> bool:
        # A write can fail a few turns of the loop before the reader learns why.
        return not (self._write_failed or self._reading.done())

    async def attach(self, target_id: str) -> None:
        """Address later commands to this page."""
        reply = await self.send("Target.attachToTarget", targetId=target_id, flatten=True)
        self._address = {"sessionId": reply["sessionId"]}

    def detach(self) -> None:
        self._address = {}
        self._listeners.clear()

    def on(self, event: str, listener: Listener) -> None:
        self._listeners[event] = listener

    async def send(self, method: str, /, **params: Any) -> Message:
        if not self.alive:
            raise _gone()
        number = next(self._ids)
        self._replies[number] = asyncio.get_running_loop().create_future()
        try:
            command = {"id": number, "method": method, "params": params, **self._address}
            await self._socket.send_json(command)
            reply = await self._replies[number]
        except (OSError, aiohttp.ClientError) as error:
            self._write_failed = True
            raise _gone() from error
        finally:
            del self._replies[number]
        if not reply:
            raise _gone()
        if "error" in reply:
            raise CdpCommandError(f"{method}: {reply['error'].get('message')}")
        return dict(reply.get("result", {}))

    async def _read(self) -> None:
        try:
            async for frame in self._socket:
                if frame.type is not aiohttp.WSMsgType.TEXT:
                    break
                # A site's header or cookie may put bytes that are not UTF-8 into an event.
                message = json.loads(frame.data.decode(errors="replace"))
                if listener := self._listeners.get(message.get("method")):
                    listener(message["params"])
                elif (reply := self._replies.get(message.get("id"))) and not reply.done():
                    reply.set_result(message)
        finally:
            for reply in self._replies.values():
                if not reply.done():
                    reply.set_result({})


def _gone() -> PageError:
    return PageError(Reason.BROWSER_CRASH, "the browser closed its connection")
