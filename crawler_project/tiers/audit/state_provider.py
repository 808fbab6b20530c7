"""Passes what a worker has learnt of a host's templates to the worker that next leases it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from crawler_project.reasons import Reason
from crawler_project.tiers.audit.auditor import TemplateAuditor
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.templates.state import TemplateState
from crawler_project.tiers.tier import Tier


@dataclass
class TemplateStateProvider:
    """Exports and imports the auditor's state for a host, when its lease changes hands."""

    auditor: TemplateAuditor
    memory: TierMemory

    def describe(self, names: Collection[str]) -> Mapping[str, Any]:
        templates: dict[str, list[Any]] = {name: [] for name in names}
        for state in self.auditor.templates.values():
            if state.host in templates:
                templates[state.host].append(_as_json(state))
        hostile = self.memory.found_hostile
        return {name: {"templates": templates[name], "hostile": hostile(name)} for name in names}

    def adopt(self, name: str, value: Any, shift: float) -> None:
        if value["hostile"] and not self.memory.found_hostile(name):
            self.memory.mark_hostile(name)
        for known in value["templates"]:
            state = self.auditor.state_of(known["id"], name, known["family"])
            state.recalled = known["recalled"] and Tier(known["recalled"])
            # This worker may have gone on with the pages of an earlier turn, so it keeps its own.
            state.seen |= Counter({Tier(tier): n for tier, n in known["seen"].items()})
            state.audits |= Counter({Tier(tier): n for tier, n in known["audits"].items()})
            state.passed |= set(map(Tier, known["passed"]))
            state.lightpanda_misses = known["lightpanda_misses"]
            state.harmless_gaps |= Counter({Reason(g): n for g, n in known["harmless"].items()})
            state.harmful_gaps |= set(map(Reason, known["harmful"]))
            state.audited_doubts |= set(known.get("doubts", ()))
            state.last_audited = max(state.last_audited, known.get("last_audited", 0))

    def apply_verdict(self, key: str, _: object) -> None:
        """Promote a template, given the key of a verdict that another worker has stored."""
        template, tier = key.split()
        self.auditor.promote(int(template), Tier(tier))

    def apply_unproven(self, key: str, unproven: bool | None) -> None:
        """Take up what an earlier run or another worker has stored of a template's audits."""
        (self.auditor.unproven.add if unproven else self.auditor.unproven.discard)(int(key))


def _as_json(state: TemplateState) -> dict[str, Any]:
    is_auditing = state.pending.get(Tier.LIGHTPANDA)
    return {
        "id": state.id,
        "family": state.family,
        "recalled": state.recalled,
        "seen": dict(state.seen),
        # One that is still under way is lost if this worker dies.
        "audits": {t: n - len(state.pending.get(t, ())) for t, n in state.audits.items()},
        "passed": sorted(state.passed),
        "lightpanda_misses": state.lightpanda_misses,
        "harmless": dict(state.harmless_gaps),
        "harmful": sorted(state.harmful_gaps),
        "doubts": [] if is_auditing else sorted(state.audited_doubts),
        "last_audited": 0 if is_auditing else state.last_audited,
    }
