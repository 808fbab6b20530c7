"""Which of a page's scripts and requests for data failed, and whether another try may help."""

import re
import time
from dataclasses import dataclass, field
from functools import partial

from crawler_project.browsers.cdp import Message
from crawler_project.web.retry_after import retry_after

_KINDS = {"Fetch", "Script", "XHR"}
# 501 and 505 say what the server cannot do at any time.
_TRANSIENT_STATUSES = {408, 425, 429, *range(500, 600)} - {501, 505}
# The browser's own rules and a bad certificate give the same answer every time. A CORS error is
# not among them: a gateway's 502 has no CORS headers, and Lightpanda reports only that.
_LASTING_ERROR = re.compile(r"blocked_by|cert|peerfailed|unsafe|redirect|abort", re.I)
_TELEMETRY = re.compile(
    r"/(?:analytics|beacon|collect|envelope|logs?|metrics|rum|telemetry|track(?:ing)?)/?$"
)
_TRACKER = re.compile(
    r"analytics|gtag|googletag|googlesyndication|doubleclick|adsbygoogle|facebook|hotjar|matomo"
    r"|piwik|plausible|sentry|onetrust|cookie(?:bot|law)|intercom|addthis|sharethis|twitter"
    r"|(?<![a-z])(?:ads?|advert[a-z]*|beacon|chat|collect|consent|ga|gtm|metrics|pixel|stats"
    r"|tags?|telemetry|track(?:er|ing)?)(?![a-z])",
    re.I,
)
# Nobody is signed in, or there is no such thing: to a request for data these are answers.
_ANSWERS = {401, 404, 410}
_OTHER_CHARSET = re.compile(r"charset=(?!\W?utf-?8)", re.I)


def is_telemetry(url: str) -> bool:
    """Whether the URL is one that pages report to, and get nothing to show from."""
    return _TELEMETRY.search(url.partition("?")[0]) is not None


@dataclass(frozen=True)
class RequestFailure:
    """A script, a module or a request for data that did not arrive."""

    address: str
    """Its URL without the query, which may hold a key."""
    cause: str
    transient: bool = False
    status: int | None = None
    retry_after: float | None = None
    is_script: bool = False

    @property
    def may_cost_content(self) -> bool:
        return self.is_script or self.status not in _ANSWERS

    @property
    def is_named_like_tracker(self) -> bool:
        """Or like an advert, a chat widget or a consent banner."""
        return _TRACKER.search(self.address) is not None

    @property
    def is_throttling(self) -> bool:
        """Whether the site asks for fewer requests. A bare 503 may be one broken endpoint's."""
        return self.status == 429 or bool(self.retry_after)

    def __str__(self) -> str:
        return f"{self.address}: {self.cause}"


@dataclass
class _RequestOutcome:
    url: str
    is_script: bool
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    error: str = ""

    @property
    def failure(self) -> RequestFailure | None:
        failure = partial(RequestFailure, self.url.partition("?")[0], is_script=self.is_script)
        if self.status and self.status >= 400:
            headers = {name.lower(): value for name, value in self.headers.items()}
            asked = retry_after(headers.get("retry-after", ""), time.time(), headers.get("date"))
            transient = self.status in _TRANSIENT_STATUSES
            return failure(f"HTTP {self.status}", transient, self.status, asked)
        if self.error:
            is_withheld = self.status is not None and self.error == "net::ERR_FAILED"
            is_lasting = is_withheld or _LASTING_ERROR.search(self.error)
            return failure(self.error, transient=not is_lasting)
        return None

    @property
    def is_unusual(self) -> bool:
        headers = {name.lower(): value.lower() for name, value in self.headers.items()}
        kind = headers.get("content-type", "")
        is_other_module = self.is_script and ("json" in kind or "css" in kind)
        varies = "sec-ch-" in headers.get("vary", "")
        return is_other_module or varies or _OTHER_CHARSET.search(kind) is not None


class RequestFailureLog:
    """Follows the main frame's scripts and requests for data, through the ``Network`` events."""

    def __init__(self, frame: str) -> None:
        self._frame = frame
        self._exchanges: dict[str, _RequestOutcome] = {}
        self._early_replies: dict[str, Message] = {}

    def sent(self, event: Message) -> None:
        request = event["request"]
        if event.get("frameId") != self._frame or event.get("type") not in _KINDS:
            return
        is_report = request.get("method") == "POST" and is_telemetry(request["url"])
        if request["url"].startswith("http") and not is_report:
            is_script = event["type"] == "Script"
            self._exchanges[event["requestId"]] = _RequestOutcome(request["url"], is_script)
            if reply := self._early_replies.pop(event["requestId"], None):
                self.answered_on_wire(reply)

    def answered(self, event: Message) -> None:
        if exchange := self._exchanges.get(event["requestId"]):
            exchange.status = event["response"]["status"]
            exchange.headers = event["response"].get("headers", {})

    def answered_on_wire(self, event: Message) -> None:
        """Chromium hides from the page a reply that fails CORS, but reports it here.

        This event comes from another process than the request's own, and may overtake it.
        """
        exchange = self._exchanges.get(event["requestId"])
        if exchange is None:
            self._early_replies[event["requestId"]] = event
        elif exchange.status is None or event["statusCode"] >= 400:
            exchange.status, exchange.headers = event["statusCode"], event.get("headers", {})

    def failed(self, event: Message) -> None:
        exchange = self._exchanges.get(event["requestId"])
        if exchange and not event.get("canceled") and not event.get("blockedReason"):
            exchange.error = event.get("errorText", "")

    @property
    def failures(self) -> list[RequestFailure]:
        """Those of the URLs that have not been served since."""
        ended = (one for one in self._exchanges.values() if one.status or one.error)
        latest = {one.url: one for one in ended}
        return [failure for one in latest.values() if (failure := one.failure)]

    @property
    def unusual_reply(self) -> str | None:
        """The address of a reply that browsers may get or read differently.

        It is not UTF-8, is a JSON or CSS module, or depends on the browser's brand.
        """
        unusual = (one.url for one in self._exchanges.values() if one.is_unusual)
        return next((url.partition("?")[0] for url in unusual), None)

    @property
    def served(self) -> frozenset[str]:
        """The addresses that answered every request well."""
        answered = {one.url.partition("?")[0] for one in self._exchanges.values() if one.status}
        return frozenset(answered - {failure.address for failure in self.failures})
