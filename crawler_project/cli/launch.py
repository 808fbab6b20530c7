"""Start a job from a command's flags."""

import sys
from collections.abc import Mapping
from typing import Any

from crawler_project.cli.flags import arguments_of, pairs
from crawler_project.job.location import location_of
from crawler_project.job.readers.merge import read_options
from crawler_project.operations.run import launch, relaunch


def start(spider: str, flags: dict[str, Any], **arguments: Any) -> int:
    """Run a spider. With no output, and standard output redirected, records are printed there."""
    settings = settings_of(flags)
    arguments = outputs_of(flags) | arguments_of(flags) | arguments
    if not (sys.stdout.isatty() or settings.get("FEEDS") or read_options(arguments).output):
        arguments["output"] = {"path": "-", "format": "jsonl"}
    return launch(spider, arguments, settings)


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
    return relaunch(location, outputs_of(flags) | arguments_of(flags), settings)


def outputs_of(flags: dict[str, Any]) -> dict[str, Any]:
    """Take ``-o`` out of ``flags``, as the job's option."""
    if not (texts := flags.pop("output", ())):
        return {}
    from crawler_project.operations.export import parse_output

    outputs = map(parse_output, texts)
    return {"output": [output.model_dump(mode="json", exclude_defaults=True) for output in outputs]}
