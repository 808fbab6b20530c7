"""What a caller and its child process say to each other.

The child is sent an ``RunRequest``, and then commands. It answers the order and each command but
``STOP`` with ``None`` or an error, in turn, and its last word is an ``RunResult``.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from crawler_project.errors import TiercrawlError
from crawler_project.job.location import JobLocation


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    spider: str | None = None
    """Without one, the job at ``location`` runs as it was last started."""
    location: JobLocation
    arguments: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    paused: bool = False
    proxies: Sequence[str] = ()
    has_news: bool = False
    """Seeds are about to be added, so it is no mistake that the job has finished."""


class CommandKind(Enum):
    PAUSE = auto()
    RESUME = auto()
    STOP = auto()
    ADD_SEEDS = auto()
    ADD_PROXIES = auto()


class RunCommand(NamedTuple):
    verb: CommandKind
    values: Sequence[str] = ()


class RunResult(NamedTuple):
    error: TiercrawlError | None = None
    was_stopped: bool = False


class NothingFetchedError(TiercrawlError):
    """The job ran to its end, and every page failed or was skipped."""
