"""Values that could not be read. A record lists them in its metadata."""

from typing import Any, NamedTuple

from crawler_project.errors import UnreadableError

DETAIL = "detail"
DOWNLOAD = "download"


class FieldProblem(NamedTuple):
    """A field whose value could not be read, with the step that failed and why."""

    field: str
    step: str
    """``extract``, ``DETAIL``, ``DOWNLOAD``, or the step of cleaning."""
    reason: str
    original: Any = None


class AmbiguousValueError(UnreadableError):
    """A value is of the type that was asked for, but has several readings, as 03/04/2024 has."""
