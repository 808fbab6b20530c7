"""From a value on the first sample to a rule that holds on all of them.

Each spot that shows the value is followed to its counterparts in the other samples. The rule is
then the cheapest query that finds just those, and the spot with the cheapest rule wins.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from crawler_project.extract.fields import FieldRule, is_blank, value_at
from crawler_project.extract.queries import language_of
from crawler_project.infer.candidates import Candidate, candidates_of
from crawler_project.infer.element_matcher import ElementMatcher, readable
from crawler_project.infer.pages.json_values import json_rules
from crawler_project.infer.pages.names import words_of
from crawler_project.infer.pages.prices import NOT_STRUCK, is_price, is_superseded
from crawler_project.infer.pages.samples import RecordSample, SampleElement
from crawler_project.infer.pages.value_shapes import tidy, unlikeness
from crawler_project.infer.selectors.queries import (
    CandidateQuery,
    by_own_words,
    cheapest,
    narrowed,
    queries_for,
)
from crawler_project.infer.selectors.value_reader import ValueReader

_CROWDED = 2.6
"""Taking the first of several matches is a position in disguise."""
_MISSING = 6.0
_FALLBACK = 2.5
_BEYOND_HOPE = 4.0


class InducedRule(NamedTuple):
    rule: FieldRule
    cost: float
    values: tuple[Any, ...]
    """What it gives on each sample."""
    element: SampleElement | None = None


def hint_of(name: str) -> frozenset[str]:
    return frozenset(word for word in words_of(name) if len(word) > 2)


def comparable(value: Any) -> Any:
    """A value as it is compared with an example."""
    if isinstance(value, list):
        return tuple(map(comparable, value))
    if isinstance(value, bool):
        return str(value).lower()
    return None if is_blank(value) else tidy(str(value))


def induce(name: str, value: str, samples: Sequence[RecordSample]) -> InducedRule | None:
    """``None`` if the first sample does not have the value."""
    value, hint = tidy(value), hint_of(name)
    findings = [
        finding
        for rule, cost in json_rules(value, samples[0].place, hint)
        if (finding := tried(rule, cost, samples)).values[0] == value
    ]
    findings = [one._replace(cost=one.cost + _unevenness(one.values)) for one in findings]
    for candidate in candidates_of(value, samples[0]):
        if findings and candidate.cost > min(one.cost for one in findings) + _BEYOND_HOPE:
            break
        if found := from_candidate(candidate, samples, hint):
            findings.append(found)
    return min(findings, key=lambda one: one.cost + _dissent(one, findings), default=None)


def from_candidate(
    candidate: Candidate, samples: Sequence[RecordSample], hint: frozenset[str]
) -> InducedRule | None:
    element, reading = candidate.element, candidate.reading
    queries = _queries(element, samples[0], reading, hint)
    leads = _leads(queries, element, reading, samples[0])
    likeness = ElementMatcher(element, reading, samples)
    matched = [likeness.counterpart(sample, leads) for sample in samples[1:]]
    targets = [element, *(match and match[0] for match in matched)]
    pairs = [(one, sample) for one, sample in zip(targets, samples, strict=True) if one]
    for target, sample in _distinct(pairs)[1:4]:
        queries += _queries(target, sample, reading, hint)
    doubt = sum(match[1] if match else _MISSING for match in matched) / max(1, len(matched))
    for cost, texts in _QueryChoice(targets, samples, reading).covers(cheapest(queries)):
        rules = [reading.rule(text, in_row=bool(samples[0].row)) for text in texts]
        if all(rules):
            first, *others = filter(None, rules)
            finding = tried(replace(first, fallback=others), candidate.cost + cost + doubt, samples)
            if finding.values[0] == reading.of(element):
                return finding._replace(element=element)
    return None


def tried(rule: FieldRule, cost: float, samples: Sequence[RecordSample]) -> InducedRule:
    return InducedRule(
        rule, cost, tuple(comparable(value_at(sample.place, rule)) for sample in samples)
    )


def _queries(
    element: SampleElement, sample: RecordSample, how: ValueReader, hint: frozenset[str]
) -> list[CandidateQuery]:
    own = by_own_words(element, sample) if how.part == "tail" else ()
    queries = [*own, *queries_for(element, sample, hint)]
    if how.part != "text" or how.attr or not is_price(element) or is_superseded(element):
        return queries
    # Even if no sample does, another page may strike a price out and put the new one after it.
    return [CandidateQuery(cost, text + NOT_STRUCK * _is_css(text)) for cost, text in queries]


def _is_css(query: str) -> bool:
    return bool(query) and language_of(query) == "selector"


def _leads(
    queries: list[CandidateQuery], element: SampleElement, how: ValueReader, sample: RecordSample
) -> list[CandidateQuery]:
    """Those that find the element, at a higher cost if they find others too."""
    leads = []
    for cost, text in (*queries[:-1][:90], queries[-1]):
        if element in (found := readable(text, how, sample)):
            leads.append(
                CandidateQuery(cost + (len(found) > 1) + 2 * (found[0] is not element), text)
            )
    return leads


def _distinct(
    pairs: list[tuple[SampleElement, RecordSample]],
) -> list[tuple[SampleElement, RecordSample]]:
    """Elements with the same markup around them would only give the same queries again."""
    kinds: dict[object, tuple[SampleElement, RecordSample]] = {}
    for element, sample in pairs:
        line = (element, *sample.ancestors_of(element)[:3])
        kinds.setdefault(tuple((one.tag, one.names) for one in line), (element, sample))
    return list(kinds.values())


def _unevenness(values: Sequence[Any]) -> float:
    first, *others = values
    costs = [_MISSING if one is None else 2.5 * unlikeness(first, str(one)) for one in others]
    return sum(costs) / max(1, len(costs))


def _dissent(finding: InducedRule, findings: Sequence[InducedRule]) -> float:
    """A spot that says the same on every sample is a menu, if another spot changes with them."""
    is_fixed = len(set(finding.values)) == 1
    agreeing = {one.element for one in findings if one.values == finding.values}
    is_aside = bool(finding.element and finding.element.is_aside)
    return is_fixed * (2.5 + 3 * is_aside) - 0.4 * min(3, len(agreeing))


class _QueryTrial(NamedTuple):
    cost: float
    query: str
    right: frozenset[int]
    """The samples where it finds the target first."""
    wrong: frozenset[int]
    """Those where it finds another element first."""


class _QueryChoice:
    def __init__(
        self,
        targets: Sequence[SampleElement | None],
        samples: Sequence[RecordSample],
        reading: ValueReader,
    ) -> None:
        self._pairs = list(zip(targets, samples, strict=True))
        self._reading = reading
        self._wanted = frozenset(index for index, target in enumerate(targets) if target)

    def covers(self, queries: Sequence[CandidateQuery]) -> Iterator[tuple[float, list[str]]]:
        """Queries to try in turn, with their cost. The cheapest such list comes first."""
        trials = self._trials(queries)
        found = [(self._total(trial), [trial.query]) for trial in trials if 0 in trial.right]
        # An unmarked label that only one sample has is just some text of that page.
        trials = [t for t in trials if len(t.right) > 1 or t.cost < 2 or _is_css(t.query)]
        for first in [one for one in trials if one.right and not one.wrong][:20]:
            for second in trials if first.right != self._wanted else ():
                if second.right - first.right and 0 in (right := first.right | second.right):
                    both = _QueryTrial(
                        max(first.cost, second.cost) + _FALLBACK + first.cost / 10,
                        "",
                        right,
                        second.wrong - first.right,
                    )
                    found.append((self._total(both), [first.query, second.query]))
        yield from sorted(found, key=lambda cover: cover[0])[:12]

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
            trial, intruders = self._trial(query)
            batch = [trial]
            if intruders and narrowings < 25:
                narrowings += 1
                wanted = [(target, sample) for target, sample in self._pairs if target]
                batch += (self._trial(one)[0] for one in narrowed(query, wanted, intruders))
            trials += (one for one in batch if one.right)
            best = min(best, *map(self._total, batch))
        return sorted(trials, key=lambda trial: trial.cost)

    def _trial(self, query: CandidateQuery) -> tuple[_QueryTrial, list[SampleElement]]:
        right, wrong, intruders, reaches = set(), set(), [], False
        for index, (target, sample) in enumerate(self._pairs):
            found = readable(query.text, self._reading, sample)
            value = self._reading.of(target) if target else None
            reaches |= target in found
            if found and (found[0] is target or (target in found and self._agree(found, value))):
                right.add(index)
            elif found:
                wrong.add(index)
            intruders += [one for one in found if self._reading.of(one) != value][:3]
        is_crowded = any(not is_superseded(one) for one in intruders)
        cost = query.cost + _CROWDED * is_crowded
        trial = _QueryTrial(cost, query.text, frozenset(right), frozenset(wrong))
        return trial, intruders if reaches else []

    def _agree(self, found: list[SampleElement], value: str | None) -> bool:
        return self._reading.of(found[0]) == value
