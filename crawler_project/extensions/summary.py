"""What a run tells its user at the end."""

import re
import sys
from collections import Counter
from collections.abc import Sequence

from crawler_project.frontier.store import Outcome, State, Tally
from crawler_project.job.job import Job
from crawler_project.tiers.tier import Tier

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(text: str) -> None:
    """Pages and servers have a hand in the text, so it must not be able to drive the terminal."""
    print(_CONTROL.sub("\ufffd", text), file=sys.stderr)


def say_summary(job: Job, tally: Tally, failures: Sequence[Outcome]) -> None:
    states, counts = tally.states, tally.counts
    tiers = ", ".join(f"{tier} {tally.tiers[tier]:,}" for tier in Tier if tally.tiers[tier])
    verb = "Stopped" if job.stop_reason else "Finished"
    say(f"{verb} {job.id}: {tally.records:,} records from {states[State.DONE]:,} pages ({tiers})")
    for state in (State.FAILED, State.DUPLICATE, State.SKIPPED):
        reasons = Counter({why: n for (of, why), n in tally.reasons.items() if of is state})
        if reasons:
            listed = ", ".join(f"{why} {count:,}" for why, count in reasons.most_common())
            say(f"  {state}: {listed}")
    if counts["audits"]:
        say(
            "  " + ", ".join(f"{name} {counts[name]:,}" for name in ("audits", "misses", "repairs"))
        )
    for failure in failures:
        say(f"  {failure.url}: {failure.reason}: {failure.detail}")
