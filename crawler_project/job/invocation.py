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

_FOR_ONE_RUN = {
    "TIERCRAWL_REVISIT",
    "if_finished",
    "JOBDIR",
    "store",
    "TIERCRAWL_STORE",
    "TIERCRAWL_RETRY_FAILED",
    "TIERCRAWL_VERBOSE",
}
_FOR_ONE_RUN |= {"TIERCRAWL_LOG_FORMAT", "LOG_INSTALL_ROOT_HANDLER", "LOG_FILE"}


class JobInvocation(NamedTuple):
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
    lasting = {
        name: value
        for name, value in values.items()
        if name not in _FOR_ONE_RUN
        and (name == REBUILT or not name.startswith("_"))
        and "SECRET" not in name
    }
    return dict(json.loads(json.dumps(lasting, default=str, skipkeys=True)))
