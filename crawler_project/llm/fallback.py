"""Fills a page's empty fields: by a learned rule, else a cached answer, else by asking."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from crawler_project.errors import UnreadableError
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.fields import is_blank, record_scopes
from crawler_project.extract.matches import QueryMatch
from crawler_project.extract.problems import FieldProblem
from crawler_project.infer.page_groups import PageGroup, page_group_of
from crawler_project.job.extractor import ExtractedRecords
from crawler_project.job.options.model import JobOptions
from crawler_project.llm.cache import ModelCache
from crawler_project.llm.client import ModelError
from crawler_project.llm.learning import apply_rule, as_shown, learn_rule
from crawler_project.llm.limiter import CallLimiter
from crawler_project.llm.questions import ModelQuestion, WantedField, accepted, wanted_fields
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of

logger = logging.getLogger(__name__)

_QUESTIONS_PER_PAGE = 3


@dataclass(eq=False)
class _IncompleteRow:
    record: dict[str, Any]
    scope: QueryMatch
    group: PageGroup
    missing: list[WantedField]

    def fill(self, field: WantedField, value: Any, origin: dict[str, Any]) -> None:
        self.record["extracted"][field.name] = value
        self.record["metadata"].setdefault("llm", {})[field.name] = origin
        self.missing.remove(field)

    def give_up(self, fields: Sequence[WantedField], reason: str) -> None:
        for field in list(fields):
            problem = FieldProblem(field.name, "llm", reason)._asdict()
            self.record["metadata"].setdefault("problems", []).append(problem)
            self.missing.remove(field)


class ModelFieldFiller:
    """Fills the described fields that selectors left empty, and learns rules from the answers."""

    def __init__(
        self, options: JobOptions, cache: ModelCache, limiter: CallLimiter | None = None
    ) -> None:
        """With no ``limiter``, only cached answers and learned rules are used."""
        assert options.llm
        self._llm = options.llm
        self._each = options.each
        self._wanted = wanted_fields(options)
        self._cache = cache
        self._limiter = limiter
        self._host_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.filled: Counter[str] = Counter()
        """Values of this run, by their source."""

    async def fill(
        self, page: Page, template: int | None, extracted: ExtractedRecords
    ) -> ExtractedRecords:
        """Fill the records in place. A failure of the model's becomes a problem in the record."""
        wanted = [field for field in self._wanted if field.name in extracted.empty]
        if not wanted:
            return extracted
        group, rows = page_group_of(page, template), []
        scopes = record_scopes(ParsedDocument(page), self._each)
        for record, scope in zip(extracted.records, scopes, strict=True):
            missing = [field for field in wanted if is_blank(record["extracted"][field.name])]
            rows.append(row := _IncompleteRow(record, scope, group, missing))
            self._fill_by_rules(row)
        if lacking := [row for row in rows if row.missing]:
            await self._fill_locked(host_of(page.url), lacking)
        filled = Counter(name for row in rows for name in row.record["metadata"].get("llm", ()))
        return extracted._replace(empty=dict(Counter(extracted.empty) - filled))

    async def _fill_locked(self, host: str, rows: list[_IncompleteRow]) -> None:
        """A host's pages wait for one answer, since its rule will most likely serve them too."""
        lock = self._host_locks.setdefault(host, asyncio.Lock())
        is_failing = self._limiter and self._limiter.is_failing
        try:
            if self._limiter and not is_failing:
                self._limiter.check()
                await self._limiter.client.load()
            async with asyncio.timeout(0 if is_failing else 2 * self._llm.timeout):
                await lock.acquire()
        except (TimeoutError, ModelError) as error:
            for row in rows:
                await self._complete(row, str(error) or "not asked, since the model is busy")
            return
        try:
            asked = 0
            for row in rows:
                refusal = None if asked < _QUESTIONS_PER_PAGE else "not asked, for so many rows"
                asked += await self._complete(row, refusal)
        finally:
            lock.release()

    async def _complete(self, row: _IncompleteRow, refusal: str | None) -> bool:
        """Whether the model was asked. A ``refusal`` is why it may not be."""
        self._fill_by_rules(row)
        try:
            text = row.scope.text[: self._llm.max_chars] if row.missing else ""
        except UnreadableError:
            return False
        if not text.strip():
            return False
        cache, model = self._cache, self._llm.model
        question = ModelQuestion(list(row.missing), text)
        if (answers := cache.answers_to(model, question)) is not None:
            await self._use_answers(row, question, answers, is_new=False)
            return False
        if not self._limiter:
            return False
        worth = () if refusal else [cache.is_worth_asking(row.group, f) for f in row.missing]
        if not refusal and not any(worth):
            refusal = "not asked, since the model found none on pages like this"
        if refusal:
            row.give_up(row.missing, refusal)
            return False
        try:
            answers = await self._limiter.ask(question)
        except ModelError as error:
            row.give_up(row.missing, str(error))
        else:
            cache.keep_answers(model, question, answers)
            await self._use_answers(row, question, answers, is_new=True)
        return True

    async def _use_answers(
        self, row: _IncompleteRow, question: ModelQuestion, answers: dict[str, Any], *, is_new: bool
    ) -> None:
        for field in question.fields:
            try:
                if is_blank(answer := answers[field.name]):
                    raise UnreadableError("the model found none")
                value = accepted(answer, field, question.text, row.scope.document.language)
            except UnreadableError as error:
                row.give_up([field], str(error))
                value = None
            if is_new:
                self._cache.note_outcome(row.group, field, is_filled=bool(value))
            if value:
                shown = await asyncio.to_thread(as_shown, value, field, row.scope)
                row.fill(field, shown, {"source": "model", "model": self._llm.model})
                self.filled["model"] += 1
                if is_new:
                    await self._learn(row, field, value, shown)

    async def _learn(
        self,
        row: _IncompleteRow,
        field: WantedField,
        value: str | list[str],
        shown: str | list[str],
    ) -> None:
        known = self._cache.rules(row.group, field)
        agreeing = (one for one in known if apply_rule(one, field, row.scope) == shown)
        if learned := next(agreeing, None):
            learned = learned._replace(is_trusted=True)
        else:
            learned = await asyncio.to_thread(learn_rule, value, field, row.scope)
        if learned:
            self._cache.learn(row.group, field, learned)
            logger.info("Learned a rule for %s: %s", field.name, learned.rule)

    def _fill_by_rules(self, row: _IncompleteRow) -> None:
        for field in list(row.missing):
            for learned in self._cache.rules(row.group, field):
                value = apply_rule(learned, field, row.scope) if learned.is_trusted else None
                if value is not None:
                    origin = {"source": "rule", "model": self._llm.model, "rule": learned.rule}
                    row.fill(field, value, origin)
                    self.filled["rule"] += 1
                    break
