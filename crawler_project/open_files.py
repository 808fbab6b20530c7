"""The process's limit on open files, and how the job shares it out."""

import contextlib
import errno
import resource

_WANTED = 10_240
"""The most that every macOS allows."""
_RESERVED = 64
"""For the store, the outputs, name lookups and the pipes to browsers."""


def raise_limit() -> None:
    """macOS starts a process with 256, and most Linux systems with 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _WANTED:
        with contextlib.suppress(ValueError, OSError):
            wanted = _WANTED if hard < 0 else min(_WANTED, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def max_connections() -> int:
    """How many requests may be in flight, and also how many connections may be idle.

    Each kind gets a quarter. The rest is for browsers, and for tries of a host's other addresses.
    """
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(1, ((soft if soft >= 0 else 1 << 20) - _RESERVED) // 4)


def max_browser_pages() -> int:
    """For each browser. A page has up to 40 connections, which take two sockets each to relay."""
    return max(1, max_connections() // 48)


def ran_out(error: BaseException) -> bool:
    """Whether the cause of an error is that the process could open no more files."""
    return getattr(error.__cause__, "errno", None) in (errno.EMFILE, errno.ENFILE)
