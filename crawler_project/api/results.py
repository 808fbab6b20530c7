"""What the API gives back, besides records."""

from typing import Literal, NotRequired, TypedDict

from crawler_project.errors import TiercrawlError
from crawler_project.reasons import Reason


class Status(TypedDict):
    """A job's state and counts."""

    id: str
    state: Literal["running", "paused", "interrupted", "finished"]
    spider: str | None
    records: int
    done: int
    failed: int
    queued: int
    started_at: str | None
    finished_at: str | None
    folder: str
    store: NotRequired[str]
    """Of a job that workers share, without its password."""


class Failure(TypedDict):
    """A URL that gave no record, and why. A dropped record has only the first four keys."""

    url: str
    outcome: str
    reason: str
    detail: str | None
    status_code: NotRequired[int | None]
    referrer: NotRequired[str | None]
    referrers: NotRequired[list[str]]
    columns: NotRequired[dict[str, str]]


class ScrapeError(TiercrawlError):
    """The page gave no record."""

    def __init__(
        self, url: str, reason: Reason, detail: str | None = None, status_code: int | None = None
    ) -> None:
        super().__init__(url, reason, detail, status_code)
        self.url = url
        self.reason = reason
        self.detail = detail
        self.status_code = status_code

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.url, self.reason, self.detail)))


class NothingFetchedError(TiercrawlError):
    """The job ran to its end, and every page failed or was skipped."""
