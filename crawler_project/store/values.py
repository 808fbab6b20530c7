"""The values that pass to and from a store: queued pages, leases, results and totals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from crawler_project.reasons import BROKEN, Reason
from crawler_project.refresh.changes import NO_RULE_EFFECTS, PageChange, ReadingRuleEffects
from crawler_project.store.notes import NoteUpdates
from crawler_project.tiers.tier import Tier
from crawler_project.web.facts import PageFacts
from crawler_project.web.links import Link

SEED_PRIORITY = 1_000_000
PART_PRIORITY = 2_000_000
REVISIT_PRIORITY = 1_000_000_000
REPAIR_PRIORITY = 2_000_000_000

JOIN_HOST = "(joins)"
"""Stands for the host of the queue's joins, so that they wait for no real host's turn."""

KEPT_AFTER = "kept, after "
"""Starts the detail of a page that a refresh could not get, and is followed by the reason."""
NOT_UNIQUE = "unique: an earlier record has the same key"

RECORDLESS = (Reason.FILTERED, Reason.DROPPED)
"""Why a page that is done gave no record. Any other reason of such a page says what it lacks."""

REVERSIBLE_SKIPS = (
    Reason.NOT_FOLLOWED,
    Reason.DEPTH,
    Reason.OUT_OF_SCOPE,
    Reason.TRAP,
    Reason.ACTION,
)
"""These depend on the way to a page, so a better way queues it after all."""


class PageState(StrEnum):
    """Where a page is on its way through the queue, or how it ended."""

    QUEUED = auto()
    LEASED = auto()
    SUSPECT = auto()
    """In flight at several crashes, so it waits until it can be tried alone."""
    DONE = auto()
    READ = auto()
    """A sitemap: read for its URLs, and not a page of the job."""
    CHECKED = auto()
    """A link that was requested once to see that it works, and is not a page of the job."""
    JOINED = auto()
    """A detail page or a file: fetched for other pages' records, and not a page of the job."""
    WAITING = auto()
    """The join of a page's records, while some of their detail pages or files have not ended."""
    DUPLICATE = auto()
    FAILED = auto()
    SKIPPED = auto()


class QueueEntry(NamedTuple):
    """A URL that has been found."""

    id: int
    url: str
    host: str
    depth: int = 0
    priority: int = 0
    referrer: int | None = None
    request: str | None = None
    """How its request differs from a plain GET, as JSON."""
    state: PageState = PageState.QUEUED
    reason: Reason | None = None
    detail: str | None = None


class InputRow(NamedTuple):
    """A line of a URL list. Several may lead to one page."""

    line: int
    page: int
    text: str
    columns: str | None


class CacheValidators(NamedTuple):
    """What a conditional request needs, so that an unchanged page can answer 304."""

    final: int
    """The id of the URL that gave them."""
    etag: str | None
    last_modified: str | None


class VisitedPage(NamedTuple):
    """A page that has been requested, and so can be revisited."""

    id: int
    state: PageState
    checked_at: float
    history: str | None
    request: str | None
    part: int | None = None
    """Its key, if it is a detail page or a file."""


class EarlierReading(NamedTuple):
    """What the job has of a page that other reading rules may have read."""

    record: str | None
    """Its first."""
    kept: "KeptPage | None"


class PageLease(NamedTuple):
    """A queued page that one process has taken to fetch."""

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
    validators: CacheValidators | None = None
    """On a revisit, if a 304 would prove that the page is unchanged."""
    handoff: "Handoff | None" = None
    earlier: EarlierReading | None = None
    """On the first revisit since the reading rules changed."""
    strikes: int | None = None
    """For a suspect page, how many runs in a row have died while they worked on it alone."""


class Handoff(NamedTuple):
    """A visit that has come to another worker's host, as by a redirect, and goes on there."""

    host: str
    visit: str


class HostBacklog(NamedTuple):
    """The best of what a host has queued: new work before retries, then by priority."""

    rank: tuple[int, int]
    due: float = 0
    """The Unix time before which none of it may be tried."""

    def merged(self, other: "HostBacklog | None") -> "HostBacklog":
        if other is None:
            return self
        return HostBacklog(min(self.rank, other.rank), min(self.due, other.due))


class HostClaim(NamedTuple):
    """The pages that were just leased for a host, and what it still has queued."""

    leases: Sequence[PageLease]
    backlog: HostBacklog | None


class PageLinks(NamedTuple):
    """A page's links, as page ids."""

    free: Sequence[int] = ()
    """Followed without spending depth."""
    followed: Sequence[int] = ()
    others: Sequence[int] = ()


class FillCounts(NamedTuple):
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


class HttpExchange(NamedTuple):
    """A request and its response, with the page that a browser made of it, if one did."""

    key: int
    """A hash of the request and the response's status."""
    data: bytes
    """WARC records, each a gzip member."""
    response_id: str
    """By which a later record refers to the response. It is not stored."""


class PartOutcome(NamedTuple):
    """What became of a detail page or a file."""

    data: str | None
    """What it gave, as JSON, if it could be had."""
    reason: str | None = None
    detail: str | None = None

    @property
    def why(self) -> str:
        return ": ".join(filter(None, (self.reason, self.detail)))


class ItemRecord(str):
    """A record's JSON, with what it takes to build an add-on spider's item again.

    ``item`` is empty if the JSON says it all, and ``None`` in a record of store version 1.
    """

    item: str | None

    def __new__(cls, text: str, item: str | None) -> "ItemRecord":
        record = super().__new__(cls, text)
        record.item = item
        return record


@dataclass(eq=False, slots=True, kw_only=True)
class PageRecords:
    """A page's records, and those that it would have had."""

    records: list[str] = field(default_factory=list)
    keys: dict[int, Sequence[int]] = field(default_factory=dict)
    """By index in ``records``. A record is dropped if an earlier one has any of its keys."""
    drops: list[str] = field(default_factory=list)
    """Why each record that cleaning dropped was dropped."""
    fills: FillCounts | None = None
    unjoined: Sequence[str] = ()
    """The records as extracted, if they need detail pages or files."""
    needs: Mapping[int, QueueEntry | None] = field(default_factory=dict)
    """Those parts by key, each with the entry that queues it if it may be new."""
    part: str | None = None
    """What a detail page or a file gives to the records that need it, as JSON."""


@dataclass(eq=False, slots=True)
class PageResult(PageRecords):
    """What came of a lease. It replaces whatever the page had before."""

    lease: PageLease
    state: PageState = PageState.DONE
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
    redirects: Sequence[str] = ()
    """The URLs that led there."""
    fingerprint: int | None = None
    """Of the content, when pages with equal content are duplicates."""
    etag: str | None = None
    last_modified: str | None = None
    duration_ms: int | None = None
    edges: PageLinks | None = None
    facts: PageFacts | None = None
    kept: KeptPage | None = None
    rule_effects: ReadingRuleEffects = NO_RULE_EFFECTS
    """The differences from the page's last records that are no change of the page."""
    exchanges: tuple[HttpExchange, ...] = ()
    """One for each hop, if the run has a WARC output."""
    handoff: Handoff | None = None
    """For a page that is put back. Only a job that workers share has these."""


@dataclass(eq=False, slots=True)
class CommitBatch:
    """Everything that one transaction makes durable."""

    entries: list[QueueEntry] = field(default_factory=list)
    rows: list[InputRow] = field(default_factory=list)
    results: list[PageResult] = field(default_factory=list)
    pageless_records: list[str] = field(default_factory=list)
    """Records that no page gave, as from an add-on spider's ``start()``."""
    verdicts: dict[int, Tier] = field(default_factory=dict)
    """The tier that each template needs. Its pages from lower tiers are queued again."""
    repairs: set[int] = field(default_factory=set)
    """The ids of pages to queue again without their records, once the results are applied."""
    notes: NoteUpdates = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    """Added to the job's totals."""

    @property
    def changes_queue(self) -> bool:
        return bool(self.results or self.entries or self.verdicts or self.repairs)

    def __bool__(self) -> bool:
        return any(getattr(self, name) for name in self.__slots__)


class CommitReceipt(NamedTuple):
    """What the frontier must know after a commit."""

    queued: Mapping[str, HostBacklog]
    """The hosts that may have gained work."""
    done: int
    """Pages of the job that are done."""
    has_open_parts: bool = False
    """Whether a detail page, a file or a join is queued or leased."""


class JobTotals(NamedTuple):
    """Counts of a job's pages and records, over all its runs."""

    states: Counter[PageState]
    tiers: Counter[Tier]
    reasons: Counter[tuple[PageState, Reason]]
    counts: Counter[str]
    records: int
    dropped: Counter[str]
    """Records, by the cause."""
    fills: FillCounts
    changes: Counter[PageChange]

    @property
    def queued(self) -> int:
        states = self.states
        return states[PageState.QUEUED] + states[PageState.LEASED] + states[PageState.SUSPECT]

    @property
    def incomplete(self) -> Counter[Reason]:
        """The pages and detail pages that give records ``metadata.incomplete``, by its reason."""
        found: Counter[Reason] = Counter()
        for (state, why), count in self.reasons.items():
            if state in (PageState.DONE, PageState.JOINED) and why not in RECORDLESS:
                found[why] += count
        return found

    @property
    def broken(self) -> int:
        failed = sum(self.reasons[PageState.FAILED, reason] for reason in BROKEN)
        return failed + self.changes[PageChange.UNCHECKED]

    @property
    def fetched(self) -> int:
        states = self.states
        others = states[PageState.READ] + states[PageState.JOINED] + states[PageState.DUPLICATE]
        return states[PageState.DONE] + others


class FetchStats(NamedTuple):
    """How a job's pages were fetched: escalations, statuses, durations and hosts."""

    escalations: Counter[str]
    status_codes: Counter[int]
    durations: Mapping[Tier, Counter[int]]
    """How many pages took so many milliseconds."""
    hosts: Mapping[str, Mapping[PageState, int]]


class PageOutcome(NamedTuple):
    """What became of one URL."""

    id: int
    url: str
    state: PageState
    reason: Reason | None
    detail: str | None
    status_code: int | None
    depth: int
    referrer_id: int | None
    referrer: str | None
    original_id: int | None
    """For a duplicate, the page that holds the record."""
    original: str | None
    columns: Mapping[str, str]


class InputOutcome(NamedTuple):
    """What became of a line of a URL list."""

    row: InputRow
    outcome: PageOutcome
    records: Sequence[str]
    """The page's records, or those of its original if it is a duplicate."""
