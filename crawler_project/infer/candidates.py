"""Finds the elements of a page that show a given value."""

import difflib
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crawler_project.extract.fields import holds_url
from crawler_project.infer.pages.prices import is_old_price
from crawler_project.infer.pages.samples import RecordSample, SampleElement
from crawler_project.infer.pages.value_shapes import ValueShape, find_whole, shape_of, tidy
from crawler_project.infer.selectors.regexes import pattern_like, patterns_for
from crawler_project.infer.selectors.value_reader import ValueReader

_MAX_CANDIDATES = 16
_MAX_REGEXES = 7
_ATTRIBUTE_COSTS = {"content": 1.2, "datetime": 0.5, "href": 0.3, "src": 0.3, "class": 2.0}


class CandidateElement(NamedTuple):
    """An element that shows the value, how to read it there, and a cost: lower is likelier."""

    element: SampleElement
    reader: ValueReader
    cost: float


def candidates_of(value: str, sample: RecordSample) -> list[CandidateElement]:
    """The elements that show ``value``, the likeliest first."""
    found = [one for element in sample.elements for one in _in_attributes(value, element)]
    found = [one._replace(cost=one.cost + _context_cost(one.element, sample)) for one in found]
    for element in islice(_innermost(value, sample), 200):
        extra = _context_cost(element, sample)
        found += (one._replace(cost=one.cost + extra) for one in _in_text(value, element))
    reader = ValueReader("price_text")
    split = _with_split_price(value, sample)
    found += (CandidateElement(one, reader, _context_cost(one, sample)) for one in split)
    return sorted(found, key=lambda one: one.cost)[:_MAX_CANDIDATES]


def nearest_text(value: str, texts: list[str]) -> str | None:
    """The run of words that is most like the value."""
    size = len(value.split())
    runs = dict.fromkeys(text for text in texts if 0 < len(text) <= 3 * len(value) + 20)
    for words in (text.split() for text in texts):
        runs |= dict.fromkeys(" ".join(words[at : at + size]) for at in range(len(words) - size))
        runs[" ".join(words[-size:])] = None
    folded = {run.casefold(): run for run in reversed(runs) if run}
    close = difflib.get_close_matches(value.casefold(), folded, n=1, cutoff=0)
    return folded[close[0]] if close else None


def _innermost(value: str, sample: RecordSample) -> Iterator[SampleElement]:
    """The elements that have the value in their own text, or spread over several children."""
    tops = [sample.root] if sample.row else [*sample.find("body"), *sample.find("head > title")]
    content = set(sample.elements)
    # Not yet as a whole word: the texts of neighbours in a line run together.
    stack = [one for one in tops[::-1] if value in one.text]
    while stack:
        element = stack.pop()
        inner = [child for child in element.children if child in content and value in child.text]
        stack += inner[::-1]
        own = (element.own_text, *(child.tail for child in element.children))
        if any(find_whole(value, text) >= 0 for text in (own if inner else (element.text, *own))):
            yield element


def _with_split_price(value: str, sample: RecordSample) -> list[SampleElement]:
    """The innermost elements that show the value with its cents set apart by markup."""
    if shape_of(value) not in (ValueShape.PRICE, ValueShape.NUMBER):
        return []
    digits, amount = re.sub(r"\D", "", value), re.sub(r"^\D+|\D+$", "", value)
    short = (one for one in sample.elements if one.children and len(one.text) < 40)
    alike = (one for one in short if re.sub(r"\D", "", one.text) == digits)
    found = [one for one in alike if amount not in one.text and amount in one.price_text]
    return [one for one in found if not any(child in found for child in one.children)]


def _in_text(value: str, element: SampleElement) -> Iterator[CandidateElement]:
    if element.text == value:
        yield CandidateElement(element, ValueReader(), 0)
        for level, outer in enumerate(element.ancestors[:2], 1):
            if outer.text == value:
                # What is around a price may come to hold an old price too.
                is_box = element.names or outer.tag != "span"
                cost = 1.2 if is_box and shape_of(value) is ValueShape.PRICE else 0.3
                yield CandidateElement(outer, ValueReader(), level * cost)
        if like := pattern_like(value):
            yield CandidateElement(element, ValueReader(regex=f"^{like}$"), 1.5)
    if element.own_text == value:
        yield CandidateElement(element, ValueReader("own_text"), 0.8)
    for child in element.children:
        if child.tail == value:
            yield CandidateElement(child, ValueReader("tail"), 1.0)
    if element.text == value:
        return
    # The longer the text, the likelier it is to mention the value by chance.
    wordy = min(3.0, (len(element.text) - len(value)) / 80)
    yield from _by_regex(value, element, ValueReader(), element.lines, 1.2 + wordy)


def _in_attributes(value: str, element: SampleElement) -> Iterator[CandidateElement]:
    for name, text in element.attrs.items():
        if not text or name == "style" or not re.fullmatch(r"[\w:-]+", name):
            continue
        cost = _ATTRIBUTE_COSTS.get(name, 1.0 if name.startswith("data-") else 3.0)
        reader = ValueReader(attr=name)
        if holds_url(name) and "/" in value and reader.read(element) == value:
            yield CandidateElement(element, reader, cost)
        elif value == tidy(text):
            yield CandidateElement(element, reader._replace(as_written=holds_url(name)), cost)
        elif len(text) < 200 and find_whole(value, tidy(text)) >= 0:
            yield from islice(_by_regex(value, element, reader, text, cost + 3.5), 3)


def _by_regex(
    value: str, element: SampleElement, reader: ValueReader, text: str, cost: float
) -> Iterator[CandidateElement]:
    readers = ((reader._replace(regex=regex), more) for regex, more in patterns_for(value, text))
    found = (CandidateElement(element, one, cost + more) for one, more in readers)
    return islice((one for one in found if one.reader.read(element) == value), _MAX_REGEXES)


def _context_cost(element: SampleElement, sample: RecordSample) -> float:
    """How unlikely it is that someone who copied the value was looking here."""
    heading = None if sample.row else sample.tree.heading
    far = min(1.0, 0.08 * element.distance_to(heading)) if heading else 0
    return far + 2.0 * (element.is_aside + element.is_hidden + is_old_price(element))
