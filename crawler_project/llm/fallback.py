"""Fill a page's empty fields: by a learned rule, else a kept answer, else by asking."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.fields import is_blank, record_scopes
from crawler_project.extract.matches import QueryMatch
from crawler_project.extract.problems import FieldProblem, UnreadableError
from crawler_project.infer.page_groups import PageGroup, page_group_of
from crawler_project.job.extractor import ExtractedRecords
from crawler_project.job.options.model import JobOptions
from crawler_project.llm.cache import ModelCache
from crawler_project.llm.client import ModelError
from crawler_project.llm.learning import apply, lesson_from
from crawler_project.llm.limiter import CallLimiter
from crawler_project.llm.questions import ModelQuestion, WantedField, accepted, wanted_by
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of

logger = logging.getLogger(__name__)

_QUESTIONS_OF_A_PAGE = 3


@dataclass(eq=False)
class _IncompleteRow:
    record: dict[str, Any]
    place: QueryMatch
    page_group: PageGroup
    missing: list[WantedField]

    def fill(self, field: WantedField, value: Any, mark: dict[str, Any]) -> None:
        self.record["extracted"][field.name] = value
        self.record["metadata"].setdefault("llm", {})[field.name] = mark
        self.missing.remove(field)

    def give_up(self, fields: Sequence[WantedField], reason: str) -> None:
        for field in list(fields):
            problem = FieldProblem(field.name, "llm", reason)._asdict()
            self.record["metadata"].setdefault("problems", []).append(problem)
            self.missing.remove(field)


class FieldFiller:
    def __init__(
        self, options: JobOptions, memory: ModelCache, caller: CallLimiter | None = None
    ) -> None:
        """With no ``caller``, only what the job already knows is used."""
        assert options.llm
        self._llm = options.llm
        self._each = options.each
        self._wanted = wanted_by(options)
        self._memory = memory
        self._caller = caller
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.filled: Counter[str] = Counter()
        """Values of this run, by their source."""

    async def fill(
        self, page: Page, template: int | None, harvest: ExtractedRecords
    ) -> ExtractedRecords:
        """Changes the records. No failure of the model's is raised."""
        wanted = [field for field in self._wanted if field.name in harvest.empty]
        if not wanted:
            return harvest
        page_group, places = (
            page_group_of(page, template),
            record_scopes(ParsedDocument(page), self._each),
        )
        rows = [
            _IncompleteRow(
                record,
                place,
                page_group,
                [f for f in wanted if is_blank(record["extracted"][f.name])],
            )
            for record, place in zip(harvest.records, places, strict=True)
        ]
        for row in rows:
            self._by_rules(row)
        if lacking := [row for row in rows if row.missing]:
            await self._in_turn(host_of(page.url), lacking)
        filled = Counter(name for row in rows for name in row.record["metadata"].get("llm", ()))
        return harvest._replace(empty=dict(Counter(harvest.empty) - filled))

    async def _in_turn(self, host: str, rows: list[_IncompleteRow]) -> None:
        """A host's pages wait for one answer, since its rule will most likely serve them too."""
        turn = self._turns.setdefault(host, asyncio.Lock())
        is_failing = self._caller and self._caller.is_failing
        try:
            if self._caller and not is_failing:
                self._caller.check()
                await self._caller.client.load()
            async with asyncio.timeout(0 if is_failing else 2 * self._llm.timeout):
                await turn.acquire()
        except (TimeoutError, ModelError) as error:
            for row in rows:
                await self._complete(row, str(error) or "not asked, since the model is busy")
            return
        try:
            asked = 0
            for row in rows:
                refusal = None if asked < _QUESTIONS_OF_A_PAGE else "not asked, for so many rows"
                asked += await self._complete(row, refusal)
        finally:
            turn.release()

    async def _complete(self, row: _IncompleteRow, refusal: str | None) -> bool:
        """Whether the model was asked. A ``refusal`` is why it may not be."""
        self._by_rules(row)
        try:
            text = row.place.text[: self._llm.max_chars] if row.missing else ""
        except UnreadableError:
            return False
        if not text.strip():
            return False
        memory, model = self._memory, self._llm.model
        question = ModelQuestion(list(row.missing), text)
        if (answers := memory.answers_to(model, question)) is not None:
            await self._take(row, question, answers, is_new=False)
            return False
        if not self._caller:
            return False
        worth = () if refusal else [memory.is_worth_asking(row.page_group, f) for f in row.missing]
        if not refusal and not any(worth):
            refusal = "not asked, since the model found none on pages like this"
        if refusal:
            row.give_up(row.missing, refusal)
            return False
        try:
            answers = await self._caller.ask(question)
        except ModelError as error:
            row.give_up(row.missing, str(error))
        else:
            memory.keep_answers(model, question, answers)
            await self._take(row, question, answers, is_new=True)
        return True

    async def _take(
        self, row: _IncompleteRow, question: ModelQuestion, answers: dict[str, Any], *, is_new: bool
    ) -> None:
        for field in question.fields:
            try:
                if is_blank(answer := answers[field.name]):
                    raise UnreadableError("the model found none")
                value = accepted(answer, field, question.text, row.place.document.language)
            except UnreadableError as error:
                row.give_up([field], str(error))
                value = None
            if is_new:
                self._memory.note_outcome(row.page_group, field, is_filled=bool(value))
            if value:
                row.fill(field, value, {"source": "model", "model": self._llm.model})
                self.filled["model"] += 1
                if is_new:
                    await self._learn(row, field, value)

    async def _learn(self, row: _IncompleteRow, field: WantedField, value: str | list[str]) -> None:
        known = self._memory.lessons(row.page_group, field)
        if lesson := next((one for one in known if apply(one, field, row.place) == value), None):
            lesson = lesson._replace(is_trusted=True)
        else:
            lesson = await asyncio.to_thread(lesson_from, value, field, row.place)
        if lesson:
            self._memory.learn(row.page_group, field, lesson)
            logger.info("Learned a rule for %s: %s", field.name, lesson.rule)

    def _by_rules(self, row: _IncompleteRow) -> None:
        for field in list(row.missing):
            for lesson in self._memory.lessons(row.page_group, field):
                if lesson.is_trusted and (value := apply(lesson, field, row.place)) is not None:
                    mark = {"source": "rule", "model": self._llm.model, "rule": lesson.rule}
                    row.fill(field, value, mark)
                    self.filled["rule"] += 1
                    break
