"""What an option's annotation can declare about it, besides its type.

An option is declared once, as a field of the model: these marks go in its ``Annotated``, and its
description is the docstring below it. The readers, the resume check, the schema and the reference
are all derived from that.
"""

from dataclasses import dataclass
from enum import Enum, auto

from pydantic import Field

from crawler_project.reasons import Reason

SECRET = Field(repr=False)
"""Marks an option that may hold a password, and so is left out when options are printed."""


class OnResume(Enum):
    """Marks an option that decides what a job's records mean. Any other may change on a resume."""

    FIXED = auto()
    REEXTRACT = auto()
    """It changes only through ``tiercrawl extract``, which makes the records again."""


class ReadAs(Enum):
    """How an option's text is read. Unmarked text that starts with ``[`` or ``{`` is YAML."""

    TEXT = auto()
    """Never as YAML."""
    SELECTOR = auto()
    """As a CSS selector if it is one, like ``[data-code]``. This covers the keys below it too."""
    URLS = auto()
    """As a URL if it starts with an IPv6 address."""
    PROGRAM = auto()
    """As a path only if it has a slash, since a bare name is looked up on ``PATH``."""
    OUTPUT = auto()
    """As a path, unless it is a URL or standard output."""


@dataclass(frozen=True)
class ShortName:
    """A top-level key that stands for the option."""

    name: str


@dataclass(frozen=True)
class SkipReason:
    """The reason of the URLs that a limit stops. They are queued again when it is raised."""

    reason: Reason
