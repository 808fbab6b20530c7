"""The fields that a job describes under ``extract``, for a page or for ``each`` row of it."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from ada_url import join_url
from selectolax.lexbor import LexborNode

from crawler_project.errors import UnreadableError
from crawler_project.extract.css import split_attribute
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.matches import HtmlElementMatch, QueryMatch, ValueMatch, WholePageMatch
from crawler_project.extract.number_text import NumberKind, number_text
from crawler_project.extract.problems import FieldProblem
from crawler_project.extract.queries import (
    find_text,
    is_singular,
    language_of,
    parse_json,
    starts_at_root,
)
from crawler_project.extract.tables import read_list, read_table
from crawler_project.web.text import node_text

_URL_ATTRIBUTE = re.compile(r"(?:data-|xlink:)?(?:href|src|srcset)|action|poster|cite|data-url")
_STRING_OF_PATH = re.compile(r"(?:string|normalize-space)\(([./](?:[^\s()\[\]]|\[[^\[\]]*\])*)\)")
_LAST_ATTRIBUTE = re.compile(r"(?:@|::attr\(\s*)([\w:-]+)[\s)]*(?:\[\d+\])?$")
_SRCSET_URL = re.compile(r"([^\s,](?:\S*[^\s,])?)([^,]*)")


@dataclass(frozen=True, kw_only=True)
class FieldRule:
    """How to find a field. The parts apply in this order, each to what the last one found."""

    selector: str | None = None
    xpath: str | None = None
    attr: str | None = None
    jsonpath: str | None = None
    text: bool = True
    """False asks for markup."""
    regex: str | None = None
    table: bool = False
    list: bool = False
    fields: Mapping[str, "FieldRule"] = field(default_factory=dict)
    absolute: bool | None = None
    """By default, the attributes that hold URLs are made absolute."""
    url_attributes: Sequence[str] = ()
    """In place of its text, an element gives the first of these that it or one inside it has."""
    multiple: bool = False
    fallback: Sequence["FieldRule"] = ()
    number: NumberKind | None = None
    """Set if cleaning will read the text as one, so that markup between its digits counts."""
    column_numbers: Mapping[str, NumberKind] = field(default_factory=dict)
    """The same for the columns of a ``table``, or the terms of a ``list``."""


class ExtractedRow(NamedTuple):
    """The fields of one record, and the problems met in reading them."""

    fields: dict[str, Any]
    problems: list[FieldProblem]


def is_blank(value: Any) -> bool:
    """Whether a value is ``None``, white space, or a list or mapping of only those."""
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, dict | list | tuple):
        return all(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value is None


def extract_rows(
    document: ParsedDocument, rules: Mapping[str, FieldRule], each: str | None = None
) -> list[ExtractedRow]:
    """One row for the page, or one for each match of ``each``.

    A field that matches nothing is ``None``, or an empty list if it is ``multiple``.
    Raises ``UnreadableError`` if ``each`` cannot be looked for.
    """
    if each is None:
        return [_row(WholePageMatch(document), rules)]
    scopes = record_scopes(document, each)
    return [_row(scope, rules) if rules else _whole_value_row(scope) for scope in scopes]


def value_at(scope: QueryMatch, rule: FieldRule) -> Any:
    """What ``rule`` gives within ``scope``. A value that cannot be read is blank."""
    return _field(scope, "", rule, [])


def with_numbers(
    rules: Mapping[str, FieldRule], kinds: Mapping[str, NumberKind], prefix: str = ""
) -> dict[str, FieldRule]:
    """The rules, with ``number`` set on those that ``kinds`` names, as in ``offers.price``."""

    def marked(name: str, rule: FieldRule) -> FieldRule:
        fields = with_numbers(rule.fields, kinds, f"{name}.")
        fallback = [marked(name, other) for other in rule.fallback]
        rule = replace(rule, number=kinds.get(name), fields=fields, fallback=fallback)
        if rule.table or rule.list:
            inner = (one for one in kinds if one.startswith(f"{name}."))
            return replace(rule, column_numbers={one[len(name) + 1 :]: kinds[one] for one in inner})
        # XPath's string value would run the cents into the amount.
        path = _STRING_OF_PATH.fullmatch(rule.xpath or "")
        return (
            replace(rule, xpath=f"({path[1]})[1]") if path and rule.number and rule.text else rule
        )

    return {name: marked(prefix + name, rule) for name, rule in rules.items()}


def holds_url(attr: str) -> bool:
    """Whether an attribute's value is a URL, going by the attribute's name."""
    return bool(_URL_ATTRIBUTE.fullmatch(attr))


def record_scopes(document: ParsedDocument, each: str | None) -> Sequence[QueryMatch]:
    """The part of the page that each record is read from: a match of ``each``, or the page."""
    page = WholePageMatch(document)
    if each is None:
        return [page]
    language = language_of(each)
    if language != "jsonpath":
        return page.css(each) if language == "selector" else page.xpath(each)
    found = page.jsonpath(each)
    if not is_singular(each):
        return found
    # `$.items` can only mean `$.items[*]`.
    arrays = (one.value if isinstance(one.value, list) else [one.value] for one in found)
    return [ValueMatch(document, item) for array in arrays for item in array if item is not None]


def _whole_value_row(scope: QueryMatch) -> ExtractedRow:
    value = scope.value
    return ExtractedRow(dict(value) if isinstance(value, dict) else {"value": value}, [])


def _row(scope: QueryMatch, rules: Mapping[str, FieldRule]) -> ExtractedRow:
    problems: list[FieldProblem] = []
    fields = {name: _field(scope, name, rule, problems) for name, rule in rules.items()}
    return ExtractedRow(fields, problems)


def _field(scope: QueryMatch, name: str, rule: FieldRule, problems: list[FieldProblem]) -> Any:
    is_page_wide = rule.xpath and not isinstance(scope, ValueMatch) and starts_at_root(rule.xpath)
    own = (_read_once if is_page_wide else _read)(scope, name, rule, problems)
    for fallback in rule.fallback if rule.fallback and is_blank(own) else ():
        if not is_blank(value := _field(scope, name, fallback, problems)):
            return [value] if rule.multiple and not isinstance(value, list) else value
    return own


def _read(scope: QueryMatch, name: str, rule: FieldRule, problems: list[FieldProblem]) -> Any:
    """What the rule gives without its fallbacks."""
    try:
        matches, is_url = _find(scope, rule)
        values = (_value(match, name, rule, is_url, problems) for match in matches)
        if rule.multiple:
            return list(values)
        return next((value for value in values if not is_blank(value)), None)
    except UnreadableError as error:
        problems.append(FieldProblem(name, "extract", str(error)))
    except RecursionError:
        problems.append(FieldProblem(name, "extract", "it is nested too deeply"))
    return [] if rule.multiple else None


def _read_once(scope: QueryMatch, name: str, rule: FieldRule, problems: list[FieldProblem]) -> Any:
    """For a rule that gives the same in every row, and would search the whole page for each."""
    known, key = scope.document.page_wide_values, (name, id(rule))
    if key not in known:
        met: list[FieldProblem] = []
        # The rule is kept so that no other gets its id.
        known[key] = _read(WholePageMatch(scope.document), name, rule, met), met, rule
    value, met, _ = known[key]
    problems += met
    return deepcopy(value)


def _find(scope: QueryMatch, rule: FieldRule) -> tuple[Sequence[QueryMatch], bool]:
    """The rule's matches, and whether they are URLs."""
    found: Sequence[QueryMatch] = [scope]
    document, attr = scope.document, rule.attr
    if rule.selector:
        selector, suffix = split_attribute(rule.selector)
        found, attr = scope.css(selector), suffix or attr
    elif rule.xpath:
        found = scope.xpath(rule.xpath)
    if attr:
        texts = (match.attribute(attr) for match in found)
        found = [ValueMatch(document, text) for text in texts if text is not None]
    if rule.jsonpath:
        if attr or rule.xpath:
            found = [_parsed(match) for match in found]
        found = [inner for match in found for inner in match.jsonpath(rule.jsonpath)]
    if rule.regex:
        sources = (_text(match, rule) if rule.text else match.markup for match in found)
        groups = (find_text(rule.regex, source, every=rule.multiple) for source in sources)
        found = [ValueMatch(document, value) for values in groups for value in values]
    if rule.absolute is not None or rule.regex or rule.jsonpath:
        return found, bool(rule.absolute)
    if not attr and (last := _LAST_ATTRIBUTE.search(rule.xpath or rule.selector or "")):
        attr = last[1]
    if attr and attr.endswith("srcset"):
        return [ValueMatch(document, _absolute_srcset(document, one.text)) for one in found], False
    return found, bool(attr and holds_url(attr))


def _parsed(match: QueryMatch) -> QueryMatch:
    """An attribute or a text node holds JSON as text."""
    if isinstance(match, ValueMatch) and isinstance(match.value, str):
        return ValueMatch(match.document, parse_json(match.value) if match.value.strip() else None)
    return match


def _value(
    match: QueryMatch, name: str, rule: FieldRule, is_url: bool, problems: list[FieldProblem]
) -> Any:
    if rule.fields:
        fields = rule.fields.items()
        return {key: _field(match, f"{name}.{key}", inner, problems) for key, inner in fields}
    if rule.table or rule.list:
        node = match.node
        read = partial(_cell_text, rule) if rule.number or rule.column_numbers else None
        return None if node is None else (read_table if rule.table else read_list)(node, read)
    if rule.url_attributes and not isinstance(match, ValueMatch):
        return _absolute(match.document, _url_of(match, rule.url_attributes))
    if rule.number and rule.text and isinstance(match, HtmlElementMatch):
        return _text(match, rule)
    value = match.value if rule.text or rule.regex else match.markup
    return _absolute(match.document, value) if is_url else value


def _text(match: QueryMatch, rule: FieldRule) -> str:
    if rule.number and isinstance(match, HtmlElementMatch):
        return number_text(match.node, rule.number)
    return match.text


def _cell_text(rule: FieldRule, cell: LexborNode, name: str | None) -> str:
    kind = rule.number if name is None else rule.column_numbers.get(name)
    return number_text(cell, kind) if kind else node_text(cell)


def _url_of(element: QueryMatch, attributes: Sequence[str]) -> Any:
    inside = element.css(", ".join(f"[{name}]" for name in attributes))
    urls = (one.attribute(name) for one in (element, *inside) for name in attributes)
    # In XML, as in a feed, a URL is often an element's text.
    return next(filter(None, urls), element.value if element.document.is_xml else None)


def _absolute(document: ParsedDocument, value: Any) -> Any:
    if isinstance(value, list):
        return [_absolute(document, item) for item in value]
    if not isinstance(value, str) or not value.strip():
        return value
    try:
        return join_url(document.page.base_url, value.strip())
    except ValueError:
        return value


def _absolute_srcset(document: ParsedDocument, srcset: str) -> str:
    return _SRCSET_URL.sub(lambda image: _absolute(document, image[1]) + image[2], srcset)
