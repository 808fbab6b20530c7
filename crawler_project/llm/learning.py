"""Turn an accepted answer into a rule, and use that rule on other pages."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Any

from crawler_project.extract.fields import FieldRule, is_blank, value_at
from crawler_project.extract.matches import HtmlElementMatch, QueryMatch, WholePageMatch
from crawler_project.infer.candidates import candidates_of
from crawler_project.infer.induction import comparable, induce
from crawler_project.infer.job_file import job_file_form
from crawler_project.infer.lists import induce_list, json_lists
from crawler_project.infer.pages.json_values import json_rules
from crawler_project.infer.pages.names import hint_of
from crawler_project.infer.pages.samples import RecordSample, SampleTree
from crawler_project.infer.pages.value_shapes import ValueShape, find_whole, shape_of
from crawler_project.job.options.extraction import FieldOptions
from crawler_project.llm.cache import LearnedRule
from crawler_project.llm.questions import WantedField, fits

_MAX_TRUSTED_COST = 4.5
"""A costlier rule goes by position, so it is trusted only after a second answer agrees."""


def learn_rule(value: str | list[str], field: WantedField, scope: QueryMatch) -> LearnedRule | None:
    """A rule that gives ``value`` within ``scope``, or ``None`` if none is found."""
    first = value if isinstance(value, str) else value[0]
    if sample := _sample_of(scope):
        samples = [sample]
        if isinstance(value, str):
            found = induce(field.name, value, samples)
        else:
            found = induce_list(field.name, value, samples)
        rules = [(found.rule, found.cost)] if found else []
    elif isinstance(value, str):
        rules = json_rules(value, scope, hint_of(field.name))
    else:
        rules = [(rule, 0) for rule in json_lists(first, scope)]
    for rule, cost in rules:
        if comparable(value_at(scope, rule)) == comparable(value):
            return LearnedRule(job_file_form(rule), shape_of(first), cost <= _MAX_TRUSTED_COST)
    return None


def apply_rule(learned: LearnedRule, field: WantedField, scope: QueryMatch) -> Any:
    """The rule's value, or ``None`` unless it has the field's type and the learned shape."""
    rule = _rule(json.dumps(learned.rule))
    value = comparable(
        value_at(scope, replace(rule, number="price") if field.kind == "price" else rule)
    )
    items = list(filter(None, value)) if isinstance(value, tuple) else [value]
    if is_blank(items) or not all(fits(one, field.kind, scope.document.language) for one in items):
        return None
    if learned.shape != ValueShape.TEXT and shape_of(items[0]) != learned.shape:
        return None
    return items if field.multiple else items[0]


def as_shown(value: str | list[str], field: WantedField, scope: QueryMatch) -> str | list[str]:
    """A price with any cents that are set apart. A model sees ``$24<sup>95</sup>`` as $2495."""
    sample = _sample_of(scope) if field.kind == "price" else None
    if sample is None:
        return value

    def shown(text: str) -> str:
        elements = (one.element for one in candidates_of(text, sample) if not one.reader.attr)
        element = next(elements, None)
        marked = element.price_text if element else text
        return text if find_whole(text, marked) >= 0 else marked

    return shown(value) if isinstance(value, str) else list(map(shown, value))


def _sample_of(scope: QueryMatch) -> RecordSample | None:
    document = scope.document
    is_markup = document.page.is_html and isinstance(scope, HtmlElementMatch | WholePageMatch)
    if not is_markup or document.json:
        return None
    tree = SampleTree(document)
    return RecordSample(tree, None if scope.node is None else tree.element(scope.node))


@lru_cache(maxsize=256)
def _rule(text: str) -> FieldRule:
    return FieldOptions.model_validate(json.loads(text)).rule()
