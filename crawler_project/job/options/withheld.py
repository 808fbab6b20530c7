"""Keeps the secrets of signing in and of seeds' bodies out of a job's stored options.

``http.auth`` and ``http.headers`` are stored as given: a resume by the job's id relies on them.
"""

import os
import re
from collections.abc import Iterator
from typing import Any

from crawler_project.errors import UsageError
from crawler_project.job.options.keys import Key, long_key
from crawler_project.job.options.seeds import SECRET_NAME

WITHHELD = "<not stored>"
"""Stands for a secret in a stored argument, setting or job file."""

_FIELDS = ("session", "login", "fields")
# Only the last word says what a field is: login[pin] and user_kennwort are passwords.
_PLAIN_FIELD = re.compile(
    r"(?!.*(?:pass|pw|secret|key|token))(?:u|log|.*(?:user|name|mail|login|remember_?(?:me)?)]?)$",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"(?<!\S)((?:\w+://)?[^\s/:@]*:)(?!//)([^\s/]+)(?=@)")
_VARIABLE = re.compile(r"(?<!\$)\$\{\w+\}")
_ONLY_VARIABLES = re.compile(rf"(?:\w+[ =])?(?:{_VARIABLE.pattern})+")


def withhold(key: Key, value: Any, *, in_file: bool = False) -> Any:
    """The value without its secrets. In a job file, ``${NAME}`` is no secret."""
    if isinstance(value, dict):
        inner = {name: (*key, str(name)) if key else long_key(str(name)) for name in value}
        return {name: withhold(inner[name], one, in_file=in_file) for name, one in value.items()}

    def is_literal(text: str) -> bool:
        return not (in_file and _ONLY_VARIABLES.fullmatch(text))

    if key[:1] == ("seeds",) and isinstance(value, list | tuple):
        return [withhold(key, one, in_file=in_file) for one in value]
    if key == ("session", "login", "url") and isinstance(value, str):
        return _URL_PASSWORD.sub(lambda m: m[1] + WITHHELD if is_literal(m[2]) else m[0], value)
    if value is None or not _is_secret(key, str(value)):
        return value
    return WITHHELD if is_literal(str(value)) else value


def _is_secret(key: Key, text: str) -> bool:

    if key[:2] in (("seeds", "form"), ("seeds", "json")):
        return bool(text) and any(map(SECRET_NAME.search, key[2:]))
    return key[:3] == _FIELDS and len(key) > 3 and not _PLAIN_FIELD.match(key[3])


def restore(options: dict[str, Any]) -> dict[str, Any]:
    """Fill in withheld secrets from the environment. Raises ``UsageError`` for any that are not."""
    missing: list[Key] = []

    def restored(key: Key, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: restored((*key, str(name)), one) for name, one in value.items()}
        if isinstance(value, list):
            return [restored(key, one) for one in value]
        if not isinstance(value, str) or WITHHELD not in value:
            return value
        if _variable_for(key) not in os.environ:
            missing.append(key)
        return value.replace(WITHHELD, os.environ.get(_variable_for(key), ""))

    whole: dict[str, Any] = restored((), options)
    if missing:
        raise UsageError("\n".join(_explained(missing)))
    return whole


def _variable_for(key: Key) -> str:
    return "TIERCRAWL_SECRET_" + re.sub(r"[\W_]+", "_", "_".join(key)).strip("_").upper()


def _explained(missing: list[Key]) -> Iterator[str]:
    for key in dict.fromkeys(missing):
        name = ".".join(key)
        what = f"the password in {name}" if key[-1] == "url" else name
        yield (
            f"{what} is secret, so the job has not stored it; "
            f"add -a {name}=…, or set the environment variable {_variable_for(key)}"
        )
