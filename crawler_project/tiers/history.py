"""How each tier has fared on one template, with old evidence fading."""

from dataclasses import dataclass, field
from typing import NamedTuple

from crawler_project.tiers.tier import Tier

HALF_LIFE = 7 * 86400
LIFETIME = 30 * 86400
"""How long a tier is recalled after a cheaper one last missed, however often it succeeds.

A browser succeeds on static pages too, so its successes cannot show that it is still needed.
"""

_FADED = 0.25
# Most pages are never audited, so a success is weaker evidence than a miss.
_MISS_WEIGHT = 4


class TierScore(NamedTuple):
    successes: float
    misses: float
    counted_at: float
    proven_at: float

    def faded(self, now: float) -> "TierScore":
        left = 0.5 ** (max(0, now - self.counted_at) / HALF_LIFE)
        return TierScore(self.successes * left, self.misses * left, now, self.proven_at)


@dataclass
class TierHistory:
    tallies: dict[Tier, TierScore] = field(default_factory=dict)

    def best(self, now: float) -> Tier | None:
        for tier in Tier:
            if tally := self.tallies.get(tier):
                successes, misses, _, proven_at = tally.faded(now)
                if successes > max(_FADED, misses * _MISS_WEIGHT) and now - proven_at < LIFETIME:
                    return tier
        return None

    def note(self, tier: Tier, ok: bool, now: float) -> None:
        tally = self.tallies.get(tier, TierScore(0, 0, now, now)).faded(now)
        if ok:
            self.tallies[tier] = tally._replace(successes=tally.successes + 1)
            return
        # The successes before a miss were of another site, or were misses that nobody saw.
        self.tallies[tier] = TierScore(0, tally.misses + 1, now, now)
        if (above := tier.above) and above in self.tallies:
            self.tallies[above] = self.tallies[above]._replace(proven_at=now)

    def forget_above(self, tier: Tier, now: float) -> None:
        self.tallies = {old: tally for old, tally in self.tallies.items() if old.rank < tier.rank}
        self.tallies[tier] = TierScore(1, 0, now, now)
