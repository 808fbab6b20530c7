"""Values that could not be read. A record lists them in its metadata."""

from typing import Any, NamedTuple


class FieldProblem(NamedTuple):
    field: str
    step: str
    """``extract``, or the step of cleaning."""
    reason: str
    original: Any = None


class UnreadableError(ValueError):
    """The message is the reason, in a few words. It never quotes the value."""
