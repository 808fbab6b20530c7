"""Induces rules for a field with several values, such as an article's tags."""

from collections.abc import Sequence
from dataclasses import replace

from crawler_project.extract.fields import FieldRule
from crawler_project.extract.matches import QueryMatch
from crawler_project.infer.candidates import CandidateElement, candidates_of
from crawler_project.infer.induction import InducedRule, evaluate
from crawler_project.infer.pages.json_values import json_rules
from crawler_project.infer.pages.names import Hint, hint_of
from crawler_project.infer.pages.samples import Samples
from crawler_project.infer.pages.value_shapes import tidy
from crawler_project.infer.selectors.queries import CandidateQuery, cheapest, queries_for


def induce_list(name: str, values: Sequence[str], samples: Samples) -> InducedRule | None:
    """A rule that gives all of the values on the first sample, and as little else as may be."""
    wanted, hint = [tidy(value) for value in values], hint_of(name)
    results = [evaluate(rule, 3, samples) for rule in json_lists(wanted[0], samples[0].scope)]
    for candidate in candidates_of(wanted[0], samples[0])[:4]:
        results += lists_from(candidate, samples, hint)
    fit = [one for one in results if set(wanted) <= set(one.values[0])]
    size = len(wanted)
    return min(fit, key=lambda one: one.cost + min(6, len(one.values[0]) - size), default=None)


def lists_from(candidate: CandidateElement, samples: Samples, hint: Hint) -> list[InducedRule]:
    """Rules for the lists that the candidate may be an item of."""
    queries = queries_for(candidate.element, samples[0], hint)[:60]
    # A label leads to the first item, and without the last position to all.
    queries += [CandidateQuery(0.9, text[:-3]) for _, text in queries if text.endswith("[1]")]
    deeper = [text.replace("[1]/a", "[1]//a") for _, text in queries if "::" in text]
    queries += [CandidateQuery(0.9, text) for text in deeper]
    results = []
    for cost, text in cheapest(queries):
        if rule := candidate.reader.rule(text, in_row=bool(samples[0].row), multiple=True):
            found = evaluate(rule, candidate.cost + cost, samples)
            empty = sum(not values for values in found.values) / len(samples)
            results.append(found._replace(cost=found.cost + 6 * empty, element=candidate.element))
    return results


def json_lists(value: str, scope: QueryMatch) -> list[FieldRule]:
    """Rules for the JSON arrays whose first item has the value."""
    rules = []
    for rule, _ in json_rules(value, scope):
        start, index, end = (rule.jsonpath or "").rpartition("[0]")
        if index:
            rules.append(replace(rule, jsonpath=f"{start}[*]{end}", multiple=True))
    return rules
