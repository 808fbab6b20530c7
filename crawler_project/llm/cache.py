"""What a job keeps of its model across a resume: calls, answers and learned rules."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from crawler_project.infer.page_groups import PageGroup
from crawler_project.llm.questions import ModelQuestion, WantedField

_RULES_OF_A_GROUP = 4
_FREE_TRIES = 3


class LearnedRule(NamedTuple):
    rule: Any
    """As a job file would write it."""
    shape: str
    """Of the value that it was learned from."""
    is_trusted: bool


class ModelCache:
    def __init__(self, saved: Mapping[str, Any], save: Callable[[str, Any], None]) -> None:
        self._notes = dict(saved)
        self._save = save
        self._passed: dict[str, int] = {}

    @property
    def calls(self) -> int:
        return int(self._notes.get("calls", 0))

    def spend_call(self) -> None:
        self._set("calls", self.calls + 1)

    def answers_to(self, model: str, question: ModelQuestion) -> dict[str, Any] | None:
        return self._notes.get(f"answer {model} {question.key}")

    def keep_answers(self, model: str, question: ModelQuestion, answers: dict[str, Any]) -> None:
        self._set(f"answer {model} {question.key}", answers)

    def lessons(self, page_group: PageGroup, field: WantedField) -> Iterator[LearnedRule]:
        """The template's own first."""
        for group in page_group:
            yield from (
                LearnedRule(*one) for one in self._notes.get(_key("rules", group, field), ())
            )

    def learn(self, page_group: PageGroup, field: WantedField, lesson: LearnedRule) -> None:
        for key in (_key("rules", group, field) for group in page_group):
            kept = [one for one in self._notes.get(key, ()) if one[0] != lesson.rule and one[2]]
            self._set(key, [*kept[1 - _RULES_OF_A_GROUP :], lesson])

    def is_worth_asking(self, page_group: PageGroup, field: WantedField) -> bool:
        """Pages that do not have the field are asked about ever more rarely."""
        key = _key("blanks", page_group.template, field)
        excess = self._notes.get(key, 0) - _FREE_TRIES
        self._passed[key] = self._passed.get(key, 0) + (excess >= 0)
        return excess < 0 or bool(self._passed[key] > 10 ** (excess + 1))

    def note_outcome(self, page_group: PageGroup, field: WantedField, *, is_filled: bool) -> None:
        key = _key("blanks", page_group.template, field)
        self._passed.pop(key, None)
        self._set(key, 0 if is_filled else self._notes.get(key, 0) + 1)

    def _set(self, key: str, value: Any) -> None:
        self._notes[key] = value
        self._save(key, value)


def _key(kind: str, group: str, field: WantedField) -> str:
    """What was learned under another description is no answer to this one."""
    return f"{kind} {group} {field.name} {ModelQuestion([field], '').key[:8]}"
