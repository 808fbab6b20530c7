"""What a job has learnt of one template."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from crawler_project.reasons import Reason
from crawler_project.tiers.tier import Tier

SKIP_LIGHTPANDA_AFTER = 3
_RETRY_EVERY = 16
_FAILED_AUDITS = 3


@dataclass(eq=False, slots=True)
class TemplateState:
    """A template's lowest usable tier, its audits so far, and how Lightpanda does on it."""

    id: int
    host: str
    family: int
    min_tier: Tier = Tier.HTTP
    """The template's verdict: an audit has shown that the tiers under this one miss content."""
    recalled: Tier | None = None
    """What earlier jobs found, which this one has yet to confirm."""
    seen: Counter[Tier] = field(default_factory=Counter)
    audits: Counter[Tier] = field(default_factory=Counter)
    passed: set[Tier] = field(default_factory=set)
    """The tiers that have been through an audit."""
    pending: dict[Tier, set[asyncio.Future[None]]] = field(default_factory=dict)
    """The audits that are under way."""
    failed_audits: Counter[Tier] = field(default_factory=Counter)
    """Audits in a row that proved nothing, because a script or a request for data failed."""
    suspected: set[Tier] = field(default_factory=set)
    """The tiers whose last audit was one of those, and still found more."""
    lightpanda_misses: int = 0
    """Pages in a row that Lightpanda did not give whole."""
    lightpanda_skips: int = 0
    harmless_gaps: Counter[Reason] = field(default_factory=Counter)
    """How often Chromium showed no more on a page that used a feature which Lightpanda lacks."""
    harmful_gaps: set[Reason] = field(default_factory=set)
    audited_doubts: set[str] = field(default_factory=set)
    """The kinds of doubt on the Lightpanda pages that have been audited, or are being."""
    last_audited: int = 0
    """How many Lightpanda pages had been seen at the latest audit of one."""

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

    def fail_audit(self, tier: Tier, *, missed: bool) -> None:
        """Take back an audit in which a request failed."""
        self.audits[tier] -= 1
        self.failed_audits[tier] += 1
        (self.suspected.add if missed else self.suspected.discard)(tier)

    def pass_audit(self, tier: Tier) -> None:
        """Note an audit that was conclusive, whatever it found."""
        self.passed.add(tier)
        self.failed_audits.pop(tier, None)
        self.suspected.discard(tier)

    def postpones_audit(self, tier: Tier) -> bool:
        """While its audits keep failing, only one page in 16 is tried, and one at a time."""
        failed = self.failed_audits[tier]
        if failed and self.pending.get(tier):
            return True
        return failed >= _FAILED_AUDITS and self.seen[tier] % _RETRY_EVERY != 0

    def suspect_gaps(self, gaps: Iterable[Reason], proofs: int) -> list[Reason]:
        """Those that have cost content, or have proved harmless fewer than ``proofs`` times."""
        return [gap for gap in gaps if gap in self.harmful_gaps or self.harmless_gaps[gap] < proofs]

    def skips_lightpanda(self) -> bool:
        """Whether Lightpanda keeps failing here. Ask once a page: one in 16 still tries it."""
        if self.lightpanda_misses < SKIP_LIGHTPANDA_AFTER:
            return False
        self.lightpanda_skips += 1
        return self.lightpanda_skips % _RETRY_EVERY != 0
