"""What a worker has learnt of a host's templates, as it goes to the host's next holder."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from crawler_project.reasons import Reason
from crawler_project.tiers.auditor import Auditor
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.standing import Standing
from crawler_project.tiers.tier import Tier


@dataclass
class Lore:
    auditor: Auditor
    memory: TierMemory

    def describe(self, names: Collection[str]) -> Mapping[str, Any]:
        wanted, templates = set(names), defaultdict(list)
        for standing in self.auditor.standings:
            if standing.host in wanted:
                templates[standing.host].append(_described(standing))
        return {
            name: {"templates": templates[name], "hostile": self.memory.found_hostile(name)}
            for name in names
        }

    def adopt(self, name: str, value: Any, shift: float) -> None:
        if value["hostile"] and not self.memory.found_hostile(name):
            self.memory.mark_hostile(name)
        for known in value["templates"]:
            standing = self.auditor.standing_of(known["id"], name, known["family"])
            standing.recalled = known["recalled"] and Tier(known["recalled"])
            standing.seen = Counter({Tier(tier): n for tier, n in known["seen"].items()})
            standing.audits = Counter({Tier(tier): n for tier, n in known["audits"].items()})
            standing.passed = set(map(Tier, known["passed"]))
            standing.lightpanda_misses = known["lightpanda_misses"]
            standing.harmless_gaps = Counter({Reason(g): n for g, n in known["harmless"].items()})
            standing.harmful_gaps = set(map(Reason, known["harmful"]))

    def hear_verdict(self, key: str, _: object) -> None:
        template, tier = key.split()
        self.auditor.promote(int(template), Tier(tier))


def _described(standing: Standing) -> dict[str, Any]:
    return {
        "id": standing.id,
        "family": standing.family,
        "recalled": standing.recalled,
        "seen": dict(standing.seen),
        # One that is still under way is lost if this worker dies.
        "audits": {t: n - len(standing.pending.get(t, ())) for t, n in standing.audits.items()},
        "passed": sorted(standing.passed),
        "lightpanda_misses": standing.lightpanda_misses,
        "harmless": dict(standing.harmless_gaps),
        "harmful": sorted(standing.harmful_gaps),
    }
