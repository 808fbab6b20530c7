"""Induces a rule that holds on every sample from a value on the first.

Each element that shows the value is matched with its counterparts in the other samples. Its rule is
the query of lowest cost that finds just those, and the rule of lowest cost wins. A cost estimates
how likely a rule is to fail on pages that were not sampled.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from crawler_project.extract.fields import FieldRule, holds_url, is_blank, value_at
from crawler_project.infer.candidates import CandidateElement, candidates_of
from crawler_project.infer.element_matcher import ElementMatcher, with_values
from crawler_project.infer.pages.json_values import json_rules
from crawler_project.infer.pages.labels import inline_label
from crawler_project.infer.pages.names import Hint, hint_of, words_of
from crawler_project.infer.pages.prices import is_old_price
from crawler_project.infer.pages.samples import RecordSample, SampledElement, SampleElement, Samples
from crawler_project.infer.pages.value_shapes import ValueShape, dissimilarity, shape_of, tidy
from crawler_project.infer.selectors.queries import (
    UNMARKED_LABEL,
    CandidateQuery,
    cheapest,
    is_selector,
    narrowed,
)
from crawler_project.infer.selectors.value_reader import ValueReader

_AMBIGUOUS = 2.6
"""The cost of a query with other matches too: taking the first depends on position."""
_MISSING = 6.0
_FALLBACK = 2.5
_MAX_EXTRA_COST = 4.0
_UNCONFIRMED = 3.0
"""The cost of what may be chance, until a second sample shows that it is not."""
_SITE_META = frozenset(
    {"og:site_name", "application-name", "keywords", "twitter:site", "copyright"}
)


class InducedRule(NamedTuple):
    """A rule with its cost, which is lower the likelier it is to hold on other pages."""

    rule: FieldRule
    cost: float
    values: tuple[Any, ...]
    """What it gives on each sample."""
    element: SampleElement | None = None


def comparable(value: Any) -> Any:
    """A value as it is compared with an example."""
    if isinstance(value, list):
        return tuple(map(comparable, value))
    if isinstance(value, bool):
        return str(value).lower()
    return None if is_blank(value) else tidy(str(value))


def induce(name: str, value: str, samples: Samples) -> InducedRule | None:
    """The best rule for a field, or ``None`` if the first sample does not have the value."""
    value, hint = tidy(value), hint_of(name)
    in_json = (evaluate(*found, samples) for found in json_rules(value, samples[0].scope, hint))
    results = [one for one in in_json if one.values[0] == value]
    results = [one._replace(cost=one.cost + _mismatch_cost(one.values)) for one in results]
    for candidate in candidates_of(value, samples[0]):
        if results and candidate.cost > min(one.cost for one in results) + _MAX_EXTRA_COST:
            break
        if found := from_candidate(candidate, samples, hint):
            is_varied = len(set(filter(None, found.values))) > 1
            is_chance = not is_varied and _may_be_chance(candidate, hint)
            # The words around a value in a sentence are the likeliest of all to be the page's own.
            doubt = _UNCONFIRMED * is_chance * (2 if candidate.reader.regex else 1)
            results.append(found._replace(cost=found.cost + doubt))
    return min(results, key=lambda one: one.cost + _agreement_cost(one, results), default=None)


def from_candidate(candidate: CandidateElement, samples: Samples, hint: Hint) -> InducedRule | None:
    """The best rule that reads the candidate and its counterparts, if there is one."""
    element, reader = candidate.element, candidate.reader
    queries = reader.queries(element, samples[0], hint)
    usable = _queries_that_find(queries, element, reader, samples[0])
    matcher = ElementMatcher(element, reader, samples)
    matched = [matcher.match(sample, usable) for sample in samples[1:]]
    targets = [element, *(match and match[0] for match in matched)]
    pairs = [(one, sample) for one, sample in zip(targets, samples, strict=True) if one]
    for target, sample in _distinct(pairs)[1:4]:
        queries += reader.queries(target, sample, hint)
    penalty = sum(match[1] if match else _MISSING for match in matched) / max(1, len(matched))
    for cost, texts in _QueryChooser(targets, samples, reader).choices(cheapest(queries)):
        rules = [reader.rule(text, in_row=bool(samples[0].row)) for text in texts]
        if all(rules):
            first, *rest = filter(None, rules)
            total = candidate.cost + cost + penalty
            result = evaluate(replace(first, fallback=rest), total, samples)
            if result.values[0] == reader.read(element):
                return result._replace(element=element)
    return None


def evaluate(rule: FieldRule, cost: float, samples: Samples) -> InducedRule:
    """Run a rule on every sample."""
    return InducedRule(rule, cost, tuple(comparable(value_at(one.scope, rule)) for one in samples))


def _may_be_chance(candidate: CandidateElement, hint: Hint) -> bool:
    """Whether the value is in prose, or in an attribute that is named for something else."""
    element, reader = candidate.element, candidate.reader
    meta = element.attrs.get("property") or element.attrs.get("name", "")
    if element.tag == "meta" and meta in _SITE_META:
        return not hint.intersection(words_of(meta)[-2:][:1])
    if hint & {*element.words, *words_of(reader.attr or "")}:
        return False
    if reader.regex:
        value, label = reader.read(element), inline_label(element)
        is_labelled = (label and value not in label) or hint.intersection(words_of(reader.regex))
        return not is_labelled and shape_of(value) is ValueShape.TEXT
    return bool(reader.attr and reader.attr.startswith("data-") and not holds_url(reader.attr))


def _queries_that_find(
    queries: list[CandidateQuery], element: SampleElement, reader: ValueReader, sample: RecordSample
) -> list[CandidateQuery]:
    """Those that find the element, at a higher cost if they find others too."""
    usable = []
    for cost, text in (*queries[:-1][:90], queries[-1]):
        if element in (found := with_values(text, reader, sample)):
            cost = cost + (len(found) > 1) + 2 * (found[0] is not element)
            usable.append(CandidateQuery(cost, text))
    return usable


def _distinct(pairs: list[SampledElement]) -> list[SampledElement]:
    """Elements with the same markup around them would only give the same queries again."""
    kinds: dict[object, SampledElement] = {}
    for element, sample in pairs:
        line = (element, *sample.ancestors_of(element)[:3])
        kinds.setdefault(tuple((one.tag, one.names) for one in line), (element, sample))
    return list(kinds.values())


def _mismatch_cost(values: Sequence[Any]) -> float:
    first, *others = values
    costs = [_MISSING if one is None else 2.5 * dissimilarity(first, str(one)) for one in others]
    return sum(costs) / max(1, len(costs))


def _agreement_cost(result: InducedRule, results: Sequence[InducedRule]) -> float:
    """Lower if other elements give the same values, and higher if the values never change.

    Text that is the same on every sample is more likely part of a menu.
    """
    is_fixed = len(set(result.values)) == 1
    agreeing = {one.element for one in results if one.values == result.values}
    is_aside = bool(result.element and result.element.is_aside)
    return is_fixed * (2.5 + 3 * is_aside) - 0.4 * min(3, len(agreeing))


class _QueryTrial(NamedTuple):
    cost: float
    query: str
    right: frozenset[int]
    """The samples where it finds the target first."""
    wrong: frozenset[int]
    """Those where it finds another element first."""


class _QueryChooser:
    """Chooses the queries that find each sample's target element."""

    def __init__(
        self, targets: Sequence[SampleElement | None], samples: Samples, reader: ValueReader
    ) -> None:
        self._pairs = list(zip(targets, samples, strict=True))
        self._reader = reader
        self._wanted = frozenset(index for index, target in enumerate(targets) if target)

    def choices(self, queries: Sequence[CandidateQuery]) -> Iterator[tuple[float, list[str]]]:
        """Each choice with its cost, the lowest first: one query, or a query and its fallback."""
        trials = self._trials(queries)
        found = [(self._total(trial), [trial.query]) for trial in trials if 0 in trial.right]
        # An unmarked label that only one sample has is just some text of that page.
        trials = [t for t in trials if len(t.right) > 1 or t.cost < 2 or is_selector(t.query)]
        for first in [one for one in trials if one.right and not one.wrong][:20]:
            for second in trials if first.right != self._wanted else ():
                if second.right - first.right and 0 in (right := first.right | second.right):
                    cost = max(first.cost, second.cost) + _FALLBACK + first.cost / 10
                    both = _QueryTrial(cost, "", right, second.wrong - first.right)
                    found.append((self._total(both), [first.query, second.query]))
        yield from sorted(found, key=lambda choice: choice[0])[:12]

    def _total(self, trial: _QueryTrial) -> float:
        faults = len(self._wanted - trial.right) + len(trial.wrong)
        # Among many rows, one may have been matched with the wrong counterpart.
        return trial.cost + faults * max(3.0, 24 / len(self._pairs))

    def _trials(self, queries: Sequence[CandidateQuery]) -> list[_QueryTrial]:
        trials: list[_QueryTrial] = []
        best, narrowings = math.inf, 0
        for query in queries:
            if query.cost > best + 0.5:
                break
            trial, strays = self._trial(query)
            batch = [trial]
            if strays and narrowings < 25:
                narrowings += 1
                wanted = [(target, sample) for target, sample in self._pairs if target]
                batch += (self._trial(one)[0] for one in narrowed(query, wanted, strays))
            trials += (one for one in batch if one.right)
            best = min(best, *map(self._total, batch))
        return sorted(trials, key=lambda trial: trial.cost)

    def _trial(self, query: CandidateQuery) -> tuple[_QueryTrial, list[SampleElement]]:
        right, wrong, strays, reaches = set(), set(), [], False
        for index, (target, sample) in enumerate(self._pairs):
            found = with_values(query.text, self._reader, sample)
            value = self._reader.read(target) if target else None
            reaches |= target in found
            if target in found and (found[0] is target or self._reader.read(found[0]) == value):
                right.add(index)
            elif found:
                wrong.add(index)
            strays += [one for one in found if self._reader.read(one) != value][:3]
        is_ambiguous = any(not is_old_price(one) for one in strays)
        is_unmarked = query.cost >= UNMARKED_LABEL and "normalize-space" in query.text
        is_unconfirmed = is_unmarked and len(self._pairs) == 1
        cost = query.cost + _AMBIGUOUS * is_ambiguous + _UNCONFIRMED * is_unconfirmed
        trial = _QueryTrial(cost, query.text, frozenset(right), frozenset(wrong))
        return trial, strays if reaches else []
