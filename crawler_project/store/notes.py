"""Every note that is kept with a job, with its stored name and the type of its JSON value.

Stored jobs depend on these spellings. What is kept with a single page is in ``meta``.
"""

from typing import Any, Generic, NamedTuple, NotRequired, TypedDict, TypeVar

T = TypeVar("T")


class Note(NamedTuple, Generic[T]):
    """The name of one stored value of type ``T``."""

    kind: str
    key: str


class NoteKind(str, Generic[T]):
    """The name of a group of notes, such as one for each host, whose values are of type ``T``."""

    def note(self, key: str) -> Note[T]:
        return Note(self, key)


NoteUpdates = dict[Note[Any], Any]
"""New values by note. ``None`` removes one."""


class RefreshState(TypedDict):
    """The job's latest refresh."""

    started_at: float
    ceiling: int | None
    """What ``max_pages`` is raised to, so that every revisited page has room."""
    fail_on: NotRequired[list[str]]
    """As it was when the refresh began, which holds until it ends."""


class ReadingRules(TypedDict):
    """The ``version`` of the rules that read every record whose position is ``after`` this one."""

    version: int
    after: int | None
    """``None`` if the job began under these rules."""


class ListProgress(TypedDict, total=False):
    """How much of the list with this ``digest`` is queued: up to a ``line``, or the ``whole``."""

    digest: str
    line: int
    whole: bool


class SignInState(TypedDict):
    """The job's latest attempt at ``session.login``."""

    count: int
    """How many have succeeded."""
    page: str | None
    """Where it led, if that can be asked for again to see whether the session holds."""
    refused: str | None
    """In a shared job, a short mark of the fields if the site refused them."""
    at: float


JOB = NoteKind[Any]("job")
"""The kind of the single notes below, which describe the job itself."""
MEANING: Note[dict[str, Any]] = JOB.note("meaning")
"""The spider, and the options that may not change on a resume, by dotted key."""
INVOCATION: Note[list[Any]] = JOB.note("invocation")
"""The fields of a ``JobInvocation``. An add-on spider's job has none."""
LIMITS: Note[dict[str, Any]] = JOB.note("limits")
"""Those of the last run, by which a resume knows which were raised."""
INTERVALS: Note[dict[str, float]] = JOB.note("intervals")
"""The last run's ``refresh`` options."""
CHUNK_SIZE: Note[int] = JOB.note("chunk_size")
"""The last run's ``chunks.size``, which an export goes by."""
STARTED_AT: Note[float] = JOB.note("started_at")
FINISHED_AT: Note[float] = JOB.note("finished_at")
FETCHED_NOTHING: Note[bool] = JOB.note("fruitless")
SEEDED: Note[bool] = JOB.note("seeded")
"""All seeds are queued. For an add-on spider: its ``start()`` has run to the end."""
LIST_PROGRESS: Note[ListProgress] = JOB.note("list")
REFRESH: Note[RefreshState] = JOB.note("refresh")
REFRESH_BEFORE_HISTORY: Note[RefreshState] = JOB.note("refresh_before_history")
"""The one refresh whose changes a job of store version 1 had kept."""
FORGOTTEN_UNTIL: Note[float] = JOB.note("forgotten_until")
"""The time of the newest change that ``refresh.history`` has removed."""
READING_RULES: Note[ReadingRules] = JOB.note("reading_rules")
"""A job from before the rules had versions has none."""
ANSWERING_ORIGINS: Note[list[str]] = JOB.note("witnesses")
"""Origins that have answered, which tell a dead host from an outage of the network."""
RECORDS_AMENDED: Note[bool] = JOB.note("amended")
"""Some record has gained metadata in place, so what was streamed of it may be out of date."""
LANGUAGE: Note[str] = JOB.note("language")
"""The last run's ``Accept-Language``. A job of store version 1 has none, and sent ``en``."""
COOKIES_FILE_DIGEST: Note[str] = JOB.note("cookies_file")
HAS_ITEM_CLASSES: Note[bool] = JOB.note("_item_classes")
"""The items that store version 1 has carry the names of their classes."""

START_ITEMS = NoteKind[bool]("start_items")
"""By a digest of each: the items from an add-on spider's ``start()`` that have been handled."""
ADDED_SEEDS = NoteKind[bool]("added_seeds")
"""By URL: the seeds that were added while the job ran."""
SCOPE = NoteKind[bool]("scope")
"""By URL: where seeds redirected to, which widens the scope."""
ACTING_LINKS = NoteKind[str]("acting_links")
"""By page id: the markup which showed that a link acts, where its URL does not."""
REDIRECT_CHAINS = NoteKind[list[str]]("redirect_chains")
"""By page id: the URLs by which a duplicate was redirected to its original."""
LISTED_ORIGINS = NoteKind[str]("listed_origins")
"""By origin of a list's URL: the ``Authorization`` header that its row gave, or nothing."""
COOKIES = NoteKind[list[dict[str, Any]]]("cookies")
"""By domain: the fields of each cookie."""
SIGN_IN = NoteKind[SignInState]("sign_in")
"""One note with an empty key. It is not of the kind ``JOB``, so that other workers hear of it."""
ZONES = NoteKind[bool]("zones")
"""By name: the private networks that seeds have opened to the job."""
PAUSES = NoteKind[float]("pauses")
"""By host: the Unix time at which its ``Retry-After`` ends."""
UNPROVEN = NoteKind[bool]("unproven")
"""By template: its audits so far have all had a failed request."""
PRESUMED = NoteKind[bool]("presumed")
"""By template: its provisional records were released with no verdict, as after a kill."""
SHORT_PAGES = NoteKind[dict[str, list[int]]]("short_pages")
"""By host: the ids of the pages that showed each short text, by the text's digest."""
OUTPUTS = NoteKind[dict[str, Any]]("outputs")
"""By path: which part of the file the job wrote. Each machine has its own."""
DRIFT = NoteKind[dict[str, Any]]("drift")
"""By group of pages: how often each field has filled."""
MODEL_CACHE = NoteKind[Any]("llm")
"""The language model's count of calls, its answers, and the rules learnt from them."""

VERDICTS = NoteKind[bool]("verdicts")
"""Only sent between workers: a template's promotion, whose key is the template and the tier."""
COUNTS = NoteKind[dict[str, int]]("counts")
"""Only sent between workers: what the job's totals have gained since this worker joined."""
