"""Which element of another sample is the same field, judged with no value to go by."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from crawler_project.infer.pages.labels import inline_label, label_of
from crawler_project.infer.pages.names import risk_of, words_of
from crawler_project.infer.pages.prices import is_superseded, price_to_pay
from crawler_project.infer.pages.samples import RecordSample, SampleElement
from crawler_project.infer.pages.value_shapes import ValueShape, shape_of, unlikeness
from crawler_project.infer.selectors.queries import CandidateQuery
from crawler_project.infer.selectors.value_reader import ValueReader

_TOO_DOUBTFUL = 5.0
_LOOKED_AT = 400


def readable(
    query: str, reading: ValueReader, sample: RecordSample, most: int = 12
) -> list[SampleElement]:
    """The first matches that give a value."""
    return list(islice(filter(reading.of, islice(sample.find(query), _LOOKED_AT)), most))


class ElementMatcher:
    """Compares elements of the samples with one of the first."""

    def __init__(
        self, model: SampleElement, reading: ValueReader, samples: Sequence[RecordSample]
    ) -> None:
        self._model = model
        self._reading = reading
        self._samples = samples
        self._value = reading.of(model)
        self._label = self._label_of(model, samples[0])
        self._is_price = shape_of(self._value) is ValueShape.PRICE and not is_superseded(model)

    def counterpart(
        self, sample: RecordSample, queries: Sequence[CandidateQuery]
    ) -> tuple[SampleElement, float] | None:
        """With how doubtful it is. ``queries`` find the model in the first sample."""
        costs: dict[SampleElement, float] = {}
        for cost, text in queries:
            found = readable(text, self._reading, sample)
            for rank, element in enumerate(found):
                own = cost + math.log2(len(found)) + 0.2 * rank
                costs[element] = min(own, costs.get(element, own))
        likely = sorted(costs, key=costs.__getitem__)[:25]
        doubts = {element: self._doubt(element, sample) for element in likely}
        fit = [element for element in likely if doubts[element] < _TOO_DOUBTFUL]
        if not fit:
            return None
        best = min(fit, key=lambda element: costs[element] + 1.5 * doubts[element])
        return self._settled(best), doubts[best]

    def _settled(self, element: SampleElement) -> SampleElement:
        if self._is_price and self._reading.part == "text" and not self._reading.attr:
            current = price_to_pay(element)
            return current if self._reading.of(current) else element
        return element

    def _doubt(self, element: SampleElement, sample: RecordSample) -> float:
        model, settled = self._model, self._settled(element)
        doubt = 2.5 * unlikeness(self._value, self._reading.of(settled))
        doubt += 1.5 * _apart({model.tag, *model.names}, {element.tag, *element.names})
        doubt += 2.5 * _apart(_surroundings(model), _surroundings(element))
        doubt += 4.0 * (element.is_aside and not model.is_aside)
        doubt += 4.0 * (element.is_hidden and not model.is_hidden)
        doubt += 4.0 * (is_superseded(settled) != is_superseded(model))
        doubt += 2.5 * (
            self._reading == ValueReader() and not model.children and _has_badge(element)
        )
        label, is_sure = self._label_of(element, sample)
        if label and label == self._label[0] and (is_sure or element.tag == model.tag):
            return doubt / 2
        if self._label[0] and label != self._label[0]:
            stems = [
                {word[:4] for word in words_of(text or "")} for text in (label, self._label[0])
            ]
            is_akin = stems[0] & stems[1]
            doubt += 1.0 if is_akin or not (self._label[1] or label) else 3.0 + 2 * self._label[1]
        if _meaning(model) and not _meaning(model) & element.words:
            doubt += 2.5
        signature = _signature(element, label)
        is_known = label or _meaning(element)
        if is_known and signature != _signature(model, self._label[0]):
            twin = self._others.get(signature)
            # Without a sale, the price is where the old price was.
            if twin and not (self._is_price and is_superseded(twin)):
                doubt += _TOO_DOUBTFUL
        return doubt

    @cached_property
    def _others(self) -> dict[object, SampleElement]:
        """The first sample's other fields. What is just like one of them is not the model."""
        first, model = self._samples[0], self._model
        near = first.ancestors_of(model)[:3]
        others = islice(near[-1].walk(), 500) if near else ()
        return {
            _signature(one, self._label_of(one, first)[0]): one
            for one in others
            if one is not model and one.text and one.text != model.text
        }

    def _label_of(self, element: SampleElement, sample: RecordSample) -> tuple[str | None, bool]:
        """With whether it is marked as one. Other text counts only if samples share it."""
        if self._reading.part == "tail":
            return element.text or None, element.text.endswith(":")
        if self._reading.regex and (inline := inline_label(element)):
            return inline, len(inline.split()) < 3 and element.tag not in ("h1", "title")
        label = label_of(element, sample)
        if label is None:
            return None, False
        shared = (
            label.text in (other.short_texts if element.is_aside else other.own_texts)
            for other in self._samples
            if other is not sample
        )
        # In a run of values, two samples may share a neighbour by chance.
        counts = label.is_sure or (any(shared) if label.is_paired else all(shared))
        return (label.text if counts else None), label.is_sure


def _has_badge(element: SampleElement) -> bool:
    """As in ``<h1>Lamp <span class="new">New</span></h1>``, where the own text is the value."""
    if (
        len(element.children) != 1
        or not element.own_text
        or not (child := element.children[0]).text
    ):
        return False
    is_at_edge = element.text.startswith(child.text) or element.text.endswith(child.text)
    return is_at_edge and child.tag in ("span", "small", "sup") and bool(child.classes)


def _meaning(element: SampleElement) -> set[str]:
    return {word for name in element.names if risk_of(name) == 0 for word in words_of(name)}


def _signature(element: SampleElement, label: str | None) -> object:
    return label, *((one.tag, one.names) for one in (element, *element.ancestors[:2]))


def _surroundings(element: SampleElement) -> set[str]:
    above = [one for one in element.ancestors[:6] if one.tag not in ("html", "body")]
    names = {name for one in above for name in one.names if risk_of(name) < 2}
    return names | {f"{level}{one.tag}" for level, one in enumerate(element.ancestors[:6])}


def _apart(one: set[str], other: set[str]) -> float:
    return len(one ^ other) / max(1, len(one | other))
