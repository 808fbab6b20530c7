"""What a worker has learnt of a host's templates, as it goes to the host's next holder."""

from collections import Counter, defaultdict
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
    auditor: TemplateAuditor
    memory: TierMemory

    def describe(self, names: Collection[str]) -> Mapping[str, Any]:
        wanted, templates = set(names), defaultdict(list)
        for template_state in self.auditor.template_states:
            if template_state.host in wanted:
                templates[template_state.host].append(_described(template_state))
        return {
            name: {"templates": templates[name], "hostile": self.memory.found_hostile(name)}
            for name in names
        }

    def adopt(self, name: str, value: Any, shift: float) -> None:
        if value["hostile"] and not self.memory.found_hostile(name):
            self.memory.mark_hostile(name)
        for known in value["templates"]:
            template_state = self.auditor.template_state_of(known["id"], name, known["family"])
            template_state.recalled = known["recalled"] and Tier(known["recalled"])
            template_state.seen = Counter({Tier(tier): n for tier, n in known["seen"].items()})
            template_state.audits = Counter({Tier(tier): n for tier, n in known["audits"].items()})
            template_state.passed = set(map(Tier, known["passed"]))
            template_state.lightpanda_misses = known["lightpanda_misses"]
            template_state.harmless_gaps = Counter(
                {Reason(g): n for g, n in known["harmless"].items()}
            )
            template_state.harmful_gaps = set(map(Reason, known["harmful"]))

    def apply_verdict(self, key: str, _: object) -> None:
        template, tier = key.split()
        self.auditor.promote(int(template), Tier(tier))


def _described(template_state: TemplateState) -> dict[str, Any]:
    return {
        "id": template_state.id,
        "family": template_state.family,
        "recalled": template_state.recalled,
        "seen": dict(template_state.seen),
        # One that is still under way is lost if this worker dies.
        "audits": {
            t: n - len(template_state.pending.get(t, ())) for t, n in template_state.audits.items()
        },
        "passed": sorted(template_state.passed),
        "lightpanda_misses": template_state.lightpanda_misses,
        "harmless": dict(template_state.harmless_gaps),
        "harmful": sorted(template_state.harmful_gaps),
    }
