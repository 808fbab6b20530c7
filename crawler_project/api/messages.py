"""The messages between a caller and its child process.

The child is sent its ``RunParameters``, and then commands. It answers those and each command but
``STOP`` with ``None`` or an error, in turn. Its last message is a ``RunResult``.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from crawler_project.errors import TiercrawlError
from crawler_project.job.location import JobLocation


class RunParameters(NamedTuple):
    """The job that the child process is to run, and how."""

    location: JobLocation
    arguments: dict[str, Any]
    settings: dict[str, Any]
    proxies: Sequence[str]
    paused: bool
    spider: str | None = None
    """Without one, the job at ``location`` runs as it was last started."""
    adds_seeds: bool = False
    """Seeds are about to be added, so it is no mistake that the job has finished."""
    earlier: dict[str, Any] | None = None
    """The arguments and settings of the caller's earlier runs, whose secrets no job stores."""


class RunCommandKind(Enum):
    """What a caller can ask of a running job."""

    PAUSE = auto()
    RESUME = auto()
    STOP = auto()
    ADD_SEEDS = auto()
    ADD_PROXIES = auto()


class RunCommand(NamedTuple):
    """A command to a running job, with the seeds or proxies that it adds."""

    kind: RunCommandKind
    values: Sequence[str] = ()


class RunResult(NamedTuple):
    """How a run ended."""

    error: TiercrawlError | None = None
    was_stopped: bool = False
