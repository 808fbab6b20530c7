"""Errors whose message is written for the user, and is shown without a traceback."""

import re

from crawler_project.reasons import Reason


class TiercrawlError(Exception):
    """The job could not be done."""

    exit_status = 1


class UsageError(TiercrawlError):
    """An option, a job file or an input file is wrong."""

    exit_status = 2


class StoreError(TiercrawlError):
    """The job's store cannot be opened, read or written."""


class OutputError(TiercrawlError):
    """An output cannot be written."""


class SignInError(TiercrawlError):
    """``session.login`` did not give a session."""


class PageError(Exception):
    """One page cannot be had. The job goes on, and tries it again if the error is ``transient``.

    ``scrapy_type`` is what Scrapy raises for the same failure, where the reason does not tell.
    """

    def __init__(
        self,
        reason: Reason,
        detail: str = "",
        *,
        transient: bool = False,
        scrapy_type: type[Exception] | None = None,
    ) -> None:
        super().__init__(f"{reason}: {detail}" if detail else str(reason))
        self.reason = reason
        self.detail = detail
        self.transient = transient
        self.scrapy_type = scrapy_type


class UnreachableError(PageError):
    """No connection could be made, which says something about the host and not the page."""


class UnsentError(PageError):
    """The request never reached the site, for a cause that another try avoids."""


class UnreadableError(ValueError):
    """A value cannot be read. The message says why in a few words, and never quotes it."""


class NestingError(PageError, UnreadableError):
    """HTML is nested too deeply to parse. That fails a page, and is a problem in a field."""

    def __init__(self, detail: str) -> None:
        super().__init__(Reason.TOO_DEEP, detail)

    def __reduce__(self) -> tuple[type["NestingError"], tuple[str]]:
        return NestingError, (self.detail,)


class ProxyRefusalError(UnsentError):
    """A proxy cannot be used as it was given, say for its password, so waiting will not help."""

    def __init__(self, detail: str, scrapy_type: type[Exception] | None = None) -> None:
        super().__init__(Reason.PROXY, detail, transient=True, scrapy_type=scrapy_type)


class SignedOutError(PageError):
    """The session has ended. The page stays queued, and the job signs in again or stops."""

    def __init__(self, url: str) -> None:
        super().__init__(
            Reason.SIGNED_OUT,
            f"{url} does not match session.check, so the session has ended; "
            "sign in, save the cookies again, and run the same command",
        )


_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff]")

NEEDS_MARKDOWN = (
    "chunks are cut from Markdown, and this job has none. Crawl into a new job with "
    "content=markdown, or if this one kept its pages, run `tiercrawl extract` with that option"
)


def printable(text: str) -> str:
    """Pages and servers have a hand in the text, so it must not be able to drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


def missing_extra(feature: str, extra: str) -> str:
    """The message for a feature whose optional dependencies are not installed."""
    return f"{feature} needs an extra: run pip install '.[{extra}]' in tiercrawl's source folder"
