"""What the frontier asks of a store. Every call is asynchronous, batched and one transaction."""

from collections import Counter
from collections.abc import AsyncIterable, AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple, Protocol

from crawler_project.frontier.roster import Roster, Worker
from crawler_project.reasons import BROKEN, Reason
from crawler_project.tiers.tier import Tier
from crawler_project.web.links import Link

JOB = "job"
"""The kind of the notes that describe the job itself."""

SEED_PRIORITY = 1_000_000
REVISIT_PRIORITY = 1_000_000_000
REPAIR_PRIORITY = 2_000_000_000

SUSPECT_AFTER_CRASHES = 3
SET_ASIDE_AFTER_CRASHES = 6

KEPT_AFTER = "kept, after "
"""Starts the detail of a page that a refresh could not get, and is followed by the reason."""
NOT_UNIQUE = "unique: an earlier record has the same key"

REVERSIBLE_SKIPS = (Reason.NOT_FOLLOWED, Reason.DEPTH, Reason.OUT_OF_SCOPE, Reason.TRAP)
"""These depend on the way to a page, so a better way queues it after all."""


class State(StrEnum):
    QUEUED = auto()
    LEASED = auto()
    SUSPECT = auto()
    """In flight at several crashes, so it waits until it can be tried alone."""
    DONE = auto()
    READ = auto()
    """A sitemap: read for its URLs, and not a page of the job."""
    CHECKED = auto()
    """A link that was requested once to see that it works, and is not a page of the job."""
    DUPLICATE = auto()
    FAILED = auto()
    SKIPPED = auto()


class Change(StrEnum):
    """What the last refresh found of a page's records."""

    ADDED = auto()
    CHANGED = auto()
    REMOVED = auto()
    UNCHANGED = auto()
    UNCHECKED = auto()
    """The page could not be had this time, and keeps its last good records."""


class Entry(NamedTuple):
    """A URL that has been found."""

    id: int
    url: str
    host: str
    depth: int = 0
    priority: int = 0
    referrer: int | None = None
    request: str | None = None
    """How its request differs from a plain GET, as JSON."""
    state: State = State.QUEUED
    reason: Reason | None = None
    detail: str | None = None


class InputRow(NamedTuple):
    """A line of a URL list. Several may lead to one page."""

    line: int
    page: int
    text: str
    columns: str | None


class Validators(NamedTuple):
    final: int
    """The id of the URL that gave them."""
    etag: str | None
    last_modified: str | None


class Visited(NamedTuple):
    """A page that has been requested, and so can be revisited."""

    id: int
    state: State
    checked_at: float
    history: str | None
    request: str | None


class Lease(NamedTuple):
    id: int
    epoch: int
    """Rises with each lease of the page. Only the latest may commit."""
    url: str
    host: str
    depth: int
    priority: int
    attempts: int
    referrer: str | None
    request: str | None
    validators: Validators | None = None
    """On a revisit, if a 304 would prove that the page is unchanged."""
    onward: "Onward | None" = None


class Onward(NamedTuple):
    """A visit that has come to another worker's host, as by a redirect, and goes on there."""

    host: str
    visit: str


class Backlog(NamedTuple):
    """The best of what a host has queued: new work before retries, then by priority."""

    rank: tuple[int, int]
    due: float = 0
    """The Unix time before which none of it may be tried."""

    def merged(self, other: "Backlog | None") -> "Backlog":
        if other is None:
            return self
        return Backlog(min(self.rank, other.rank), min(self.due, other.due))


class Claim(NamedTuple):
    leases: Sequence[Lease]
    backlog: Backlog | None


class Edges(NamedTuple):
    """A page's links, as page ids."""

    free: Sequence[int] = ()
    """Followed without spending depth."""
    followed: Sequence[int] = ()
    others: Sequence[int] = ()


class Fills(NamedTuple):
    """How extraction went, before any cleaning."""

    rows: int
    empty: Mapping[str, int]
    """For each field that some rows lack, how many do."""

    def rate(self, name: str) -> float:
        return 1 - self.empty.get(name, 0) / self.rows if self.rows else 0


class KeptPage(NamedTuple):
    """What is needed to make a page's records again."""

    envelope: str
    """The record without what is extracted, and the reply's headers, as JSON."""
    body: bytes
    """Compressed."""


@dataclass(eq=False, slots=True, kw_only=True)
class Yield:
    """A page's records, and those that it would have had."""

    records: list[str] = field(default_factory=list)
    keys: dict[int, Sequence[int]] = field(default_factory=dict)
    """By index in ``records``. A record is dropped if an earlier one has any of its keys."""
    drops: list[str] = field(default_factory=list)
    """Why each record that cleaning dropped was dropped."""
    fills: Fills | None = None


@dataclass(eq=False, slots=True)
class Result(Yield):
    """What came of a lease. It replaces whatever the page had before."""

    lease: Lease
    state: State = State.DONE
    reason: Reason | None = None
    detail: str | None = None
    attempted: bool = True
    due: float = 0
    status_code: int | None = None
    tier: Tier | None = None
    escalations: Sequence[Reason] = ()
    template: int | None = None
    provisional: bool = False
    """The template has no verdict yet, so the records may still be replaced."""
    final: Link | None = None
    """Where redirects ended."""
    fingerprint: int | None = None
    """Of the content, when pages with equal content are duplicates."""
    etag: str | None = None
    last_modified: str | None = None
    duration_ms: int | None = None
    edges: Edges | None = None
    kept: KeptPage | None = None
    onward: Onward | None = None
    """For a page that is put back. Only a job that workers share has these."""


@dataclass(eq=False, slots=True)
class Batch:
    entries: list[Entry] = field(default_factory=list)
    rows: list[InputRow] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    loose_records: list[str] = field(default_factory=list)
    """Those that no page gave."""
    verdicts: dict[int, Tier] = field(default_factory=dict)
    """The tier that each template needs. Its pages from lower tiers are queued again."""
    notes: dict[tuple[str, str], Any] = field(default_factory=dict)
    """JSON values by kind and key. ``None`` removes one."""
    counts: Counter[str] = field(default_factory=Counter)
    """Added to the job's totals."""

    def __bool__(self) -> bool:
        return any(getattr(self, name) for name in self.__slots__)


class Receipt(NamedTuple):
    queued: Mapping[str, Backlog]
    """The hosts that may have gained work."""
    done: int
    """Pages of the job that are done."""


class Tally(NamedTuple):
    states: Counter[State]
    tiers: Counter[Tier]
    reasons: Counter[tuple[State, Reason]]
    counts: Counter[str]
    records: int
    dropped: Counter[str]
    """Records, by the cause."""
    fills: Fills
    changes: Counter[Change]

    @property
    def queued(self) -> int:
        return sum(self.states[state] for state in (State.QUEUED, State.LEASED, State.SUSPECT))

    @property
    def broken(self) -> int:
        failed = sum(self.reasons[State.FAILED, reason] for reason in BROKEN)
        return failed + self.changes[Change.UNCHECKED]

    @property
    def fetched(self) -> int:
        return sum(self.states[state] for state in (State.DONE, State.READ, State.DUPLICATE))


class Traffic(NamedTuple):
    escalations: Counter[str]
    status_codes: Counter[int]
    durations: Mapping[Tier, Counter[int]]
    """How many pages took so many milliseconds."""
    hosts: Mapping[str, Mapping[State, int]]


class Outcome(NamedTuple):
    id: int
    url: str
    state: State
    reason: Reason | None
    detail: str | None
    status_code: int | None
    depth: int
    referrer_id: int | None
    referrer: str | None
    twin_id: int | None
    """For a duplicate, the page that holds the record."""
    twin: str | None
    columns: Mapping[str, str]


class Account(NamedTuple):
    """What became of a line of a URL list."""

    row: InputRow
    outcome: Outcome
    records: Sequence[str]
    """The page's, or its twin's."""


class Store(Protocol):
    """Raises only ``StoreError``."""

    @property
    def roster(self) -> Roster | None:
        """If workers share the job. Each then claims only from the hosts that it was granted."""

    async def open(self) -> None:
        """Take the job for writing, and see to it that the leases of a run that died come back."""

    async def open_alone(self) -> None:
        """Take a job that exists and is not running, and keep it from starting."""

    async def open_to_read(self) -> None:
        """Take no lock, and see the job as it is now for as long as the store stays open."""

    async def is_running(self) -> bool:
        """Whether some process has the job open for writing."""

    async def workers(self) -> Sequence[Worker]:
        """All that have ever shared the job."""

    async def close(self) -> None: ...

    async def remove(self) -> None:
        """Delete a job that is not open, and is not running."""

    async def clear(self) -> None:
        """Forget everything, as for a new job."""

    async def commit(self, batch: Batch, max_pages: int | None = None) -> Receipt:
        """Make a batch durable. Uniqueness and ``max_pages`` are decided here."""

    async def claim(self, wanted: Mapping[str, int]) -> Mapping[str, Claim]:
        """Lease up to so many pages of each host."""

    async def backlog(self) -> Mapping[str, Backlog]: ...

    async def known(self, ids: Collection[int]) -> set[int]:
        """Those of the pages that a new link would change nothing about."""

    async def requeue(self, state: State, reasons: Collection[Reason] = ()) -> int:
        """Queue again the pages in a state, or only those with these reasons."""

    async def revisit(
        self, priorities: Mapping[int, int], notes: Mapping[tuple[str, str], Any]
    ) -> None:
        """Start a refresh: forget the last one's changes, and queue these pages again.

        They keep their records until their results replace them.
        """

    async def tidy_refresh(self, unlinked: Collection[int]) -> int:
        """Remove these pages, and queue those with a dropped record whose key is now free."""

    def visited(self) -> AsyncIterator[Sequence[Visited]]: ...

    async def changes(self, after: int, limit: int) -> Sequence[tuple[int, str]]:
        """Like ``records``, for what the last refresh found: url, change, field, old and new."""

    async def requeue_stragglers(self) -> int:
        """Queue one page of each template that lost its audit, or else one suspect."""

    async def requeue_within_depth(self, depths: Mapping[int, int]) -> int:
        """Queue those of the pages that were skipped for their depth, at these depths."""

    def roots(self) -> AsyncIterator[Sequence[tuple[int, str, bool]]]:
        """The id and URL of each page at depth 0, and whether it is a seed or a seed's target."""

    async def edges(self, ids: Collection[int]) -> Sequence[Edges]:
        """The links of those pages that have any. A redirect counts as a free link."""

    async def notes(self, kind: str) -> dict[str, Any]: ...

    async def verdicts(self) -> dict[int, Tier]: ...

    async def records(
        self, after: int, limit: int, *, settled_only: bool = False
    ) -> Sequence[tuple[int, str]]:
        """Current records in order, each with its position. Positions are never reused."""

    async def count_records(self, up_to: int) -> int: ...

    async def records_version(self) -> str:
        """Differs whenever the current records do, short of a ``clear``. It must be cheap."""

    def record_pages(self) -> AsyncIterator[Sequence[tuple[int, int]]]:
        """The position and the page's id of each current record, in groups, in any order."""

    async def records_of(self, ids: Collection[int]) -> Sequence[tuple[int, str]]:
        """The current records of those pages, in order, each with its page's id."""

    def outcomes(self, state: State | None = None) -> AsyncIterator[Outcome]:
        """Every page, or those in a state, in the order in which they were found."""

    async def outcomes_of(self, ids: Collection[int]) -> dict[int, Outcome]: ...

    def links(self) -> AsyncIterator[Sequence[tuple[int, Sequence[int]]]]:
        """Each page that was read, with every page that it links to, in groups."""

    def accounts(self) -> AsyncIterator[Account]:
        """In the order of the list."""

    def drops(self) -> AsyncIterator[tuple[str, str]]:
        """The page's URL and the cause, for each dropped record."""

    def kept_pages(self) -> AsyncIterator[Sequence[tuple[int, KeptPage]]]:
        """In groups, each with its page's id."""

    async def replace_records(
        self, results: AsyncIterable[tuple[int, Yield]], notes: Mapping[tuple[str, str], Any]
    ) -> None:
        """Give the job these records, by page id, in place of all that it has."""

    async def tally(self) -> Tally: ...

    async def traffic(self, hosts: int) -> Traffic:
        """With so many of the hosts that had the most requests."""
