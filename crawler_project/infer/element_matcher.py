"""Finds the element of another sample that holds the same field, without knowing its value."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from crawler_project.infer.pages.labels import inline_label, label_of
from crawler_project.infer.pages.names import risk_of, words_of
from crawler_project.infer.pages.prices import is_old_price, price_to_pay
from crawler_project.infer.pages.samples import RecordSample, SampleElement, Samples
from crawler_project.infer.pages.value_shapes import ValueShape, dissimilarity, shape_of
from crawler_project.infer.selectors.queries import CandidateQuery
from crawler_project.infer.selectors.value_reader import ValueReader

_MAX_PENALTY = 5.0
_MAX_MATCHES = 400


def with_values(
    query: str, reader: ValueReader, sample: RecordSample, most: int = 12
) -> list[SampleElement]:
    """The query's first matches from which ``reader`` gets a value."""
    return list(islice(filter(reader.read, islice(sample.find(query), _MAX_MATCHES)), most))


class ElementMatcher:
    """Finds in each sample the counterpart of an example element of the first sample."""

    def __init__(self, example: SampleElement, reader: ValueReader, samples: Samples) -> None:
        self._example = example
        self._reader = reader
        self._samples = samples
        self._value = reader.read(example)
        self._label, self._is_sure = self._label_of(example, samples[0])
        self._is_price = shape_of(self._value) is ValueShape.PRICE and not is_old_price(example)

    def match(
        self, sample: RecordSample, queries: Sequence[CandidateQuery]
    ) -> tuple[SampleElement, float] | None:
        """The counterpart, with a penalty that grows the more it differs from the example.

        ``queries`` are those that find the example in the first sample.
        """
        costs: dict[SampleElement, float] = {}
        for cost, text in queries:
            found = with_values(text, self._reader, sample)
            for rank, element in enumerate(found):
                own = cost + math.log2(len(found)) + 0.2 * rank
                costs[element] = min(own, costs.get(element, own))
        likely = sorted(costs, key=costs.__getitem__)[:25]
        penalties = {element: self._penalty(element, sample) for element in likely}
        fit = [element for element in likely if penalties[element] < _MAX_PENALTY]
        if not fit:
            return None
        best = min(fit, key=lambda element: costs[element] + 1.5 * penalties[element])
        return self._current(best), penalties[best]

    def _current(self, element: SampleElement) -> SampleElement:
        """The price to pay where the example is a price, and otherwise the element itself."""
        if self._is_price and self._reader.part == "text" and not self._reader.attr:
            current = price_to_pay(element)
            return current if self._reader.read(current) else element
        return element

    def _penalty(self, element: SampleElement, sample: RecordSample) -> float:
        example, current = self._example, self._current(element)
        penalty = 2.5 * dissimilarity(self._value, self._reader.read(current))
        penalty += 1.5 * _distance({example.tag, *example.names}, {element.tag, *element.names})
        penalty += 2.5 * _distance(_surroundings(example), _surroundings(element))
        penalty += 4.0 * (element.is_aside and not example.is_aside)
        penalty += 4.0 * (element.is_hidden and not example.is_hidden)
        penalty += 4.0 * (is_old_price(current) != is_old_price(example))
        is_whole_text = self._reader == ValueReader() and not example.children
        penalty += 2.5 * (is_whole_text and _has_badge(element))
        label, is_sure = self._label_of(element, sample)
        if label and label == self._label and (is_sure or element.tag == example.tag):
            return penalty / 2
        if self._label and label != self._label:
            is_minor = _stems(label or "") & _stems(self._label) or not (self._is_sure or label)
            penalty += 1.0 if is_minor else 3.0 + 2 * self._is_sure
        if _name_words(example) and not _name_words(example) & element.words:
            penalty += 2.5
        signature = _signature(element, label)
        is_known = label or _name_words(element)
        if is_known and signature != _signature(example, self._label):
            other_field = self._other_fields.get(signature)
            # Without a sale, the price is where the old price was.
            if other_field and not (self._is_price and is_old_price(other_field)):
                penalty += _MAX_PENALTY
        return penalty

    @cached_property
    def _other_fields(self) -> dict[object, SampleElement]:
        """The first sample's other fields. What is just like one of them is not the example."""
        first, example = self._samples[0], self._example
        near = first.ancestors_of(example)[:3]
        others = islice(near[-1].walk(), 500) if near else ()
        fields = (one for one in others if one.text and one.text != example.text)
        return {_signature(one, self._label_of(one, first)[0]): one for one in fields}

    def _label_of(self, element: SampleElement, sample: RecordSample) -> tuple[str | None, bool]:
        """The element's label, and whether it is marked as one.

        Unmarked text counts as a label only if other samples have it too.
        """
        if self._reader.part == "tail":
            return element.text or None, element.text.endswith(":")
        if self._reader.regex and (inline := inline_label(element)):
            return inline, len(inline.split()) < 3 and element.tag not in ("h1", "title")
        label = label_of(element, sample)
        if label is None:
            return None, False
        others = (other for other in self._samples if other is not sample)
        known = (one.short_texts if element.is_aside else one.own_texts for one in others)
        shared = (label.text in texts for texts in known)
        # In a run of values, two samples may share a neighbour by chance.
        counts = label.is_sure or (any(shared) if label.is_paired else all(shared))
        return (label.text if counts else None), label.is_sure


def _stems(label: str) -> set[str]:
    return {word[:4] for word in words_of(label)}


def _has_badge(element: SampleElement) -> bool:
    """As in ``<h1>Lamp <span class="new">New</span></h1>``, where the own text is the value."""
    child = element.children[0] if len(element.children) == 1 else None
    if child is None or not (element.own_text and child.text):
        return False
    is_at_edge = element.text.startswith(child.text) or element.text.endswith(child.text)
    return is_at_edge and child.tag in ("span", "small", "sup") and bool(child.classes)


def _name_words(element: SampleElement) -> set[str]:
    return {word for name in element.names if risk_of(name) == 0 for word in words_of(name)}


def _signature(element: SampleElement, label: str | None) -> object:
    return label, *((one.tag, one.names) for one in (element, *element.ancestors[:2]))


def _surroundings(element: SampleElement) -> set[str]:
    above = [one for one in element.ancestors[:6] if one.tag not in ("html", "body")]
    names = {name for one in above for name in one.names if risk_of(name) < 2}
    return names | {f"{level}{one.tag}" for level, one in enumerate(element.ancestors[:6])}


def _distance(one: set[str], other: set[str]) -> float:
    return len(one ^ other) / max(1, len(one | other))
