"""A page's requests, and which of them are worth waiting for.

The browser's events show what a script in the page cannot: ``import()``, a module's own
imports, and a body that is still arriving.
"""

import asyncio
import contextlib
from collections import Counter
from dataclasses import dataclass
from time import monotonic

from crawler_project.browsers.cdp import Message
from crawler_project.browsers.failures import RequestFailure, RequestFailureLog

LONG_POLL_SECONDS = 5
"""A request that is open for longer is taken for a long poll."""
PATIENCE_SECONDS = 1.5
"""How long after the page last grew a repeated request is still expected to bring something."""

_BRINGS_CONTENT = {"Document", "Fetch", "Script", "XHR"}
# A poller that stamps each URL with the time repeats only its path.
_SAME_PATH_REPEATS = 3


@dataclass(frozen=True)
class _OpenRequest:
    started: float
    repeated: bool
    navigation: bool
    url: str
    is_script: bool


class RequestTracker:
    """Follows the main frame's requests, through the DevTools ``Network`` events."""

    def __init__(self, frame: str) -> None:
        self.documents: dict[str, Message] = {}
        """The main frame's replies, by loader."""
        self.destination = ""
        """The last URL that the main frame asked for."""
        self.navigation_error = ""
        self.log = RequestFailureLog(frame)
        self.scripts: dict[str, float] = {}
        """The size of each script file as it was sent, by the id of its request."""
        self.script_at = 0.0
        """When a script file last arrived that the page had not asked for before."""
        self.pictures: set[str] = set()
        """The ids of the open requests for pictures and fonts."""
        self._frame = frame
        self._loader = ""
        self._open: dict[str, _OpenRequest] = {}
        self._asked: Counter[object] = Counter()
        self._last_closed: dict[bool, float] = {False: 0, True: 0}
        self._closed = asyncio.Event()

    def sent(self, event: Message) -> None:
        self.log.sent(event)
        if event.get("frameId") != self._frame:
            return
        if event.get("type") in ("Image", "Font"):
            self.pictures.add(event["requestId"])
        # Chromium reports the end of a worker's script, which has no loader, only to the worker.
        if event.get("type") not in _BRINGS_CONTENT or not event.get("loaderId"):
            return
        url = event["request"]["url"]
        navigation = event["type"] == "Document"
        if navigation:
            self.destination, self.navigation_error = url, ""
        exact, path = hash((url, event["request"].get("postData"))), url.partition("?")[0]
        repeated = self._asked[exact] > 0 or self._asked[path] >= _SAME_PATH_REPEATS
        is_script = event["type"] == "Script"
        self._asked.update((exact, path))
        self._open[event["requestId"]] = _OpenRequest(
            monotonic(), repeated, navigation, url, is_script
        )

    def answered(self, event: Message) -> None:
        self.log.answered(event)
        if event.get("frameId") != self._frame:
            return
        if event.get("type") == "Document":
            self.documents[event["loaderId"]] = event["response"]
        elif event.get("type") == "Script":
            self.scripts[event["requestId"]] = 0

    def ended(self, event: Message) -> None:
        self.log.failed(event)
        self.pictures.discard(event["requestId"])
        if event["requestId"] in self.scripts:
            self.scripts[event["requestId"]] = event.get("encodedDataLength", 0)
        if request := self._open.pop(event["requestId"], None):
            if request.navigation and not event.get("canceled"):
                self.navigation_error = event.get("errorText", "")
            self._last_closed[request.repeated] = monotonic()
            if request.is_script and not request.repeated:
                self.script_at = monotonic()
            self._closed.set()

    @property
    def unanswered(self) -> list[RequestFailure]:
        """The scripts and first requests for data that are still open."""
        waiting = (one for one in self._open.values() if not (one.repeated or one.navigation))
        return [RequestFailure(one.url.partition("?")[0], "no answer") for one in waiting]

    def new_document(self, loader: str) -> None:
        """Forget the last document's requests, which may never be reported as ended."""
        self._open = {key: request for key, request in self._open.items() if key == loader}
        self._loader = loader
        self._asked.clear()
        self.pictures.clear()
        self._closed.set()

    def busy(self, grew_at: float, *, insist: bool, expected: bool = False) -> bool:
        """Whether a request is open that may yet add to a page that last grew at ``grew_at``.

        While the page says that more is ``expected``, a slow request is not taken for a long poll.
        """
        now = monotonic()
        patient = now - grew_at < PATIENCE_SECONDS
        return any(
            insist
            or request.navigation
            or (expected and not request.repeated)
            or (now - request.started < LONG_POLL_SECONDS and (patient or not request.repeated))
            for key, request in self._open.items()
            # The tracker sees the document load, and after window.stop() no event tells its end.
            if key != self._loader
        )

    def just_delivered(self, grew_at: float, within: float) -> bool:
        """Whether a reply came so lately that the page may not have acted on it yet."""
        now = monotonic()
        patient = now - grew_at < PATIENCE_SECONDS
        first, repeated = now - self._last_closed[False], now - self._last_closed[True]
        return first < within or (patient and repeated < within)

    async def next_end(self, seconds: float) -> None:
        """Wait until a request ends or the document is replaced, for at most ``seconds``."""
        self._closed.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._closed.wait()
