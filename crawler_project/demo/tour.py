"""Crawl the demo site, and explain each page."""

import json
import tempfile
from collections.abc import Iterator
from typing import Any

from crawler_project.demo.trials import run_command
from crawler_project.errors import TiercrawlError

_MEANINGS = {
    "spa_shell": "an empty shell that a script fills",
    "audit": "it looked whole, but a browser found more",
    "canvas": "it needs a canvas, which Lightpanda lacks",
}


def tour(origin: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="tiercrawl-") as folder:
        crawl = run_command(
            *("crawl", origin, "--rate", "off", "--job-dir", folder, "--log-format", "text"),
            *("-a", "router.memory=false", "-s", "TIERCRAWL_PASSING=true"),
        )
        if crawl.returncode:
            raise TiercrawlError(f"the demo failed: {crawl.stderr.strip()}")
        others = run_command("failures", folder, "--all")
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
