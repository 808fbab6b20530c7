"""The options under ``extract``, ``each`` and ``detail``."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from crawler_project.extract.css import check_css
from crawler_project.extract.fields import FieldRule
from crawler_project.extract.queries import check_jsonpath, check_regex, check_xpath, language_of
from crawler_project.job.options.traits import ReadAs
from crawler_project.job.options.values import Css, OptionSection, Several

_CHECKS = {"selector": check_css, "xpath": check_xpath, "jsonpath": check_jsonpath}
_MATCHES_NOTHING = ":not(*)"

Query = Annotated[str, AfterValidator(lambda query: _CHECKS[language_of(query)](query))]
"""A CSS selector, an XPath or a JSONPath, told apart by how it starts."""
Regex = Annotated[str, Field(min_length=1), AfterValidator(check_regex), ReadAs.TEXT]
JsonPath = Annotated[str, AfterValidator(check_jsonpath)]


class FieldOptions(OptionSection):
    """The rule that finds one field's value."""

    selector: Css | None = None
    """A CSS selector, which may end in `::text` or `::attr(name)`. An element gives its visible
    text.
    """
    xpath: Annotated[str, AfterValidator(check_xpath)] | None = None
    """An XPath 1.0 query, in place of `selector`."""
    attr: str | None = None
    """Take this attribute of each match."""
    jsonpath: JsonPath | None = None
    """A JSONPath into a JSON body or the page's JSON-LD. After a selector, into the JSON in that
    element or attribute.
    """
    text: bool = True
    """`false` takes the markup of each match in place of its text."""
    regex: Regex | None = None
    """Searches the matches so far, or else the page's visible text. It gives its group if it has
    one, and a mapping if several are named.
    """
    table: bool = False
    """Read the table at or in each match as data."""
    list: bool = False
    """Read the list at or in each match as data."""
    fields: dict[str, "FieldOptions"] = Field(default_factory=dict)
    """Further rules by name, which look inside each match."""
    absolute: bool | None = None
    """Whether to resolve the value as a URL. Unless set, attributes such as `href` and `src` are
    resolved.
    """
    multiple: bool = False
    """Give a list of all matches, and not the first one that is not blank."""
    download: bool = False
    """Save the [files](details.md#downloads) at the field's URLs, and list them under `files`."""
    fallback: Several["FieldOptions"] = ()
    """Rules to try in turn if the value is blank."""
    description: Annotated[str, Field(min_length=1)] | None = None
    """What to ask [a model](models.md) for, if the job has one and the value is still blank."""
    type: Literal["str", "int", "float", "bool", "price", "date"] | None = None
    """What the model's answer must be."""

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, data: Any) -> Any:
        return _long_form(data)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.selector and self.xpath:
            raise ValueError("give a selector or an xpath; to try both, list two rules")
        if sum(map(bool, (self.table, self.list, self.fields))) > 1:
            raise ValueError("give only one of table, list and fields")
        if (self.table or self.list) and (self.attr or self.regex or self.jsonpath):
            raise ValueError("table and list read an element, and not attr, regex or jsonpath")
        is_data = self.table or self.list or self.fields or self.absolute is False
        if self.download and is_data:
            raise ValueError("download needs URLs, and no table, list, fields or absolute: false")
        if self.type and not self.description:
            raise ValueError("type checks a model's answer, so it needs a description")
        if self.description and (self.table or self.list or self.fields or not self.text):
            raise ValueError("a model gives plain values, and no table, list, fields or markup")
        if any(inner.description for inner in (*self.fields.values(), *self.fallback)):
            raise ValueError("a description goes on the field itself, or on its first rule")
        return self

    @property
    def has_query(self) -> bool:
        """False for a field that has only a description."""
        query = self.selector or self.xpath or self.attr or self.jsonpath or self.regex
        return bool(query or self.fallback or not self.description)

    @property
    def downloads(self) -> bool:
        """Whether the field, or one of its own fields, names files to save."""
        return self.download or any(inner.downloads for inner in self.fields.values())

    def rule(self) -> FieldRule:
        """These options in the form that extraction runs."""
        if not self.has_query:
            return FieldRule(selector=_MATCHES_NOTHING, multiple=self.multiple)
        parts = {name: value for name, value in self if name in FieldRule.__dataclass_fields__}
        parts["fields"] = {name: inner.rule() for name, inner in self.fields.items()}
        parts["fallback"] = [other.rule() for other in self.fallback]
        rule = FieldRule(**parts)
        return _for_urls(rule, "href", "src") if self.download else rule


FieldRules = Annotated[dict[str, FieldOptions], ReadAs.SELECTOR]


class DetailOptions(OptionSection):
    """A [page of its own](details.md) that each record links to, and takes more fields from."""

    follow: Annotated[FieldOptions, ReadAs.SELECTOR]
    """The rule, inside the row, that gives the page's URL. An element gives its link."""
    extract: Annotated[FieldRules, Field(min_length=1)]
    """The fields to take from that page, with rules like those of `extract`."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        check_queries(self.extract)
        link = self.follow
        if link.multiple or link.fields or link.table or link.list or link.download:
            raise ValueError(
                "follow gives one URL, and no multiple, fields, table, list or download"
            )
        if any(field.description for field in (link, *self.extract.values())):
            raise ValueError("a model is not asked about detail pages, so leave out description")
        return self

    def link_rule(self) -> FieldRule:
        """``follow`` in the form that extraction runs."""
        return _for_urls(self.follow.rule(), "href")


def _for_urls(rule: FieldRule, *attributes: str) -> FieldRule:
    """The rule and its fallbacks, made to give absolute URLs."""
    fallback = [_for_urls(other, *attributes) for other in rule.fallback]
    return replace(rule, absolute=True, url_attributes=attributes, fallback=fallback)


def check_queries(fields: Mapping[str, FieldOptions]) -> None:
    """A rule with no query reads the row that it is under, and so needs one."""
    for name, field in fields.items():
        for rule in (field, *field.fallback) if field.has_query else ():
            if not (rule.selector or rule.xpath or rule.jsonpath or rule.regex or rule.fields):
                raise ValueError(f'"{name}" needs a selector, an xpath, a jsonpath or a regex')


def _long_form(data: Any) -> Any:
    """A string is a query. A list, of rules or of one rule's queries, is tried in order."""
    if isinstance(data, str):
        return {language_of(data): data}
    if isinstance(data, list) and data and isinstance(first := _long_form(data[0]), dict):
        own = first.get("fallback", [])
        return first | {"fallback": [*(own if isinstance(own, list) else [own]), *data[1:]]}
    for key in _CHECKS if isinstance(data, dict) else ():
        if isinstance(queries := data.get(key), list) and queries:
            rules = [data | {key: query, "fallback": []} for query in queries]
            rules[1:] = [rule | {"description": None, "type": None} for rule in rules[1:]]
            own = data.get("fallback", [])
            return _long_form([*rules, *(own if isinstance(own, list) else [own])])
    return data
