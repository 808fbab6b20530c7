"""The reasons to check a page from Lightpanda in Chromium, and how to treat a page with none."""

import re

from crawler_project.browsers.rendering import RenderResult
from crawler_project.tiers.templates.placeholders import has_empty_content
from crawler_project.tiers.templates.state import TemplateState
from crawler_project.tiers.tier import Tier
from crawler_project.web.page import Page
from crawler_project.web.text import visible_text

_SAMPLE_EVERY = 16
_PAGES_WITH_EVIDENCE = 64
# What a page says while it waits, or once it has given up. U+FFFD is text that was decoded wrongly.
_UNFINISHED = re.compile(
    r"\b(?:loading|please wait|went wrong|error|failed|unavailable|not available|unsupported"
    r"|not supported|(?:your|this|modern) browser|undefined|nan|invalid date)\b|\ufffd",
    re.I,
)
_WAITING = "[aria-busy=true], progress:not([value]), [class*=spinner i], [class*=skeleton i]"


def needs_evidence(template: TemplateState, *, valid: bool) -> bool:
    """Whether Lightpanda should record doubts on the next page, which HTTP may have given whole.

    A large template that has been audited goes on by its samples, and by gaps, which cost nothing.
    """
    if _is_large_and_audited(template):
        return False
    return not (valid and template.min_tier is Tier.HTTP and Tier.HTTP in template.passed)


def has_new_doubt(doubts: frozenset[str], template: TemplateState) -> bool:
    """Whether a page has a kind of doubt that none of the template's audits has looked into."""
    return not (doubts <= template.audited_doubts or _is_large_and_audited(template))


def _is_large_and_audited(template: TemplateState) -> bool:
    tier = Tier.LIGHTPANDA
    return tier in template.passed and template.seen[tier] >= _PAGES_WITH_EVIDENCE


def doubts_about(rendering: RenderResult, template: TemplateState) -> frozenset[str]:
    """The kinds of reason to think that Chromium would show more. A *clean* page has none."""
    doubts = {"unknown"} if rendering.doubts is None else set(rendering.doubts)
    if rendering.gaps or rendering.cut_short or rendering.failed_request:
        doubts.add("gap")
    # This takes a walk of the page, and matters only to a template's first audit.
    if not (doubts or template.audits[Tier.LIGHTPANDA]) and _looks_unfinished(rendering.page):
        doubts.add("unfinished")
    return frozenset(doubts)


def _looks_unfinished(page: Page) -> bool:
    """Whether the page shows a sign of having gone wrong, from a cause that no probe saw."""
    if not page.is_html or page.tree.css_first(_WAITING) or has_empty_content(page):
        return True
    return _UNFINISHED.search(visible_text(page)) is not None


class CleanPageSampler:
    """Puts off a template's first audit in Chromium until its 16th page, while all are clean.

    The evidence is itself tested: a run's 1st, 16th and 256th clean template is audited at once,
    and after a miss on any clean page no other is excused.
    """

    def __init__(self) -> None:
        self._templates = 0
        self._next_sample = 1
        self._is_trusted = True

    def excuses(self, template: TemplateState) -> bool:
        """Whether the template's latest page, which is clean, needs no audit. Ask once a page."""
        tier = Tier.LIGHTPANDA
        has_had_trouble = template.lightpanda_misses or template.harmful_gaps
        if has_had_trouble or template.audits[tier] or template.failed_audits[tier]:
            return False
        self._templates += template.seen[tier] == 1
        is_sample = self._templates >= self._next_sample or template.seen[tier] >= _SAMPLE_EVERY
        return self._is_trusted and not is_sample

    def take_sample(self) -> bool:
        """Note that a clean page is being audited. Returns whether the run was due for that."""
        is_due = self._templates >= self._next_sample
        if is_due:
            self._next_sample *= _SAMPLE_EVERY
        return is_due

    def return_sample(self) -> None:
        """The audit that the run was due for proved nothing."""
        self._next_sample //= _SAMPLE_EVERY

    def distrust(self) -> None:
        self._is_trusted = False
