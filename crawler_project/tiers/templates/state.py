"""What a job has learnt of one template."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from crawler_project.reasons import Reason
from crawler_project.tiers.tier import Tier

HOPELESS_AFTER = 3
_RETRY_EVERY = 16


@dataclass(eq=False, slots=True)
class TemplateState:
    id: int
    host: str
    family: int
    floor: Tier = Tier.HTTP
    """The template's verdict: an audit has shown that the tiers under this one miss content."""
    recalled: Tier | None = None
    """What earlier jobs found, which this one has yet to confirm."""
    seen: Counter[Tier] = field(default_factory=Counter)
    audits: Counter[Tier] = field(default_factory=Counter)
    passed: set[Tier] = field(default_factory=set)
    """The tiers that have been through an audit."""
    pending: dict[Tier, set[asyncio.Future[None]]] = field(default_factory=dict)
    lightpanda_misses: int = 0
    """Pages in a row that Lightpanda did not give whole."""
    lightpanda_skips: int = 0
    harmless_gaps: Counter[Reason] = field(default_factory=Counter)
    harmful_gaps: set[Reason] = field(default_factory=set)

    @contextmanager
    def auditing(self, tier: Tier) -> Iterator[None]:
        """Count an audit of a page from ``tier``, which is pending meanwhile."""
        self.audits[tier] += 1
        done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.pending.setdefault(tier, set()).add(done)
        try:
            yield
        finally:
            self.pending[tier].discard(done)
            done.set_result(None)

    def skips_lightpanda(self) -> bool:
        """Ask once a page. A template that keeps failing there is still tried now and then."""
        if self.lightpanda_misses < HOPELESS_AFTER:
            return False
        self.lightpanda_skips += 1
        return self.lightpanda_skips % _RETRY_EVERY != 0
