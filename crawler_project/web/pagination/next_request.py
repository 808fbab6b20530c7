"""The request that continues a listing, whether its cursor goes into a URL or into a body."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web import graphql
from crawler_project.web.page import Page
from crawler_project.web.pagination import json_apis
from crawler_project.web.pagination.next_page import PaginationRule, json_of, next_page
from crawler_project.web.text import visible_text

_ADVICE = "give paginate a jsonpath, and a body or a param"
_NOWHERE = "about:listing"
"""Stands for the listing's URL, to tell a next URL that was built from one that was stated."""


class SentBody(NamedTuple):
    """The body of the request that got a page."""

    payload: Any
    is_form: bool


class NextRequest(NamedTuple):
    """Where the next page is."""

    url: str
    cursor: Mapping[str, Any] | None = None
    """What changes in the body, by field or dotted path. ``None`` is a plain GET."""


def next_request(page: Page, rule: PaginationRule, sent: SentBody | None) -> NextRequest | None:
    """``None`` after the last page. Raises ``PageError`` if there is more, and no way to it."""
    data = json_of(page)
    found = _find(page, rule, sent, data)
    if found is None and json_apis.says_more(data, rule.jsonpath):
        advice = _ADVICE if rule == PaginationRule() else "paginate finds no new cursor in it"
        raise PageError(Reason.NEXT_PAGE, f"the reply says that there is more; {advice}")
    return found


def _find(page: Page, rule: PaginationRule, sent: SentBody | None, data: Any) -> NextRequest | None:
    if rule.body:
        return _by_body(page, rule, sent, data) if sent else None
    is_auto = rule == PaginationRule()
    request = sent.payload if sent else graphql.request_in(page.url)
    if is_auto and isinstance(request, dict) and (found := list(graphql.connections(data))):
        return _by_relay(page.url, request, sent, found)
    if is_auto and sent and data is not None:
        return _by_convention(page, sent, data)
    url = next_page(page, rule)
    if url and sent and (rule.param or (data is not None and _is_same_endpoint(url, page.url))):
        return NextRequest(url, {})
    return NextRequest(url) if url else None


def _by_body(page: Page, rule: PaginationRule, sent: SentBody, data: Any) -> NextRequest | None:
    assert rule.body
    *parents, name = [rule.body] if sent.is_form else rule.body.split(".")
    if not isinstance(fields := sent.payload, dict):
        return None
    for parent in parents:
        fields = fields[parent] if isinstance(fields.get(parent), dict) else {}
    if rule.jsonpath:
        value = json_apis.cursor_at(data, rule.jsonpath)
    elif json_apis.is_empty(data) if data is not None else not visible_text(page):
        return None
    else:
        url = json_apis.by_counter(_as_url(fields), data, name)
        value = url and _like(fields.get(name, 0), _params(url)[name])
    if value is None or value == fields.get(name):
        return None
    return NextRequest(page.url, {rule.body: value})


def _by_relay(
    url: str, request: dict[str, Any], sent: SentBody | None, found: list[tuple[str, Any]]
) -> NextRequest | None:
    infos = [connection["pageInfo"] for _, connection in found]
    if not any(info.get("hasNextPage", info.get("endCursor")) for info in infos):
        return None
    name, cursor = found[0][0], infos[0].get("endCursor")
    variable = graphql.cursor_variable(request, name)
    variables = request.get("variables") or {}
    if found[1:]:
        problem = "the reply has several connections, so give each a seed of its own"
    elif not isinstance(cursor, str | int):
        problem = "its pageInfo has no endCursor"
    elif not variable or not isinstance(variables, dict) or (sent and sent.is_form):
        problem = f"no variable is seen to be its `after`; {_ADVICE}"
    elif variables.get(variable) == cursor:
        problem = "its endCursor is the one that was sent"
    elif sent:
        return NextRequest(url, {f"variables.{variable}": cursor})
    else:
        text = json.dumps(variables | {variable: cursor})
        return NextRequest(json_apis.with_param(url, "variables", text))
    raise PageError(Reason.NEXT_PAGE, f"{name[:60]} has a next page, but {problem}")


def _by_convention(page: Page, sent: SentBody, data: Any) -> NextRequest | None:
    """A cursor or a number goes only where the request already has a place for it."""
    fields = sent.payload if isinstance(sent.payload, dict) else {}
    in_url = _params(page.url)
    here = _as_url(in_url | fields)
    guess = None if json_apis.is_empty(data) else json_apis.by_convention(here, data)
    if guess and guess.startswith(_NOWHERE) and "next" not in page.headers.get("link", ""):
        for name, value in _params(guess).items() - _params(here).items():
            if name in fields:
                return NextRequest(page.url, {name: _like(fields[name], value)})
            if name in in_url:
                return NextRequest(json_apis.with_param(page.url, name, value), {})
            problem = f"the reply may go on, but the request has no field for that; {_ADVICE}"
            raise PageError(Reason.NEXT_PAGE, problem)
        return None
    is_stated = guess or "next" in page.headers.get("link", "")
    url = next_page(page, PaginationRule()) if is_stated else None
    return NextRequest(url, {} if _is_same_endpoint(url, page.url) else None) if url else None


def _as_url(fields: Mapping[str, Any]) -> str:
    """The rules for a query's parameters serve for a body's fields."""
    plain = {k: "" if v is None else v for k, v in fields.items() if not isinstance(v, dict | list)}
    return f"{_NOWHERE}?{urlencode(plain, errors='replace')}"


def _params(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def _like(before: object, text: str) -> str | int:
    return int(text) if isinstance(before, int) and text.isdecimal() else text


def _is_same_endpoint(url: str, other: str) -> bool:
    return url.partition("?")[0] == other.partition("?")[0]
