"""Runs a job's ``clean`` steps on each item."""

import copy
import logging
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from crawler_project.clean.draft import DropError, RecordDraft
from crawler_project.extract.problems import DETAIL, DOWNLOAD, FieldProblem
from crawler_project.job.options.cleaning import CleaningStep
from crawler_project.job.run import JobRun

logger = logging.getLogger(__name__)

unique_keys: ContextVar[Sequence[int]] = ContextVar("unique_keys", default=())
"""The keys of the item that is in the pipelines, which later ones may replace with another."""


class CleanedItem(NamedTuple):
    """An item after cleaning, with the keys by which the ``unique`` step tells repeats."""

    item: Any
    keys: Sequence[int]


class ItemCleaner:
    """Cleans the ``extracted`` fields of a record, and the own fields of any other item."""

    def __init__(self, steps: Sequence[CleaningStep]) -> None:
        self._steps: list[Callable[[RecordDraft], None]] = [step.prepared() for step in steps]
        self._reported: set[tuple[str, str, str]] = set()

    def clean(self, item: Any) -> CleanedItem:
        """Run the steps on the item. Raises ``DropItem`` if one of them drops it."""
        if isinstance(item, dict) and item.keys() >= {"final_url", "extracted", "metadata"}:
            return self._clean_record(item)
        adapter = ItemAdapter(item)
        before = adapter.asdict()
        draft = self._run(RecordDraft(copy.deepcopy(before)), "an item")
        return CleanedItem(_updated(adapter, before, draft.fields), draft.keys)

    def _clean_record(self, record: dict[str, Any]) -> CleanedItem:
        metadata = record["metadata"]
        problems = [FieldProblem(**problem) for problem in metadata.get("problems", ())]
        # The rows of one page may share a value, as when JSONPath gives each the same object.
        fields = _copied(record["extracted"])
        draft = RecordDraft(fields, record, metadata.get("language"), problems)
        record["extracted"] = self._run(draft, record["final_url"]).fields
        if problems:
            metadata["problems"] = [problem._asdict() for problem in problems]
        return CleanedItem(record, draft.keys)

    def _run(self, draft: RecordDraft, source: str) -> RecordDraft:
        try:
            for step in self._steps:
                step(draft)
        except DropError as error:
            raise DropItem(str(error), log_level="DEBUG") from None
        for problem in draft.problems:
            is_cleaning = problem.step not in ("extract", DETAIL, DOWNLOAD)
            if is_cleaning and problem[:3] not in self._reported:
                self._reported.add(problem[:3])
                logger.warning(
                    "The %s step cannot read %s of %s (%s), and leaves such values as they are",
                    *(problem.step, problem.field, source, problem.reason),
                )
        return draft


def _copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return [_copied(item) for item in value] if isinstance(value, list) else value


def _updated(adapter: ItemAdapter, before: dict[str, Any], fields: dict[str, Any]) -> Any:
    """The item itself if its class can hold the cleaned fields, and if not a dict of them."""
    gone = before.keys() - fields.keys()
    if isinstance(adapter.item, dict) or (gone and not hasattr(adapter.item, "__delitem__")):
        return fields
    try:
        for name, value in fields.items():
            if name not in before or value != before[name] or type(value) is not type(before[name]):
                adapter[name] = value
        for name in gone:
            del adapter[name]
    except (KeyError, AttributeError, ValueError):  # Undeclared, frozen, or validated.
        return fields
    return adapter.item


class CleanPipeline:
    """The first item pipeline, so that a project's own pipelines get cleaned items."""

    def __init__(self, steps: Sequence[CleaningStep]) -> None:
        self._cleaner = ItemCleaner(steps)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = JobRun.of(crawler)
        if not job.options.clean or job.probes:
            raise NotConfigured
        return cls(job.options.clean)

    def process_item(self, item: Any) -> Any:
        item, keys = self._cleaner.clean(item)
        unique_keys.set(keys)
        return item
