"""XPath, JSONPath and regular expressions: checked early, compiled once, and imported late."""

import json
import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from crawler_project.errors import UnreadableError

if TYPE_CHECKING:
    from jsonpath import JSONPath

MAX_JSON_DEPTH = 200
"""Of a value in a record. Cleaning, storing and exporting all recurse."""
REGEX_SECONDS = 5
"""A pattern that backtracks without end on one page must not hold up the crawl."""

_XPATH_LITERAL = re.compile(r"'[^']*'|\"[^\"]*\"")
_XPATH_NAMES = re.compile(r"\$[\w-]+|(?:[\w-]+:)?[A-Za-z][\w-]*(?=\s*\()|[\w-]+:[\w*-]+")
_XPATH_STEP = re.compile(
    r"/+(?:@|[a-z-]+::)?(?:(?:text|node|comment)\(\)|[^\W\d][\w.:-]*|\*|\.\.?)"
)
# Those that read only their arguments, provided that they have some.
_XPATH_FUNCTION = re.compile(
    r"(?<![\w:-])(?:boolean|ceiling|concat|contains|count|floor|(?:local-)?name|normalize-space|not"
    r"|number|re:(?:test|replace)|round|starts-with|string(?:-length)?|substring(?:-after|-before)?"
    r"|sum|translate)\s*\((?!\s*\))"
)


def language_of(query: str) -> Literal["selector", "xpath", "jsonpath"]:
    """Which language a query is in, by its start: no CSS selector starts as the others do."""
    if query.startswith("$"):
        return "jsonpath"
    return "xpath" if query.startswith(("/", "./", "../", "(")) else "selector"


@lru_cache(maxsize=1024)
def starts_at_root(path: str) -> bool:
    """True only if a valid XPath gives the same from every element, as ``count(//a)`` does."""
    rest, removed = _XPATH_LITERAL.sub("#", path), 1
    while removed:  # A predicate has a context of its own.
        rest, removed = re.subn(r"\[[^\[\]]*\]", "", rest)
    rest = _XPATH_FUNCTION.sub("(", _XPATH_STEP.sub("#", rest))
    rest = re.sub(r"(?<=[#)\d])\s+(?:and|or|div|mod|\*)\s", "+", rest)
    return re.fullmatch(r"(?:[#\s()|,=!<>+-]|\d+(?:\.\d+)?)*", rest) is not None


def check_xpath(path: str) -> str:
    """Return the path, or raise ``ValueError`` with why it is not valid."""
    from parsel import Selector

    page = Selector(text="<p></p>")
    try:
        page.xpath(path)
    except (ValueError, TypeError) as error:
        problem = str(error).removeprefix("XPath error: ").removesuffix(f" in {path}")
        raise ValueError(f'"{path}" is not an XPath: {problem}') from None
    # libxml2 looks a name up only when a page gets as far as the predicate that has it.
    for name in _XPATH_NAMES.findall(_XPATH_LITERAL.sub("''", path)):
        if name in ("and", "or", "div", "mod"):
            continue
        try:
            page.xpath(name if name.startswith("$") else f"{name}()")
        except (ValueError, TypeError) as error:
            if re.search("Unregistered|Undefined", str(error)) and not name.startswith("xml:"):
                raise ValueError(f'"{path}" is not an XPath 1.0: "{name}" is unknown') from None
    return path


def check_jsonpath(path: str) -> str:
    """Return the path, or raise ``ValueError`` with why it is not valid."""
    from jsonpath import JSONPathError

    try:
        _jsonpath(path)
    except JSONPathError as error:
        raise ValueError(f'"{path}" is not a JSONPath: {error.message}') from None
    return path


@lru_cache(maxsize=1024)
def _jsonpath(path: str) -> "JSONPath":
    from jsonpath import JSONPathEnvironment

    return JSONPathEnvironment(strict=True).compile(path)  # type: ignore[return-value]


def is_singular(path: str) -> bool:
    """Whether the path names one value, with no wildcard, slice or filter."""
    return _jsonpath(path).singular_query()


def find_json(path: str, data: Any) -> list[Any]:
    from jsonpath import JSONPathError

    try:
        # The library takes a string for a document that it has yet to parse.
        return _jsonpath(path).findall(json.dumps(data) if isinstance(data, str) else data)
    except (JSONPathError, RecursionError):
        raise UnreadableError("the JSON is nested too deeply") from None


def parse_json(text: str) -> Any:
    """Numbers that JSON cannot hold become null, so that every output stays readable."""
    try:
        return json.loads(text, strict=False, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise UnreadableError("the JSON is nested too deeply") from None
    except ValueError:
        raise UnreadableError("not valid JSON") from None


def check_depth(value: Any) -> Any:
    """Return the value, or raise ``UnreadableError`` if it is nested too deeply for a record."""
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        if not (boxes := [one for one in level if isinstance(one, dict | list)]):
            return value
        level = [one for box in boxes for one in (box.values() if isinstance(box, dict) else box)]
    raise UnreadableError("the JSON is nested too deeply")


def _finite(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None


def check_regex(pattern: str) -> str:
    """Return the pattern, or raise ``ValueError`` with why it is not valid."""
    import regex

    try:
        _regex(pattern)
    except regex.error as error:
        raise ValueError(f'"{pattern}" is not a regular expression: {error}') from None
    return pattern


@lru_cache(maxsize=1024)
def _regex(pattern: str) -> Any:
    import regex

    return regex.compile(pattern)


def find_text(pattern: str, text: str, *, every: bool) -> list[Any]:
    """For each match, its named groups if it has several, else its group, else all of it."""
    compiled, found = _regex(pattern), []
    try:
        for match in compiled.finditer(text, timeout=REGEX_SECONDS):
            if len(compiled.groupindex) > 1:
                found.append(match.groupdict())
            else:
                groups = match.groupdict().values() or match.groups() or [match[0]]
                found.append(next((group for group in groups if group is not None), None))
            if found[-1] and not every:
                break
    except TimeoutError:
        raise UnreadableError(f"the regex took over {REGEX_SECONDS} seconds") from None
    return found
