"""What a report shows. Every list is bounded, and a ``Listing`` says how long it would be.

Every string is plain text, and any of them may come from a crawled page.
"""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Generic, TypeVar

T_co = TypeVar("T_co", covariant=True)


class Severity(StrEnum):
    """How soon a finding should be mended, from the soonest."""

    ERROR = auto()
    WARNING = auto()
    NOTICE = auto()


@dataclass(frozen=True, slots=True)
class Listing(Generic[T_co]):
    """The first ``items`` of ``total``."""

    items: tuple[T_co, ...] = ()
    total: int = 0

    @property
    def omitted(self) -> int:
        return self.total - len(self.items)


@dataclass(frozen=True, slots=True)
class FindingKind:
    """A kind of fault, explained to the owner of the site."""

    name: str
    severity: Severity
    category: str
    title: str
    why: str
    fix: str


@dataclass(frozen=True, slots=True)
class Referrer:
    """A page or sitemap that names a finding's URL, with the link's text where it is known."""

    url: str
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """One kind of fault at one URL."""

    url: str
    detail: str
    referrers: Listing[Referrer] = Listing()


@dataclass(frozen=True, slots=True)
class FindingGroup:
    """The findings of one kind, those with the most referrers first."""

    kind: FindingKind
    findings: Listing[Finding]


@dataclass(frozen=True, slots=True)
class Bar:
    """One value of a chart. ``severity`` marks a value that is bad news."""

    label: str
    count: int
    severity: Severity | None = None


@dataclass(frozen=True, slots=True)
class Chart:
    """How many pages have each value, in the order to draw them."""

    title: str
    bars: tuple[Bar, ...]


@dataclass(frozen=True, slots=True)
class TreeNode:
    """An origin or a path segment. The counts include everything below it, shown or not."""

    name: str
    url: str | None
    """The page at this very path, if one was fetched."""
    title: str | None
    status_code: int | None
    pages: int
    findings: int
    children: "Listing[TreeNode]" = Listing()


@dataclass(frozen=True, slots=True)
class FieldFill:
    """How many of the job's ``records`` have a value in a field."""

    name: str
    filled: int
    records: int
    samples: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ScriptedTemplate:
    """Pages of one template that are empty or partial without JavaScript."""

    name: str
    empty: int
    partial: int
    pages: Listing[Finding]


@dataclass(frozen=True, slots=True)
class ReasonGroup:
    """The pages that failed, or are incomplete, for one reason."""

    reason: str
    explanation: str
    pages: Listing[Finding]


@dataclass(frozen=True, slots=True)
class Unknown:
    """Something that the report could not check, why not, and what would let it."""

    subject: str
    cause: str
    remedy: str


@dataclass(frozen=True, slots=True)
class ChangedField:
    """A field's old and new value, as text. None is a field with no value."""

    name: str
    old: str | None
    new: str | None


@dataclass(frozen=True, slots=True)
class ChangedPage:
    """What a refresh found of a page. ``change`` is ``added``, ``removed`` or ``changed``."""

    url: str
    change: str
    at: str
    fields: tuple[ChangedField, ...] = ()
    diff: str | None = None


@dataclass(frozen=True, slots=True)
class ChangeSummary:
    """What refreshes found, the latest first."""

    added: int
    removed: int
    changed: int
    pages: Listing[ChangedPage]


@dataclass(frozen=True, slots=True)
class CrawlOverview:
    """The job. Times are ISO 8601 in UTC."""

    job: str
    site: str
    state: str
    """``finished``, ``running`` or ``interrupted``."""
    started_at: str | None
    finished_at: str | None
    written_at: str
    pages: int
    records: int
    failed: int
    skipped: int
    queued: int


@dataclass(frozen=True, slots=True)
class SiteReport:
    """Everything on the report's page."""

    overview: CrawlOverview
    groups: tuple[FindingGroup, ...] = ()
    """The kinds that were found, in the order to mend them."""
    passed: tuple[FindingKind, ...] = ()
    """The kinds that were looked for and not found."""
    unknowns: tuple[Unknown, ...] = ()
    templates: Listing[ScriptedTemplate] = Listing()
    charts: tuple[Chart, ...] = ()
    tree: Listing[TreeNode] = Listing()
    fields: Listing[FieldFill] = Listing()
    failures: tuple[ReasonGroup, ...] = ()
    incomplete: tuple[ReasonGroup, ...] = ()
    changes: ChangeSummary | None = None
    """None if the job was never refreshed."""
