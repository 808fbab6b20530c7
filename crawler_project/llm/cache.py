"""What a job keeps of its model across a resume: calls, answers and learned rules."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from crawler_project.infer.page_groups import PageGroup
from crawler_project.llm.questions import ModelQuestion, WantedField

_RULES_PER_GROUP = 4
_FREE_TRIES = 3


class LearnedRule(NamedTuple):
    """An extraction rule that was induced from a model's answer."""

    rule: Any
    """As a job file would write it."""
    shape: str
    """Of the value that it was learned from."""
    is_trusted: bool


class ModelCache:
    """The count of calls, the model's answers and the learned rules. ``save`` gets each change."""

    def __init__(self, saved: Mapping[str, Any], save: Callable[[str, Any], None]) -> None:
        self._notes = dict(saved)
        self._save = save
        self._skipped: dict[str, int] = {}

    @property
    def calls(self) -> int:
        return int(self._notes.get("calls", 0))

    def count_call(self) -> None:
        self._set("calls", self.calls + 1)

    def answers_to(self, model: str, question: ModelQuestion) -> dict[str, Any] | None:
        return self._notes.get(f"answer {model} {question.key}")

    def keep_answers(self, model: str, question: ModelQuestion, answers: dict[str, Any]) -> None:
        self._set(f"answer {model} {question.key}", answers)

    def rules(self, group: PageGroup, field: WantedField) -> Iterator[LearnedRule]:
        """The rules learned for the field, those of the page's template before its section's."""
        for name in group:
            for saved in self._notes.get(_key("rules", name, field), ()):
                yield LearnedRule(*saved)

    def learn(self, group: PageGroup, field: WantedField, learned: LearnedRule) -> None:
        for key in (_key("rules", name, field) for name in group):
            kept = [one for one in self._notes.get(key, ()) if one[0] != learned.rule and one[2]]
            self._set(key, [*kept[1 - _RULES_PER_GROUP :], learned])

    def is_worth_asking(self, group: PageGroup, field: WantedField) -> bool:
        """Pages that do not have the field are asked about ever more rarely."""
        key = _key("blanks", group.template, field)
        excess = self._notes.get(key, 0) - _FREE_TRIES
        self._skipped[key] = self._skipped.get(key, 0) + (excess >= 0)
        return excess < 0 or bool(self._skipped[key] > 10 ** (excess + 1))

    def note_outcome(self, group: PageGroup, field: WantedField, *, is_filled: bool) -> None:
        key = _key("blanks", group.template, field)
        self._skipped.pop(key, None)
        self._set(key, 0 if is_filled else self._notes.get(key, 0) + 1)

    def _set(self, key: str, value: Any) -> None:
        self._notes[key] = value
        self._save(key, value)


def _key(kind: str, group: str, field: WantedField) -> str:
    """What was learned under another description is no answer to this one."""
    return f"{kind} {group} {field.name} {ModelQuestion([field], '').key[:8]}"
