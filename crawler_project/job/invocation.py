"""How a job was started, so that its id is enough to resume it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from crawler_project.job.location import without_passwords
from crawler_project.job.options.keys import expanded, long_key
from crawler_project.job.options.withheld import WITHHELD, withhold
from crawler_project.job.readers.arguments import REBUILT, SAVED_JOB_FILE, as_data
from crawler_project.job.readers.job_file import copy_to_save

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

    def secrets_among(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the ``given`` arguments and settings that were stored without a secret."""
        saved = self.arguments | self.settings
        return {name: one for name, one in given.items() if WITHHELD in str(saved.get(name))}


def invocation_of(
    spider: str, arguments: Mapping[str, Any], settings: BaseSettings
) -> JobInvocation:
    """Leaves out secrets, and what is meant for one run only."""
    given = {
        str(name): value.copy_to_dict() if isinstance(value, BaseSettings) else value
        for name, value in settings.items()
        if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]
    }
    text = arguments.get(SAVED_JOB_FILE)
    if arguments.get("config") and (path := expanded(arguments["config"])).is_file():
        text = without_passwords(copy_to_save(path))

    kept = {n: _without_secrets(n, v) for n, v in _lasting(arguments).items()}
    for name, value in (given := _lasting(given)).copy().items():
        if name.startswith("TIERCRAWL_"):
            given[name] = _without_secrets(name.removeprefix("TIERCRAWL_").lower(), value)
        elif "SECRET" in name:
            del given[name]  # Such as the key to a feed's storage.
    return JobInvocation(spider, kept, given, str(Path.cwd()), text)


def _without_secrets(name: str, value: Any) -> Any:
    key = long_key(name)
    if key[0] not in ("seeds", "session"):
        return value
    data = as_data(key, value, f"argument {name}")
    return value if (safe := withhold(key, data)) == data else safe


def _lasting(values: Mapping[str, Any]) -> dict[str, Any]:
    names = (name for name in values if name == REBUILT or not name.startswith("_"))
    lasting = {n: values[n] for n in names if n not in _FOR_ONE_RUN}
    return dict(json.loads(json.dumps(lasting, default=str, skipkeys=True)))
