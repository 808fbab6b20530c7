"""The part of an element that is a value, and the rule that reads it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from ada_url import join_url

from crawler_project.errors import UnreadableError
from crawler_project.extract.css import is_css
from crawler_project.extract.fields import FieldRule, holds_url
from crawler_project.extract.number_text import NumberKind
from crawler_project.extract.queries import find_text, language_of
from crawler_project.infer.pages.labels import is_value, text_tests
from crawler_project.infer.pages.names import GENERATED, Hint
from crawler_project.infer.pages.prices import NOT_STRUCK, is_old_price, is_price
from crawler_project.infer.pages.samples import RecordSample, SampleElement
from crawler_project.infer.pages.value_shapes import tidy
from crawler_project.infer.selectors.queries import (
    UNMARKED_LABEL,
    CandidateQuery,
    as_xpath,
    is_selector,
    queries_for,
)
from crawler_project.infer.selectors.steps import tag_of


class ValueReader(NamedTuple):
    """How to read a value from an element: which text or attribute, and by which regex."""

    part: Literal["text", "price_text", "own_text", "tail"] = "text"
    attr: str | None = None
    regex: str | None = None
    as_written: bool = False
    """A URL is left relative."""

    @property
    def _is_whole(self) -> bool:
        return self.part in ("text", "price_text")

    def read(self, element: SampleElement) -> str:
        if self.attr:
            text = element.attrs.get(self.attr, "")
        else:
            text = getattr(element, "lines" if self.regex else self.part)
        try:
            if self.regex:
                return tidy(next(filter(None, find_text(self.regex, text, every=False)), ""))
            if self.attr and holds_url(self.attr) and text.strip() and not self.as_written:
                return join_url(element.tree.document.page.base_url, text.strip())
        except (UnreadableError, ValueError):
            return ""
        return tidy(text) if self.attr else text

    def queries(
        self, element: SampleElement, sample: RecordSample, hint: Hint
    ) -> list[CandidateQuery]:
        """The queries for the element that suit this way of reading it."""
        own = _by_own_words(element, sample) if self.part == "tail" else ()
        found = [*own, *queries_for(element, sample, hint)]
        # A query that names the value, as a[title="Acme"] does, finds no other value.
        if (value := _letters(self.read(element)))[2:] and not value.isdigit():
            found = [
                CandidateQuery(cost + GENERATED * (value in _letters(text)), text)
                for cost, text in found
            ]
        if not self._is_whole or self.attr or not is_price(element) or is_old_price(element):
            return found
        # Even if no sample does, another page may strike a price out and put the new one after it.
        return [CandidateQuery(cost, text + NOT_STRUCK * is_selector(text)) for cost, text in found]

    def rule(self, query: str, *, in_row: bool, multiple: bool = False) -> FieldRule | None:
        """The rule that reads this from the matches of ``query``, or ``None`` if none can."""
        if self._is_whole and language_of(query) == "selector":
            selector, xpath = query or None, None
        elif self.part == "own_text" and query and is_css(f"{query}::text"):
            selector, xpath = f"{query}::text", None
        elif path := as_xpath(query, relative=in_row) if query else "./self::*":
            ends = {"own_text": "/text()", "tail": "/following-sibling::node()[1][self::text()]"}
            selector, xpath = None, path + ends.get(self.part, "")
        else:
            return None
        absolute = False if self.as_written else None
        rule = FieldRule(selector=selector, xpath=xpath, attr=self.attr, regex=self.regex)
        number: NumberKind | None = "price" if self.part == "price_text" else None
        return replace(rule, absolute=absolute, multiple=multiple, number=number)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text[:300].casefold()))


def _by_own_words(element: SampleElement, sample: RecordSample) -> Iterator[CandidateQuery]:
    """For an element that is itself the label of the text after it."""
    is_marked = element.text.endswith((":", "："))
    if 0 < len(element.text) <= 50 and (is_marked or not is_value(element.node, sample)):
        cost = 0.5 if is_marked or element.tag in ("b", "strong", "label") else UNMARKED_LABEL
        for rank, test in enumerate(text_tests(element.node, tag_of(element))):
            yield CandidateQuery(cost + rank, f"{'.//' if sample.row else '//'}{test}")
