"""What a job keeps of its model across a resume: calls, answers and learned rules."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from crawler_project.infer.kin import Kin
from crawler_project.llm.questions import Question, Wanted

NOTES = "llm"

_RULES_OF_A_GROUP = 4
_FREE_TRIES = 3


class Lesson(NamedTuple):
    rule: Any
    """As a job file would write it."""
    shape: str
    """Of the value that it was learned from."""
    is_trusted: bool


class Memory:
    def __init__(self, saved: Mapping[str, Any], save: Callable[[str, Any], None]) -> None:
        self._notes = dict(saved)
        self._save = save
        self._passed: dict[str, int] = {}

    @property
    def calls(self) -> int:
        return int(self._notes.get("calls", 0))

    def spend_call(self) -> None:
        self._set("calls", self.calls + 1)

    def answers_to(self, model: str, question: Question) -> dict[str, Any] | None:
        return self._notes.get(f"answer {model} {question.key}")

    def keep_answers(self, model: str, question: Question, answers: dict[str, Any]) -> None:
        self._set(f"answer {model} {question.key}", answers)

    def lessons(self, kin: Kin, field: Wanted) -> Iterator[Lesson]:
        """The template's own first."""
        for group in kin:
            yield from (Lesson(*one) for one in self._notes.get(_key("rules", group, field), ()))

    def learn(self, kin: Kin, field: Wanted, lesson: Lesson) -> None:
        for key in (_key("rules", group, field) for group in kin):
            kept = [one for one in self._notes.get(key, ()) if one[0] != lesson.rule and one[2]]
            self._set(key, [*kept[1 - _RULES_OF_A_GROUP :], lesson])

    def is_worth_asking(self, kin: Kin, field: Wanted) -> bool:
        """Pages that do not have the field are asked about ever more rarely."""
        key = _key("blanks", kin.template, field)
        excess = self._notes.get(key, 0) - _FREE_TRIES
        self._passed[key] = self._passed.get(key, 0) + (excess >= 0)
        return excess < 0 or bool(self._passed[key] > 10 ** (excess + 1))

    def note_outcome(self, kin: Kin, field: Wanted, *, is_filled: bool) -> None:
        key = _key("blanks", kin.template, field)
        self._passed.pop(key, None)
        self._set(key, 0 if is_filled else self._notes.get(key, 0) + 1)

    def _set(self, key: str, value: Any) -> None:
        self._notes[key] = value
        self._save(key, value)


def _key(kind: str, group: str, field: Wanted) -> str:
    """What was learned under another description is no answer to this one."""
    return f"{kind} {group} {field.name} {Question([field], '').key[:8]}"
