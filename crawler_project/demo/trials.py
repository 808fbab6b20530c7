"""Crawl the demo site in a child process, to show the tiers or to check that each works."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crawler_project.demo.site import serving
from crawler_project.errors import TiercrawlError
from crawler_project.job.folders import home
from crawler_project.tiers.tier import Tier


def _tiercrawl(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-P", "-m", "crawler_project.cli", *arguments]
    # The site is on loopback, which a proxy would not reach.
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def tier_problem(tier: Tier) -> str | None:
    """Why the tier does not give a page that needs it, or ``None``."""
    path, words = ("/guide", "lumens") if tier is Tier.HTTP else ("/offers", "paper lanterns")
    with serving() as origin:
        run = _tiercrawl(
            *("scrape", origin + path, "--force-tier", tier, "--content", "text", "--rate", "off"),
            *("--log-format", "text", "-a", "http.attempts=1", "-a", "router.memory=false"),
        )
    if run.returncode:
        return run.stderr.strip().rpartition(f"{path}: ")[2] or f"exit status {run.returncode}"
    return None if words in json.loads(run.stdout)["text"] else "the page came out incomplete"


def home_problem() -> str | None:
    """Why ``TIERCRAWL_HOME`` cannot be written to, or ``None``."""
    try:
        home().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        return f"{error.strerror}; set TIERCRAWL_HOME to a folder that you can write to"
    return None


_MEANINGS = {
    "spa_shell": "an empty shell that a script fills",
    "audit": "it looked whole, but a browser found more",
    "canvas": "it needs a canvas, which Lightpanda lacks",
}


def tier_table(origin: str, report: Path) -> Iterator[str]:
    """Crawl the demo site, and give the lines of a table of each page, its tier and the reason.

    The site's report is written to ``report``.
    """
    with tempfile.TemporaryDirectory(prefix="tiercrawl-") as parent:
        folder = str(Path(parent, "demo"))
        crawl = _tiercrawl(
            *("crawl", origin, "--rate", "off", "--job-dir", folder, "--log-format", "text"),
            *("-a", "router.memory=false", "-s", "TIERCRAWL_PASSING=true"),
        )
        if crawl.returncode:
            raise TiercrawlError(f"the demo failed: {crawl.stderr.strip()}")
        others = _tiercrawl("failures", folder, "--all")
        if (written := _tiercrawl("report", folder, "-o", str(report))).returncode:
            raise TiercrawlError(f"the demo failed: {written.stderr.strip()}")
    rows = [(record["url"], record["tier"], _why(record)) for record in _lines(crawl.stdout)]
    rows += [
        (other["url"], other["outcome"], f"{other['reason']}: {other['detail']}")
        for other in _lines(others.stdout)
    ]
    yield f"{'PAGE':<15}{'TIER':<12}WHY"
    for url, tier, why in sorted(rows):
        yield f"{url.removeprefix(origin):<15}{tier:<12}{why}"


def _lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.splitlines()]


def _why(record: dict[str, Any]) -> str:
    if not (escalations := record["metadata"]["escalations"]):
        return "the HTML was the whole page"
    reason = escalations[-1]["reason"]
    return f"{reason}: {_MEANINGS[reason]}" if reason in _MEANINGS else str(reason)
