"""Start a job from a command's flags."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from scrapy.crawler import Crawler

from crawler_project.cli.changes import print_last_refresh
from crawler_project.cli.flags import arguments_of, pairs
from crawler_project.exporters.registry import STDOUT
from crawler_project.job.location import location_of
from crawler_project.job.readers.merge import read_options
from crawler_project.job.run import JobRun
from crawler_project.operations.run import Prepare, failed_on, launch, relaunch
from crawler_project.operations.snapshots import read_here


def start(spider: str, flags: dict[str, Any], **arguments: Any) -> int:
    """Run a spider. With no output, and standard output redirected, records are printed there."""
    settings = settings_of(flags)
    arguments = outputs_of(flags) | arguments_of(flags) | arguments
    if not (sys.stdout.isatty() or settings.get("FEEDS") or read_options(arguments).output):
        arguments["output"] = {"path": "-", "format": "jsonl"}
    return _with_changes(partial(launch, spider, arguments, settings))


def settings_of(flags: dict[str, Any]) -> dict[str, Any]:
    """Take out of ``flags`` all that are Scrapy settings."""
    port = flags.pop("metrics_port", None)
    chosen: Mapping[str, Any] = {
        "JOBDIR": flags.pop("job_dir", None),
        "TIERCRAWL_VERBOSE": flags.pop("verbose", None),
        "TIERCRAWL_LOG_FORMAT": flags.pop("log_format", None),
        "PROMETHEUS_ENABLED": bool(port),
        "PROMETHEUS_PORT": port,
    }
    return pairs("-s", flags.pop("setting", ())) | {k: v for k, v in chosen.items() if v}


def start_again(job: str, flags: dict[str, Any], for_this_run: Mapping[str, Any]) -> int:
    """Run a saved job again, with the changes in ``flags`` and the settings ``for_this_run``."""
    settings = settings_of(flags) | dict(for_this_run)
    location = location_of(job, flags.pop("store"))
    arguments = outputs_of(flags) | arguments_of(flags)
    return _with_changes(partial(relaunch, location, arguments, settings))


def _with_changes(run: Callable[[Prepare], int]) -> int:
    """Print the changes that the run failed on: to standard output, unless records went there."""
    crawlers: list[Crawler] = []
    if (status := run(crawlers.append)) == 3:
        job, feeds = JobRun.of(crawlers[0]), crawlers[0].settings.getdict("FEEDS")
        if "changed" in failed_on(job, None):
            read_here(job.location, partial(print_last_refresh, err=STDOUT in feeds))
    return status


def outputs_of(flags: dict[str, Any]) -> dict[str, Any]:
    """Take ``-o`` out of ``flags``, as the job's option."""
    if not (texts := flags.pop("output", ())):
        return {}
    from crawler_project.operations.export import parse_output

    outputs = map(parse_output, texts)
    return {"output": [output.model_dump(mode="json", exclude_defaults=True) for output in outputs]}
