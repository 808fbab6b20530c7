"""The figures as text."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.mixed.figures import Figures


def report(figures: Figures) -> Iterator[str]:
    needs = Counter(tier or "none" for tier in figures.tiers.values())
    rows = {
        "tier needed": ", ".join(f"{tier} {count}" for tier, count in needs.most_common()),
        "right": f"{figures.right} of {figures.urls}",
        "from the cheapest right tier": f"{figures.cheapest} of {figures.urls}",
        "document requests": str(figures.document_requests),
        "tiercrawl": f"{figures.seconds:.1f} s",
    }
    if figures.ratio is not None:
        rows["scrapy-playwright"] = f"{figures.peer_seconds:.1f} s, {figures.peer_whole} whole"
        rows["ratio"] = f"{figures.ratio:.0%}"
    for label, value in rows.items():
        yield f"{label:<30}{value}"

    for mark, runs in figures.misses.items():
        needed = figures.tiers[mark.case.name]
        yield ""
        yield f"{'too costly' if mark.right else 'wrong'}: {mark.case.name} ({mark.case.kind})"
        if mark.fault:
            yield f"  {mark.fault}"
        yield f"  tier {mark.tier or 'none'}, cheapest right tier {needed or 'none'}, runs {runs}"
        yield f"  escalations: {'; '.join(mark.escalations) or 'none'}"
    if figures.refetched:
        yield ""
        for name, count in sorted(figures.refetched.items()):
            yield f"requested {count} times: {name}"
