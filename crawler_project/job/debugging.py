"""Scrapy's commands for trying a page or a callback: ``shell``, ``fetch``, ``parse``, ``check``."""

import atexit
import shutil
import tempfile
import traceback
from typing import Any

from scrapy.crawler import Crawler


def is_debugging(crawler: Crawler) -> bool:
    """Whether one of them runs the crawler. Ask while the crawler's settings are applied."""
    if crawler.spider:
        return crawler.spider.start.__module__.startswith("scrapy.commands")
    # The shell makes its spider later, and a project may override all its settings.
    callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    return "scrapy.commands.shell" in callers


def temporary_job_settings() -> dict[str, Any]:
    """Those of a job that lasts as long as the process, so that the project's own is left alone."""
    folder = tempfile.mkdtemp(prefix="tiercrawl-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    elsewhere = ("TIERCRAWL_STORE", "TIERCRAWL_JOB", "TIERCRAWL_OUTPUT")
    return {"JOBDIR": folder, "TIERCRAWL_PASSING": True} | dict.fromkeys(elsewhere, "")
