"""Which pages are worth rendering a second time."""

from crawler_project.tiers.tier import Tier

_EARNED_BY_PAGE = 0.01
_EARNED_BY_MISS = 20
_RESERVE = 0.25
_FIRST_SAMPLE = 16


class AuditPlan:
    """Audit a template's ``first`` pages, and then its 16th, 64th, 256th and so on.

    Auditing a Lightpanda page takes Chromium, so it is only the first, the 64th, the 1,024th.
    All templates draw on one ``budget``, which grows a little with each page and much with each
    miss. Its last quarter is kept for pages with placeholders and for large templates.
    """

    def __init__(self, first: int = 2, budget: int = 200) -> None:
        self._first = first
        self._reserve = budget * _RESERVE
        self._budget = budget
        self.credit = float(budget)

    def wants(self, *, seen: int, audits: int, tier: Tier, placeholders: bool) -> bool:
        """Whether to audit a page from ``tier``. Ask once a page, since asking earns credit.

        ``seen`` and ``audits`` count the template's pages, this one included, and its audits.
        """
        self.credit += _EARNED_BY_PAGE
        if audits >= self.due(seen, tier):
            return False
        has_priority = placeholders or seen >= _FIRST_SAMPLE
        return self.credit >= 1 + (0 if has_priority else self._reserve)

    @property
    def has_surplus(self) -> bool:
        """Whether an audit can be spared for something other than a template."""
        return self.credit > self._budget / 2 + 1

    def due(self, seen: int, tier: Tier) -> int:
        """How many audits a template should have had by its ``seen``-th page, budget aside."""
        if not self._first or tier.above is None:
            return 0
        if tier is Tier.HTTP:
            due, sample, step = self._first, _FIRST_SAMPLE, 4
        else:
            due, sample, step = 1, _FIRST_SAMPLE * 4, 16
        while sample <= seen:
            due, sample = due + 1, sample * step
        return due

    def recount(self, *, pages: int, audits: int, misses: int) -> None:
        """Go by the totals of all the workers that draw on the budget."""
        self.credit = self._budget + pages * _EARNED_BY_PAGE + misses * _EARNED_BY_MISS - audits

    def spend(self) -> None:
        self.credit -= 1

    def refund(self) -> None:
        self.credit += 1

    def learn(self, missed: bool) -> None:
        """Take the result of an audit. A miss earns more audits."""
        if missed:
            self.credit += _EARNED_BY_MISS
