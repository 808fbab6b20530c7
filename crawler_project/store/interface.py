"""What a store does, split by role. Every call is asynchronous, batched and one transaction.

Exporters, search and status take a ``StoreReader`` or one of its parts. Only the frontier uses
the ``PageQueue``. All methods raise only ``StoreError``.
"""

from collections import Counter
from collections.abc import AsyncIterable, AsyncIterator, Collection, Mapping, Sequence
from typing import Protocol, TypeVar

from crawler_project.reasons import Reason
from crawler_project.refresh.changes import PageChange
from crawler_project.refresh.history import ChangeEntry
from crawler_project.store import values
from crawler_project.store.cluster import Coordinator, WorkerStatus
from crawler_project.store.notes import Note, NoteKind, NoteUpdates
from crawler_project.store.values import PageOutcome, PageState
from crawler_project.tiers.tier import Tier
from crawler_project.web.facts import PageFacts
from crawler_project.web.links import Link

T = TypeVar("T")


class NoteReader(Protocol):
    """The job's notes, which ``store.notes`` declares."""

    async def note(self, note: Note[T]) -> T | None: ...

    async def notes(self, kind: NoteKind[T]) -> dict[str, T]:
        """All of that kind, by key."""


class RecordReader(Protocol):
    """The job's records as JSON text, and what they were made from."""

    async def records(
        self, after: int, limit: int, *, settled_only: bool = False
    ) -> Sequence[tuple[int, str]]:
        """Current records in order, each with its position. Positions are never reused.

        With ``settled_only`` they end before the first that an audit may still replace.
        """

    async def item_records(
        self, after: int, limit: int, *, settled_only: bool = False
    ) -> Sequence[tuple[int, values.ItemRecord]]:
        """Like ``records``, for the run of an add-on spider."""

    async def count_records(self, up_to: int) -> int:
        """How many current records have a position up to this one."""

    async def last_position(self) -> int:
        """That of the newest record, or 0."""

    async def records_version(self) -> str:
        """Differs whenever the current records do, short of a ``clear``. It must be cheap."""

    def record_pages(self) -> AsyncIterator[Sequence[tuple[int, int]]]:
        """The position and the page's id of each current record, in groups, in any order."""

    async def records_of(self, ids: Collection[int]) -> Sequence[tuple[int, str]]:
        """The current records of those pages, in order, each with its page's id."""

    async def changes(self, after: int, limit: int) -> Sequence[tuple[int, str]]:
        """Like ``records``, for what the last refresh found: url, change, field, old and new.

        The limit counts pages, and the rows of a page share its position.
        """

    def history(
        self, since: float = 0, *, latest_only: bool = False, newest_first: bool = False
    ) -> AsyncIterator[ChangeEntry]:
        """What refreshes, or only the latest one, have found since a Unix time."""

    async def count_history(
        self, since: float = 0, *, latest_only: bool = False
    ) -> Counter[PageChange]: ...

    def drops(self) -> AsyncIterator[tuple[str, str]]:
        """The page's URL and the cause, for each dropped record."""

    def kept_pages(self) -> AsyncIterator[Sequence[tuple[int, values.KeptPage]]]:
        """In groups, each with its page's id."""

    def exchanges(self) -> AsyncIterator[tuple[int, int, bytes]]:
        """The page's id, the key and the data of each. Those of pages that are done come first."""

    async def count_unarchived(self) -> int:
        """How many pages are done and have no exchanges."""

    async def unjoined(self, join: int) -> Sequence[str]:
        """The records, as extracted, that the join with this id is for."""

    async def parts(self, keys: Collection[int]) -> dict[int, values.PartOutcome]:
        """Those of the detail pages and files that have ended, by key."""

    async def last_part(self, page: int) -> str | None:
        """What a part gave at its last visit, even while it is being revisited."""

    async def is_part(self, page: int) -> bool:
        """Whether a detail page has taken this page id."""

    async def kept_part(self, key: int) -> values.KeptPage | None: ...


class OutcomeReader(Protocol):
    """What became of each URL, and the totals."""

    def outcomes(self, state: PageState | None = None) -> AsyncIterator[PageOutcome]:
        """Every page, or those in a state, in the order in which they were found."""

    async def outcomes_of(self, ids: Collection[int]) -> dict[int, PageOutcome]: ...

    def input_outcomes(self) -> AsyncIterator[values.InputOutcome]:
        """For each line of the URL list, in its order."""

    def visited(self) -> AsyncIterator[Sequence[values.VisitedPage]]:
        """The pages that a refresh can revisit, in groups."""

    async def verdicts(self) -> dict[int, Tier]:
        """The tier that each audited template needs."""

    async def totals(self) -> values.JobTotals: ...

    async def fetch_stats(self, hosts: int) -> values.FetchStats:
        """With so many of the hosts that had the most requests."""


class LinkGraphReader(Protocol):
    """The links between the job's pages, as page ids."""

    def links(self) -> AsyncIterator[Sequence[tuple[int, Sequence[int]]]]:
        """Each page that was read, with every page that it links to, in groups."""

    async def edges(self, ids: Collection[int]) -> Sequence[values.PageLinks]:
        """The links of those pages that have any. A redirect counts as a free link."""

    def roots(self) -> AsyncIterator[Sequence[tuple[int, str, bool]]]:
        """The id and URL of each page at depth 0, and whether it is a seed or a seed's target."""


class FactReader(Protocol):
    """What each page's last visit showed, by the id of the URL that was asked for."""

    def facts(self) -> AsyncIterator[Sequence[tuple[int, PageFacts]]]:
        """In groups, in the order in which the pages were found."""

    async def facts_of(self, ids: Collection[int]) -> dict[int, PageFacts]: ...

    def without_facts(self) -> AsyncIterator[Sequence[int]]:
        """The pages that are done and have none, as in a job of store version 1, in groups."""


class StoreReader(NoteReader, RecordReader, OutcomeReader, LinkGraphReader, FactReader, Protocol):
    """Everything that can be asked of a job without changing it."""

    async def is_running(self) -> bool:
        """Whether some process has the job open for writing."""

    async def workers(self) -> Sequence[WorkerStatus]:
        """All that have ever shared the job."""


class PageQueue(Protocol):
    """The durable queue: pages are leased from it, and their results are committed to it."""

    async def commit(
        self, batch: values.CommitBatch, max_pages: int | None = None, per_host: int | None = None
    ) -> values.CommitReceipt:
        """Make a batch durable. Uniqueness and the limits on pages are decided here."""

    async def index_done_pages(self) -> None:
        """Make ``count_done`` and a commit with ``per_host`` quick. Only such jobs pay for it."""

    async def count_done(self, hosts: Collection[str]) -> Mapping[str, int]:
        """How many pages each host has done, if any. One that waits for a revisit counts."""

    async def claim(
        self, wanted: Mapping[str, int], *, parts_only: bool = False
    ) -> Mapping[str, values.HostClaim]:
        """Lease up to so many pages of each host, or only detail pages, files and joins."""

    async def backlog(self) -> Mapping[str, values.HostBacklog]:
        """The hosts that have queued pages."""

    async def known(self, ids: Collection[int]) -> set[int]:
        """Those of the pages that a new link would change nothing about."""

    async def claim_redirect(self, lease: values.PageLease, target: Link) -> bool:
        """Take a redirect's target for the leased page, at once. False if another page has it."""

    async def set_strikes(self, lease: values.PageLease, strikes: int) -> None:
        """Say what a suspect page's ``strikes`` will be if the process dies now."""

    def record_stop(self) -> None:
        """Have no page blamed if the process dies from now on. A signal's handler may call it."""

    async def requeue(self, state: PageState, reasons: Collection[Reason] = ()) -> int:
        """Queue again the pages in a state, or only those with these reasons."""

    async def requeue_deferred(self) -> int:
        """Queue one page of each template that lost its audit, or else one suspect page.

        If the template is noted as unproven, all its pages are queued, once.
        """

    async def requeue_within_depth(self, depths: Mapping[int, int]) -> int:
        """Queue those of the pages that were skipped for their depth, at these depths."""

    async def revisit(
        self, priorities: Mapping[int, int], notes: NoteUpdates, forget_before: float = 0
    ) -> None:
        """Start a refresh: forget the history before a Unix time, and queue these pages again.

        They keep their records until their results replace them.
        """

    async def replace_anchor_failures(self, failures: Sequence[values.QueueEntry]) -> None:
        """Make these the job's only failures with the reason ``anchor``."""

    async def finish_refresh(self, unlinked: Collection[int]) -> int:
        """Remove these pages, and queue those with a dropped record whose key is now free."""


class JobStore(StoreReader, PageQueue, Protocol):
    """A whole backend: both roles, and opening, closing and removing the job."""

    @property
    def coordinator(self) -> Coordinator | None:
        """If workers share the job. Each then claims only from the hosts that it was granted."""

    async def open(self) -> None:
        """Take the job for writing, and see to it that the leases of a run that died come back."""

    async def open_exclusive(self) -> None:
        """Take a job that exists and is not running, and keep it from starting."""

    async def open_to_read(self) -> None:
        """Take no lock, and see the job as it is now for as long as the store stays open."""

    async def close(self) -> None: ...

    async def remove(self) -> None:
        """Delete a job that is not open, and is not running."""

    async def clear(self) -> None:
        """Forget everything, as for a new job."""

    async def replace_records(
        self, results: AsyncIterable[tuple[int, values.PageRecords]], notes: NoteUpdates
    ) -> None:
        """Give the job these records, by page id, in place of all that it has."""
