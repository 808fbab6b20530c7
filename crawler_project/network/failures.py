"""Translation between Scrapy's download exceptions and ``PageError``."""

import logging

from scrapy import exceptions
from scrapy.exceptions import IgnoreRequest, ResponseDataLossError

from crawler_project.errors import PageError
from crawler_project.reasons import Reason

logger = logging.getLogger(__name__)

_FROM_OTHER_HANDLERS: dict[type, Reason] = {
    exceptions.CannotResolveHostError: Reason.DNS,
    exceptions.DownloadConnectionRefusedError: Reason.REFUSED,
    exceptions.DownloadTimeoutError: Reason.TIMEOUT,
    exceptions.DownloadCancelledError: Reason.TOO_LARGE,
    exceptions.DownloadFailedError: Reason.CONNECTION,
    exceptions.StopDownload: Reason.IGNORED,
}


def own_error(error: BaseException) -> PageError | None:
    """The ``PageError`` that an exception is, or that ``as_scrapy_raises`` made it from."""
    own = error if isinstance(error, PageError) else error.__cause__
    return own if isinstance(own, PageError) else None


def page_error(error: BaseException, *, logs: bool = True) -> PageError:
    """Any exception of a download as a ``PageError``. It ``logs`` one that is unexpected."""
    if own := own_error(error):
        return own
    if isinstance(error, IgnoreRequest):
        return PageError(Reason.IGNORED, str(error))
    if isinstance(error, ResponseDataLossError):
        return PageError(Reason.CONNECTION, "the reply was cut short", transient=True)
    if reason := _FROM_OTHER_HANDLERS.get(type(error)):
        return PageError(reason, str(error))
    if logs:
        logger.error("A download failed unexpectedly", exc_info=error)
    return PageError(Reason.ERROR, repr(error))


_EXCEPTIONS: dict[Reason, type[Exception]] = {
    Reason.DNS: exceptions.CannotResolveHostError,
    Reason.REFUSED: exceptions.DownloadConnectionRefusedError,
    Reason.TIMEOUT: exceptions.DownloadTimeoutError,
    Reason.TOO_LARGE: exceptions.DownloadCancelledError,
    Reason.MEDIA: exceptions.DownloadCancelledError,
    Reason.INVALID_URL: ValueError,
    Reason.ROBOTS: exceptions.IgnoreRequest,
    Reason.ROBOTS_UNAVAILABLE: exceptions.IgnoreRequest,
    Reason.PRIVATE_ADDRESS: exceptions.IgnoreRequest,
}


def as_scrapy_raises(error: PageError) -> Exception:
    """The exception that Scrapy itself raises for this failure, with ``error`` as its cause."""
    kind = error.scrapy_type or _EXCEPTIONS.get(error.reason, exceptions.DownloadFailedError)
    words = error.detail if error.scrapy_type else str(error)
    # Errbacks tell this IgnoreRequest from others only by its words.
    raised = kind("Forbidden by robots.txt" if error.reason is Reason.ROBOTS else words)
    raised.__cause__ = error
    return raised
