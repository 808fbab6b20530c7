"""Selectors and XPaths that may find an element, each with a cost that is low if it should last."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from crawler_project.extract.queries import language_of
from crawler_project.infer.pages.labels import label_of, path_down
from crawler_project.infer.pages.names import Hint, words_of
from crawler_project.infer.pages.prices import is_price
from crawler_project.infer.pages.samples import RecordSample, SampledElement, SampleElement
from crawler_project.infer.selectors import steps
from crawler_project.infer.selectors.steps import BARE_TAG, SelectorStep, steps_for, tag_of

UNMARKED_LABEL = 2.4
"""The cost of going by text that nothing marks as a label, and that may be another value."""

_LEVELS = 7
_MAX_QUERIES = 250


class CandidateQuery(NamedTuple):
    """A selector or an XPath, with a cost that is lower the likelier it is to last."""

    cost: float
    text: str
    """CSS or XPath. Empty for the row itself."""


def queries_for(
    element: SampleElement, sample: RecordSample, hint: Hint = frozenset()
) -> list[CandidateQuery]:
    """Queries that may find the element, by rising cost. The last is its whole path."""
    if element is sample.row:
        return [CandidateQuery(1.0, "")]
    found = cheapest([*_by_label(element, sample, hint), *_by_css(element, sample, hint)])
    del found[_MAX_QUERIES:]
    line = [element, *sample.ancestors_of(element)]
    path = [steps.by_position(one) for one in line[:-1]][::-1]
    risk = sum(step.risk for step in path)
    if sample.row:  # No CSS that lexbor runs can start at the row.
        return [*found, CandidateQuery(BARE_TAG + risk / 2, "." + path_down(line[:-1]))]
    whole = " > ".join([tag_of(line[-1]), *(step.css for step in path)])
    return [*found, CandidateQuery(2 * BARE_TAG + risk, whole)]


def cheapest(queries: Iterable[CandidateQuery]) -> list[CandidateQuery]:
    """Each distinct query at its lowest cost, the lowest first."""
    costs: dict[str, float] = {}
    for cost, text in sorted(queries, key=lambda query: (query.cost, len(query.text), query.text)):
        costs.setdefault(text, cost)
    return [CandidateQuery(cost, text) for text, cost in costs.items()]


def is_selector(query: str) -> bool:
    """Whether the query is CSS, and neither an XPath nor the empty query for the row itself."""
    return bool(query) and language_of(query) == "selector"


def narrowed(
    query: CandidateQuery, wanted: Sequence[SampledElement], strays: Sequence[SampleElement]
) -> Iterator[CandidateQuery]:
    """The query, changed so that it may pass over other elements that it finds."""
    if not is_selector(query.text):
        return
    element, sample = wanted[0]
    for outer in sample.ancestors_of(element)[1:12]:
        step = steps_for(outer)[0]
        if step.cost < BARE_TAG:
            yield CandidateQuery(query.cost + 0.3 + step.risk, f"{step.css} {query.text}")
    around = {one for target, _ in wanted for one in (target, *target.ancestors)}
    theirs = {step.css for one in around for step in steps_for(one)}
    marks: dict[str, float] = {}
    for stray in strays[:6]:
        options = [
            (step.cost, step.css if one is stray else f"{step.css} *")
            for one in (stray, *stray.ancestors[:6])
            if one not in around
            for step in steps_for(one)
            if step.css not in theirs and step.cost <= BARE_TAG
        ]
        if options:
            cost, mark = min(options)
            marks[mark] = cost
    if marks:
        exclusions = "".join(f":not({mark})" for mark in marks)
        yield CandidateQuery(query.cost + 0.6 + 0.2 * len(marks), query.text + exclusions)


def as_xpath(query: str, *, relative: bool) -> str | None:
    from cssselect import HTMLTranslator, SelectorError

    if language_of(query) == "xpath":
        return query
    try:
        return HTMLTranslator().css_to_xpath(query, prefix=".//" if relative else "//")
    except SelectorError:
        return None


def _by_label(element: SampleElement, sample: RecordSample, hint: Hint) -> Iterator[CandidateQuery]:
    if label := label_of(element, sample):
        is_named = bool(hint.intersection(words_of(label.text)))
        cost = 0.9 if label.is_sure else UNMARKED_LABEL + (not label.is_paired)
        cost *= 0.5 if is_named else 1
        # In a row, CSS is much the quicker and as safe.
        cost += 0.7 * bool(sample.row)
        for rank, path in enumerate(label.paths):
            yield CandidateQuery(cost + 0.8 * rank + 1.5 * label.positions, path)


def _by_css(element: SampleElement, sample: RecordSample, hint: Hint) -> Iterator[CandidateQuery]:
    ranked = steps_for(element, hint)
    own = [*ranked[:7], *(step for step in ranked[7:] if step.css == element.tag)]
    # A row has few elements, so a tag alone says more there.
    relief = 0.6 if sample.row else 1.0
    for step in (*own, *steps.by_neighbours(element)):
        yield CandidateQuery(step.vagueness * relief + step.risk, step.css)
    line = [element]
    for level, outer in enumerate(sample.ancestors_of(element)):
        if level >= _LEVELS and outer.tag not in ("main", "article"):
            continue
        if outer is sample.row:
            anchors = [SelectorStep(tag_of(outer), 2.5)]
        else:
            anchors = [*steps_for(outer, hint)[:4], *steps.by_neighbours(outer)]
        tails = [(" ", step, float(level)) for step in own]
        if level < _LEVELS:
            # A sale wraps a price in another element.
            gap = level / 3 + 4 * (level > 0 and is_price(element))
            tails += ((" > ", step, gap) for step in _paths(line, own))
        for anchor in anchors:
            for joint, tail, gap in tails:
                css = anchor.css + joint + tail.css
                yield CandidateQuery(_combined_cost(anchor, tail, gap, joint), css)
        line.append(outer)


def _paths(line: list[SampleElement], own: list[SelectorStep]) -> set[SelectorStep]:
    """From the last of the line down to its first, child by child."""
    between = line[:0:-1]
    routes = [
        [SelectorStep(tag_of(one), BARE_TAG) for one in between],
        [steps.by_position(one) for one in between],
        [steps.by_position(one, from_end=True) for one in between],
    ]
    ends = [*own[:3], SelectorStep(tag_of(line[0]), BARE_TAG)]
    ends += [steps.by_position(line[0]), steps.by_position(line[0], from_end=True)]
    paths = [(*route, end) for route in routes for end in ends]
    return {
        SelectorStep(" > ".join(s.css for s in path), path[-1].vagueness, sum(s.risk for s in path))
        for path in paths
    }


def _combined_cost(anchor: SelectorStep, tail: SelectorStep, gap: float, joint: str) -> float:
    """Two good names are better than one, since a banner that no sample has may share either."""
    sharp, vague = sorted((anchor.vagueness, tail.vagueness))
    if tail.vagueness >= BARE_TAG:
        slack = 0.7 * gap + 0.1 * (joint == " ")
    else:
        slack = 0.03 * gap + (0.1 + 0.3 * gap) * (joint != " ")
    return max(sharp + 0.35 * vague - 0.9, 0.75 * sharp + 0.3) + slack + anchor.risk + tail.risk
