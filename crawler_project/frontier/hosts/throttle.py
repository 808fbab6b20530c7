"""When a host may next be asked. Times are seconds on a monotonic clock."""

import random
from dataclasses import dataclass

MAX_BACKOFF = 30
MAX_PENALTY = 10

_FIRST_PENALTY = 0.05
_RECOVERY = 0.8
_TOLERATED_ERRORS = 0.35
_TOLERATED_LAG = 0.15
# Without a rate the crawler's own queue adds to every latency, so only a large rise is the host's.
_TOLERATED_LAG_UNLIMITED = 2


def backoff(failures: int, first: float = 1) -> float:
    """Seconds to wait after so many failures in a row, with jitter."""
    return min(MAX_BACKOFF, first * 2.0 ** min(failures - 1, 16)) * random.uniform(1, 1.25)


@dataclass(slots=True)
class HostThrottle:
    """The interval between one host's requests, which grows while the host is struggling."""

    floor: float
    """The shortest interval between requests: the user's limit, or the host's ``Crawl-delay``."""
    penalty: float = 0
    """Added to the interval while the host is struggling."""
    paused_until: float = 0
    pause_cause: str = ""
    sent_at: float = float("-inf")
    _written_at: float = float("-inf")
    _errors: float = 0
    _latency: float | None = None
    _usual_latency: float = 0

    @property
    def interval(self) -> float:
        return self.floor + self.penalty

    @property
    def next_at(self) -> float:
        return max(self.sent_at + self.interval, self.paused_until)

    def wait_to_write(self, now: float) -> float:
        """Book the moment at which a request goes out, and return the seconds until then.

        Connecting takes a varying time, so requests that start evenly would not arrive so.
        """
        self._written_at = max(now, self._written_at + self.floor)
        return self._written_at - now

    def pause(self, until: float, cause: str) -> None:
        """Allow no request before ``until``. A longer pause stays as it is."""
        if until > self.paused_until:
            self.paused_until, self.pause_cause = until, cause

    def record_latency(self, latency: float) -> None:
        """A good reply. The penalty shrinks, unless replies have become much slower than usual."""
        self._errors *= 0.8
        if self._latency is None:
            self._latency = self._usual_latency = latency
        # The cap keeps one slow page from counting as a slow host.
        self._latency += (min(latency, 2 * self._latency + 0.3) - self._latency) * 0.3
        # Slowly, a host that stays slow makes that its usual latency.
        drift = (self._latency - self._usual_latency) * 0.01
        self._usual_latency = min(self._latency, self._usual_latency + drift)
        tolerated = _TOLERATED_LAG if self.floor else _TOLERATED_LAG_UNLIMITED
        if min(latency, self._latency) > 2 * self._usual_latency + tolerated:
            self.penalty = min(MAX_PENALTY, max(self.penalty * _RECOVERY, self._latency))
        else:
            self.penalty = self.penalty * _RECOVERY if self.penalty > 0.005 else 0

    def record_error(self) -> None:
        """A server error or a timeout. A few broken pages say nothing about the host."""
        self._errors = self._errors * 0.9 + 0.1
        if self._errors > _TOLERATED_ERRORS:
            self._slow_down(limit=max(1, 2 * self.floor))

    def record_throttling(self) -> None:
        """A 429 or 503, which slows the host at once."""
        self._slow_down(limit=MAX_PENALTY)

    def _slow_down(self, limit: float) -> None:
        slower = max(self.penalty * 1.5, self.floor, _FIRST_PENALTY)
        self.penalty = max(self.penalty, min(limit, slower))
