"""How a job was started, so that its id is enough to resume it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from crawler_project.job.location import without_passwords
from crawler_project.job.options.keys import expanded

SAVED_JOB_FILE = "_saved_job_file"
"""The argument that stands in for a job file which is gone."""

REBUILT = "_rebuilt"
"""The argument with the rules that the records were last made again by, which beat all others."""

_FOR_ONE_RUN = {"if_finished", "store", "JOBDIR", "LOG_INSTALL_ROOT_HANDLER", "LOG_FILE"}
_FOR_ONE_RUN |= {"TIERCRAWL_REVISIT", "TIERCRAWL_STORE", "TIERCRAWL_RETRY_FAILED"}
_FOR_ONE_RUN |= {"TIERCRAWL_VERBOSE", "TIERCRAWL_LOG_FORMAT"}


class JobInvocation(NamedTuple):
    """The spider, arguments and settings that a job was started with, as it stores them."""

    spider: str
    arguments: dict[str, Any]
    settings: dict[str, Any]
    folder: str
    """What relative paths among them start from."""
    job_file: str | None
    """Its bytes as Latin-1, in case it is gone by then. ``${ENV}`` is not filled in."""


def invocation_of(
    spider: str, arguments: Mapping[str, Any], settings: BaseSettings
) -> JobInvocation:
    """Leaves out secret settings, and what is meant for one run only."""
    given = {
        str(name): value.copy_to_dict() if isinstance(value, BaseSettings) else value
        for name, value in settings.items()
        if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]
    }
    text = arguments.get(SAVED_JOB_FILE)
    if arguments.get("config") and (path := expanded(arguments["config"])).is_file():
        text = without_passwords(path.read_bytes().decode("latin-1"))
    return JobInvocation(spider, _lasting(arguments), _lasting(given), str(Path.cwd()), text)


def _lasting(values: Mapping[str, Any]) -> dict[str, Any]:
    names = (name for name in values if name == REBUILT or not name.startswith("_"))
    lasting = {n: values[n] for n in names if n not in _FOR_ONE_RUN and "SECRET" not in n}
    return dict(json.loads(json.dumps(lasting, default=str, skipkeys=True)))
