"""The results of ``search`` and ``related``."""

from dataclasses import dataclass

from crawler_project.errors import UsageError


@dataclass(frozen=True, slots=True)
class Hit:
    """A page that matches a search."""

    url: str
    title: str | None
    snippet: str
    """Plain text, on one line."""
    score: float
    """Relative to the best hit, which has 1."""
    highlights: tuple[tuple[int, int], ...]
    """The start and end of each match in the snippet."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A page that is related to a given one."""

    url: str
    title: str | None
    score: float
    """From 0 to 1."""
    shared_words: tuple[str, ...]
    """The most telling ones, without case or accents."""


def check_limit(limit: int) -> None:
    if limit < 1:
        raise UsageError(f"the limit must be 1 or more, not {limit}")
