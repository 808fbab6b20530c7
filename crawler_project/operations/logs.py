"""Logs: readable on a terminal, and JSON lines anywhere else."""

import json
import logging
import sys
from collections.abc import Callable
from datetime import UTC, datetime

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from crawler_project.errors import UsageError, printable

SUMMARY = "crawler_project.extensions.summary"


class _StderrHandler(logging.Handler):
    """Writes to whatever ``sys.stderr`` is by then, which under the progress display is not it."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except Exception:
            self.handleError(record)


class _TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = "" if record.levelno == logging.INFO else f"{record.levelname.lower()}: "
        return printable(level + super().format(record))


class _JsonFormatter(logging.Formatter):
    def __init__(self, job_id: Callable[[], str | None]) -> None:
        super().__init__()
        self._job_id = job_id

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "job_id": self._job_id(),
            "url": None,
            "tier": None,
            "message": super().format(record),
        }
        return json.dumps(line | getattr(record, "facts", {}), default=str)


def _is_text(settings: BaseSettings) -> bool:
    chosen = settings.get("TIERCRAWL_LOG_FORMAT")
    if chosen not in (None, "text", "json"):
        raise UsageError("setting TIERCRAWL_LOG_FORMAT: should be text or json")
    return bool(chosen == "text" if chosen else sys.stderr.isatty() and not settings["LOG_FILE"])


def install(settings: BaseSettings, job_id: Callable[[], str | None]) -> None:
    """Take the place of Scrapy's handler. Its ``LOG_*`` settings keep their meaning."""
    handler: logging.Handler = _StderrHandler()
    if not settings.getbool("LOG_ENABLED"):
        handler = logging.NullHandler()
    elif path := settings["LOG_FILE"]:
        mode = "a" if settings.getbool("LOG_FILE_APPEND") else "w"
        try:
            handler = logging.FileHandler(path, mode, settings["LOG_ENCODING"])
        except OSError as error:
            raise UsageError(f"cannot write the log {path}: {error.strerror}") from None
    handler.setFormatter(_TextFormatter() if _is_text(settings) else _JsonFormatter(job_id))
    logging.root.addHandler(handler)
    level = settings["LOG_LEVEL"]
    try:
        for name in (None, "scrapy", "scrapy-playwright"):
            logging.getLogger(name).setLevel(level.upper() if isinstance(level, str) else level)
    except ValueError:
        raise UsageError(f"setting LOG_LEVEL: {level} is not a level") from None
    if (settings.getpriority("LOG_LEVEL") or 0) <= SETTINGS_PRIORITIES["project"]:
        logging.getLogger(SUMMARY).setLevel(logging.INFO)
    if settings.getbool("TIERCRAWL_VERBOSE"):
        logging.getLogger("crawler_project").setLevel(logging.INFO)
