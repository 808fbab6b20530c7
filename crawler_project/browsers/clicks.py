"""Keeps the clicks on a page's tabs, toggles and pagers from changing the site."""

from collections.abc import Callable

from crawler_project.browsers.cdp import Message
from crawler_project.browsers.failures import is_telemetry
from crawler_project.errors import PageError


class ClickGuard:
    """Judges every request that a page makes from the first click on."""

    def __init__(self, frame: str, refuses: Callable[[str], PageError | None]) -> None:
        self.withheld_content = False
        """Whether a blocked request may have been for something to show."""
        self._frame = frame
        self._refuses = refuses

    def blocks(self, event: Message) -> bool:
        """Whether the request of a ``Fetch.requestPaused`` event may do more than read."""
        request, kind = event["request"], event["resourceType"]
        leaves = kind == "Document" and event["frameId"] == self._frame
        # A preflight only asks whether the request after it is allowed.
        reads = request["method"] in ("GET", "HEAD") or _is_preflight(request)
        if reads and not leaves and not self._refuses(request["url"]):
            return False
        self.withheld_content |= kind != "Ping" and not is_telemetry(request["url"])
        return True


def _is_preflight(request: Message) -> bool:
    return request["method"] == "OPTIONS" and "Access-Control-Request-Method" in request["headers"]
