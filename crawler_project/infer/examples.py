"""Rules for the values that a user gave, on a page of one record or in a row of a listing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from crawler_project.errors import UsageError
from crawler_project.extract.fields import FieldRule
from crawler_project.infer.candidates import candidates_of
from crawler_project.infer.induction import InducedRule, induce
from crawler_project.infer.listings import RowGroup, each_for, groups_of, is_listing, sample_rows
from crawler_project.infer.lists import induce_list
from crawler_project.infer.pages.names import risk_of
from crawler_project.infer.pages.prices import NOT_STRUCK
from crawler_project.infer.pages.samples import RecordSample, SampleElement, Samples
from crawler_project.infer.pages.value_shapes import tidy
from crawler_project.infer.selectors.queries import as_xpath

_ORDINAL = re.compile("lead|hero|top|pinned|sticky|large|big")

Examples = Mapping[str, Sequence[str]]
"""Values that the first page shows. Several for one name make that field a list."""


def rule_for(name: str, values: Sequence[str], samples: Samples) -> FieldRule:
    """The rule for one field. Raises ``UsageError`` if no rule gives the values."""
    return _induce_field(name, values, samples).rule


def rules_for_rows(
    pages: Samples, examples: Examples, *, is_sure: bool
) -> tuple[str, dict[str, FieldRule]] | None:
    """``each`` and the rules under it, if the examples are those of one row among many."""
    for group, row, inside in _rows_with_examples(pages[0], examples):
        is_likely = is_listing(group, pages, has_examples=True)
        if not (is_sure or (is_likely and not _stands_out(row, group, pages))):
            continue
        each = each_for(group, pages)
        others = (one for one in sample_rows(each, pages) if one.row is not row)
        rows = [RecordSample(row.tree, row), *others]
        own = {name: _in_rows(name, examples[name], rows) for name in inside}
        filled = sum(bool(value) for result in own.values() for value in result.values)
        if is_sure or filled > 0.6 * len(own) * len(rows):
            return each, {
                name: own[name].rule if name in own else _outside(name, values, rows, group, pages)
                for name, values in examples.items()
            }
    return None


def _rows_with_examples(
    page: RecordSample, examples: Examples
) -> list[tuple[RowGroup, SampleElement, set[str]]]:
    """Groups with a row that has most of the examples, with that row and those examples."""
    lines = {}
    for name, values in examples.items():
        candidates = candidates_of(tidy(values[0]), page)
        likely = [one.element for one in candidates if one.cost <= candidates[0].cost + 1.9]
        # The page's heading names the page's own subject, whichever row may repeat it.
        if page.tree.heading not in likely:
            lines[name] = {one for element in likely for one in (element, *element.ancestors)}
    found = []
    for group in groups_of(page, anywhere=True):
        held = ((row, {name for name in lines if row in lines[name]}) for row in group.rows)
        row, inside = max(held, key=lambda pair: len(pair[1]))
        is_ample = group.share > 0.5 and group.richness > 2
        if 2 * len(inside) + is_ample > len(examples):
            found.append((group, row, inside))
    return sorted(found, key=lambda one: -len(one[2]))


def _in_rows(name: str, values: Sequence[str], rows: Samples) -> InducedRule:
    """Of values from several rows, the first is enough."""
    own = [value for value in values if candidates_of(tidy(value), rows[0])]
    return _induce_field(name, own or values, rows)


def _outside(
    name: str, values: Sequence[str], rows: Samples, group: RowGroup, pages: Samples
) -> FieldRule:
    """A value in the line under each row, or one that all of the page's rows share."""
    for step in (1, 2):
        lines = [RecordSample(row.tree, line) for row in rows if (line := _after(row.root, step))]
        first = _after(rows[0].root, step)
        if first is None or first in group.rows:
            break
        if candidates_of(tidy(values[0]), lines[0]):
            found = _induce_field(name, values, lines)
            return _by_xpath(name, found.rule, f"./following-sibling::*[{step}]")
    found = _induce_field(name, values, pages)
    if found.element and set(group.rows) & {found.element, *found.element.ancestors}:
        problem = f'"{values[0]}" is not in the row that the others are in'
        raise UsageError(f"--example {name}: {problem}")
    return _by_xpath(name, found.rule, "")


def _after(row: SampleElement, step: int) -> SampleElement | None:
    return next(iter(row.siblings[row.siblings.index(row) + step :]), None)


def _by_xpath(name: str, rule: FieldRule, start: str) -> FieldRule:
    """Only an XPath can leave a row."""
    selector, own_text, _ = (rule.selector or "").replace(NOT_STRUCK, "").partition("::text")
    path = rule.xpath or (selector and as_xpath(selector, relative=False))
    if path is None or rule.jsonpath:
        raise UsageError(f"--example {name}: no rule reaches it from a row; try --no-listing")
    if start and selector:
        path = "/descendant-or-self::" + path.removeprefix("//")
    path = start + path.removeprefix(".") + "/text()" * bool(own_text)
    return replace(rule, selector=None, xpath=path, fallback=())


def _induce_field(name: str, values: Sequence[str], samples: Samples) -> InducedRule:
    if values[1:]:
        found, problem = induce_list(name, values, samples), "the values are not items of one list"
    else:
        found = induce(name, values[0], samples)
        problem = f'no rule gives just "{values[0]}"; give all of its text'
    if found is None:
        raise UsageError(f"--example {name}: {problem}")
    return found


def _stands_out(row: SampleElement, group: RowGroup, pages: Samples) -> bool:
    """Whether the row is every page's subject, as a question is among its answers."""
    shared = {name for other in group.rows if other is not row for name in other.names}
    marks = [name for name in row.classes if name not in shared and risk_of(name) == 0]
    return len(pages) > 1 and any(
        all(sum(mark in one.classes for one in page.elements) == 1 for page in pages)
        for mark in marks
        if not _ORDINAL.search(mark)
    )
