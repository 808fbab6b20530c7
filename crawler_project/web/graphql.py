"""What GraphQL requests and replies say: errors, and Relay's connections."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

_STRINGS_AND_COMMENTS = re.compile(r'"(?:[^"\\]|\\.)*"|#.*')
_DEEPEST = 20


class ReplyErrors(NamedTuple):
    """The errors of a reply, and whether it has some data in spite of them."""

    message: str
    has_data: bool


def reply_errors(reply: object) -> ReplyErrors | None:
    """``None`` unless ``reply`` has the form of a GraphQL reply, and errors."""
    if not isinstance(reply, dict) or not reply.keys() <= {"data", "errors", "extensions"}:
        return None
    errors, data = reply.get("errors"), reply.get("data")
    if not (errors and isinstance(errors, list) and isinstance(errors[0], dict)):
        return None
    message = " ".join(str(errors[0].get("message", errors[0])).split())
    message += f" (and {len(errors) - 1} more)" * bool(errors[1:])
    return ReplyErrors(message, _has_value(data))


def _has_value(data: object, depth: int = 0) -> bool:
    if isinstance(data, dict) and depth < _DEEPEST:
        return any(_has_value(inner, depth + 1) for inner in data.values())
    return data is not None


def request_in(url: str) -> dict[str, Any] | None:
    """The GraphQL request in a URL's query, in the form that a POST would give it."""
    if "query=" not in url and "extensions=" not in url:
        return None
    params: dict[str, Any] = dict(parse_qsl(urlsplit(url).query))
    if "{" not in params.get("query", "") and "persistedQuery" not in params.get("extensions", ""):
        return None
    with suppress(ValueError, RecursionError):
        params["variables"] = json.loads(params.get("variables", "{}"))
    return params


def connections(data: object, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each object that has a ``pageInfo``, with its key. One inside a list belongs to an item."""
    if isinstance(data, dict) and isinstance(data.get("pageInfo"), dict):
        yield name, data
    elif isinstance(data, dict) and depth < _DEEPEST:
        for key, inner in data.items():
            yield from connections(inner, key, depth + 1)


def cursor_variable(request: dict[str, Any], connection: str) -> str | None:
    """The variable that the field with this name or alias takes as ``after``."""
    query, variables = request.get("query"), request.get("variables")
    if not isinstance(query, str):  # A persisted query shows only its variables.
        names = {"after", "cursor"}.intersection(variables if isinstance(variables, dict) else ())
    else:
        field = rf"(?<![\w$]){re.escape(connection)}\s*(?::\s*\w+\s*)?"
        call = rf"{field}\([^()]*\bafter\s*:\s*\$(\w+)"
        names = set(re.findall(call, _STRINGS_AND_COMMENTS.sub("", query)))
    return names.pop() if len(names) == 1 else None
