"""Is this the whole page? Ordered checks, of which the first with an opinion decides.

They escalate only on plain evidence. A page that merely looks complete is left to the audits.
"""

from collections.abc import Sequence

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.scripts import has_scripts
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.partial import part_for_browser
from crawler_project.tiers.validity.shells import (
    PLACEHOLDER,
    is_blank,
    is_nearly_empty,
    shell_evidence,
)
from crawler_project.tiers.validity.verdict import Action, Check, Evidence, Verdict
from crawler_project.tiers.validity.walls import wall

_ACCEPT = Verdict(Action.ACCEPT)
_TRANSIENT_STATUSES = frozenset({408, 425, 429, *range(500, 600)})


def judge(evidence: Evidence, extra: Sequence[Check] = (), *, any_status: bool = False) -> Verdict:
    """The verdict on a page. The ``extra`` checks see only HTML whose status has passed."""
    first = (_bot_wall,) if any_status else (_bot_wall, _status)
    for check in (*first, _not_html, *extra, _required, _scriptless, _shell, _partial):
        if verdict := check(evidence):
            return verdict
    return _ACCEPT


def status_error(status: int) -> PageError | None:
    """The error for a status that is not 2xx, which says whether another try may help."""
    if 200 <= status < 300:
        return None
    return PageError(Reason.HTTP_STATUS, f"HTTP {status}", transient=status in _TRANSIENT_STATUSES)


def _bot_wall(evidence: Evidence) -> Verdict | None:
    vendor = wall(evidence.page)
    return Verdict(Action.ESCALATE, Reason.BOT_WALL, vendor) if vendor else None


def _status(evidence: Evidence) -> Verdict | None:
    if (error := status_error(evidence.page.status)) is None:
        return None
    return Verdict(Action.RETRY if error.transient else Action.FAIL, error.reason, error.detail)


def _not_html(evidence: Evidence) -> Verdict | None:
    return None if evidence.page.is_html else _ACCEPT


def _required(evidence: Evidence) -> Verdict | None:
    if not evidence.missing:
        return None
    final = evidence.tier is Tier.HTTP and not has_scripts(evidence.page)
    detail = f"nothing matches {', '.join(evidence.missing)}"
    return Verdict(Action.FAIL if final else Action.ESCALATE, Reason.REQUIRE, detail)


def _scriptless(evidence: Evidence) -> Verdict | None:
    return None if has_scripts(evidence.page) else _ACCEPT


def _shell(evidence: Evidence) -> Verdict | None:
    page, tier = evidence.page, evidence.tier
    if tier is not Tier.CHROMIUM and (sign := shell_evidence(page)):
        return Verdict(Action.ESCALATE, Reason.SPA_SHELL, sign)
    if tier is Tier.CHROMIUM and shell_evidence(page) == PLACEHOLDER:
        return Verdict(Action.RETRY, Reason.SPA_SHELL, "the page never got past its placeholder")
    if tier is Tier.HTTP and is_nearly_empty(page):
        if len(page.body) < evidence.min_body_bytes:
            return Verdict(Action.ESCALATE, Reason.SMALL_BODY, f"{len(page.body)} bytes")
        return Verdict(Action.ESCALATE, Reason.SPA_SHELL, "scripts and next to no text")
    if is_blank(page):
        return Verdict(Action.ESCALATE, Reason.SPA_SHELL, "the page is blank")
    return None


def _partial(evidence: Evidence) -> Verdict | None:
    if evidence.tier is Tier.CHROMIUM:
        return None
    sign = part_for_browser(evidence.page, turns_pages=evidence.turns_pages)
    return Verdict(Action.ESCALATE, *sign) if sign else None
