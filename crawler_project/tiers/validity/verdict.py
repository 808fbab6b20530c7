"""What a validity check is given, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from crawler_project.reasons import Reason
from crawler_project.tiers.tier import Tier
from crawler_project.web.page import Page


class Action(StrEnum):
    """What to do with a page: keep it, try the next tier, fetch it again later, or give up."""

    ACCEPT = auto()
    ESCALATE = auto()
    RETRY = auto()
    FAIL = auto()


@dataclass(frozen=True)
class Verdict:
    """A validity check's decision, with the reason that the record and the log will show."""

    action: Action
    reason: Reason | None = None
    detail: str = ""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What a validity check is given to judge."""

    page: Page
    tier: Tier
    """The tier that gave the page."""
    min_body_bytes: int = 1024
    missing: Sequence[str] = ()
    """The ``require`` selectors that did not match."""
    turns_pages: bool = True
    """Whether a script pager's further pages belong to this one. Not if the job paginates."""


Check = Callable[[Evidence], Verdict | None]
"""A check answers ``None`` when it has no opinion."""
