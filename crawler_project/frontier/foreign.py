"""Page errors as the exceptions that another project's errbacks know."""

from scrapy import exceptions

from crawler_project.errors import PageError
from crawler_project.reasons import Reason

_EXCEPTIONS: dict[Reason, type[Exception]] = {
    Reason.DNS: exceptions.CannotResolveHostError,
    Reason.REFUSED: exceptions.DownloadConnectionRefusedError,
    Reason.TIMEOUT: exceptions.DownloadTimeoutError,
    Reason.TOO_LARGE: exceptions.DownloadCancelledError,
    Reason.ROBOTS: exceptions.IgnoreRequest,
    Reason.ROBOTS_UNAVAILABLE: exceptions.IgnoreRequest,
    Reason.PRIVATE_ADDRESS: exceptions.IgnoreRequest,
}


def as_scrapy_raises(error: PageError) -> Exception:
    raised = _EXCEPTIONS.get(error.reason, exceptions.DownloadFailedError)(str(error))
    raised.__cause__ = error
    return raised
