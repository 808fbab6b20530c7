"""Which rules a job will apply to a page, so that a reader process can apply them first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crawler_project.extract.css import matches
from crawler_project.infer.page_groups import layout_hash
from crawler_project.job.extractor import RecordExtractor
from crawler_project.reading.facts import facts_of
from crawler_project.tiers.templates.element_names import names_on
from crawler_project.tiers.templates.fingerprint import fingerprint_of
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.checks import judge
from crawler_project.tiers.validity.partial import missing_part
from crawler_project.tiers.validity.short_pages import short_page
from crawler_project.tiers.validity.verdict import Action, Evidence
from crawler_project.web.assets import page_assets
from crawler_project.web.frames import has_frames
from crawler_project.web.link_rules.actions import PLAIN_LINKS, marked_links
from crawler_project.web.link_rules.routes import uses_routes
from crawler_project.web.link_rules.traps import streak_fingerprint
from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page
from crawler_project.web.pagination.load_more import load_more_url
from crawler_project.web.pagination.next_page import PaginationRule, listing_digest, next_page


class PageRole(NamedTuple):
    """What a page's request says about how it will be read."""

    agent_token: str
    gives_records: bool
    is_detail: bool
    """It was fetched for the rows that name it, and its links are not followed."""
    is_in_streak: bool


@dataclass(frozen=True, kw_only=True)
class ReadingPlan:
    """Calls a job's rules for the sake of what they leave in ``Page.readings``.

    It decides nothing. The crawler calls the same rules later, and works out itself any that were
    left out here, so a gap in the plan costs a second parse and never changes a record.
    """

    links: LinkReader
    extractor: RecordExtractor
    selectors: Sequence[str]
    """Those that a page is tested for."""
    follows_links: bool
    follow: Sequence[str]
    obeys_nofollow: bool
    checks_assets: bool
    pagination: PaginationRule | None
    finds_load_more: bool
    has_fields: bool
    has_details: bool
    uses_http_body: bool
    """False if every HTML page is rendered."""

    def read(self, page: Page, role: PageRole) -> None:
        """Stops where the crawler would, as at a redirect or a page that needs a browser."""
        if page.refresh or (page.is_html and page.nesting_error):
            return
        if not self._is_whole(page):
            return
        facts_of(page, noindex="noindex" in page.directives(role.agent_token))
        if not role.is_detail:
            self._read_links(page, role)
        if self.has_fields:
            layout_hash(page)
        records = role.gives_records and not role.is_detail
        detail = self.has_details and (role.is_detail or self.follows_links)
        self.extractor.read_ahead(page, records=records, detail=detail)

    def _is_whole(self, page: Page) -> bool:
        """Whether the page passes the built-in checks, as the router will have them run."""
        for selector in self.selectors if page.is_html else ():
            matches(page, selector)
        evidence = Evidence(page=page, tier=Tier.HTTP, turns_pages=self.pagination is None)
        verdict = judge(evidence)
        if fingerprint_of(page):
            names_on(page)
        if self.finds_load_more:
            load_more_url(page)
        for rule in (marked_links, missing_part, short_page, uses_routes):
            rule(page)
        is_final = not page.is_html or (self.uses_http_body and not has_frames(page))
        return verdict.action is Action.ACCEPT and is_final

    def _read_links(self, page: Page, role: PageRole) -> None:
        links = self.links
        if self.pagination:
            next_page(page, self.pagination)
        if self.pagination or self.finds_load_more:
            listing_digest(page)
        elif not self.follows_links:
            return
        urls = (link.url for link in links.read(page))
        if role.is_in_streak:
            streak_fingerprint(page, page.url, urls)
        if self.follow:
            links.read(page, self.follow)
        if self.obeys_nofollow:
            links.nofollow(page)
        if self.checks_assets:
            page_assets(page)
        if not all(get_may_act for _, _, get_may_act in marked_links(page)):
            links.read(page, [PLAIN_LINKS])
