"""Turn an accepted answer into a rule, and use that rule on other pages."""

import json
from functools import lru_cache
from typing import Any

from crawler_project.extract.fields import FieldRule, is_blank, value_at
from crawler_project.extract.matches import HtmlElementMatch, QueryMatch, WholePageMatch
from crawler_project.infer.induction import comparable, hint_of, induce
from crawler_project.infer.job_file import written
from crawler_project.infer.lists import induce_list, json_lists
from crawler_project.infer.pages.json_values import json_rules
from crawler_project.infer.pages.samples import RecordSample, SampleTree
from crawler_project.infer.pages.value_shapes import ValueShape, shape_of
from crawler_project.job.options.extraction import FieldOptions
from crawler_project.llm.cache import LearnedRule
from crawler_project.llm.questions import WantedField, fits

_SAFE = 4.5
"""A dearer rule goes by position, so it is trusted only once it agrees with a second answer."""


def lesson_from(
    value: str | list[str], field: WantedField, place: QueryMatch
) -> LearnedRule | None:
    first = value if isinstance(value, str) else value[0]
    document = place.document
    if (
        document.page.is_html
        and isinstance(place, HtmlElementMatch | WholePageMatch)
        and not document.json
    ):
        tree = SampleTree(document)
        samples = [RecordSample(tree, None if place.node is None else tree.element(place.node))]
        if isinstance(value, str):
            found = induce(field.name, value, samples)
        else:
            found = induce_list(field.name, value, samples)
        rules = [(found.rule, found.cost)] if found else []
    elif isinstance(value, str):
        rules = json_rules(value, place, hint_of(field.name))
    else:
        rules = [(rule, 0) for rule in json_lists(first, place)]
    for rule, cost in rules:
        if comparable(value_at(place, rule)) == comparable(value):
            return LearnedRule(written(rule), shape_of(first), cost <= _SAFE)
    return None


def apply(lesson: LearnedRule, field: WantedField, place: QueryMatch) -> Any:
    """``None`` unless the rule gives what the model's answer would have had to be."""
    value = comparable(value_at(place, _rule(json.dumps(lesson.rule))))
    items = list(filter(None, value)) if isinstance(value, tuple) else [value]
    if is_blank(items) or not all(fits(one, field.kind, place.document.language) for one in items):
        return None
    if lesson.shape != ValueShape.TEXT and shape_of(items[0]) != lesson.shape:
        return None
    return items if field.multiple else items[0]


@lru_cache(maxsize=256)
def _rule(text: str) -> FieldRule:
    return FieldOptions.model_validate(json.loads(text)).rule()
