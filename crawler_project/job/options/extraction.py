"""The options under ``extract`` and ``each``."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from crawler_project.extract.css import check_css
from crawler_project.extract.fields import FieldRule
from crawler_project.extract.queries import check_jsonpath, check_regex, check_xpath, language_of
from crawler_project.job.options.values import Css, OptionSection, Several

_CHECKS = {"selector": check_css, "xpath": check_xpath, "jsonpath": check_jsonpath}
_MATCHES_NOTHING = ":not(*)"

Query = Annotated[str, AfterValidator(lambda query: _CHECKS[language_of(query)](query))]
"""A CSS selector, an XPath or a JSONPath, told apart by how it starts."""
JsonPath = Annotated[str, AfterValidator(check_jsonpath)]


class FieldOptions(OptionSection):
    selector: Css | None = None
    xpath: Annotated[str, AfterValidator(check_xpath)] | None = None
    attr: str | None = None
    jsonpath: JsonPath | None = None
    text: bool = True
    regex: Annotated[str, Field(min_length=1), AfterValidator(check_regex)] | None = None
    table: bool = False
    list: bool = False
    fields: dict[str, "FieldOptions"] = Field(default_factory=dict)
    absolute: bool | None = None
    multiple: bool = False
    fallback: Several["FieldOptions"] = ()
    description: Annotated[str, Field(min_length=1)] | None = None
    type: Literal["str", "int", "float", "bool", "price", "date"] | None = None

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

    def rule(self) -> FieldRule:
        if not self.has_query:
            return FieldRule(selector=_MATCHES_NOTHING, multiple=self.multiple)
        parts = {name: getattr(self, name) for name in FieldRule.__dataclass_fields__}
        parts["fields"] = {name: inner.rule() for name, inner in self.fields.items()}
        parts["fallback"] = [other.rule() for other in self.fallback]
        return FieldRule(**parts)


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
