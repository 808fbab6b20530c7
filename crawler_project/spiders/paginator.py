"""Following a listing to its next page, for every spider."""

import logging
from typing import Any, NamedTuple

from scrapy import Request

from crawler_project import meta
from crawler_project.errors import PageError
from crawler_project.frontier import PageVisit
from crawler_project.job.run import JobRun
from crawler_project.job.seed_bodies import body_id, seed_of
from crawler_project.reasons import Reason
from crawler_project.spiders.link_filter import LinkFilter
from crawler_project.store.values import PageState
from crawler_project.tiers.routing import ROUTE
from crawler_project.web.link_rules import traps
from crawler_project.web.links import Link
from crawler_project.web.page import Page
from crawler_project.web.pagination.json_apis import says_more
from crawler_project.web.pagination.load_more import load_more_url
from crawler_project.web.pagination.next_page import PaginationRule, json_of, listing_digest
from crawler_project.web.pagination.next_request import NextRequest, SentBody, next_request

logger = logging.getLogger(__name__)


class NextPage(NamedTuple):
    """A listing's next page, with the body to send for it, if any."""

    link: Link
    body: meta.SeedBody | None


class Paginator:
    """Finds a page's next page by ``paginate`` or ``load_more``, and makes the request for it."""

    def __init__(self, job: JobRun, link_filter: LinkFilter, *, keeps_to_scope: bool) -> None:
        self._job, self._filter, self._keeps_to_scope = job, link_filter, keeps_to_scope
        paginate = job.options.paginate
        self._rule = PaginationRule(**paginate.model_dump()) if paginate else None

    def find(self, visit: PageVisit, page: Page) -> NextPage | None:
        """A page that repeats an earlier one is ended. One that stops short is marked."""
        request = visit.request
        if (earlier := meta.EARLIER_PAGES.of(request)) and listing_digest(page) in earlier:
            self._end_repeat(visit, page)
            return None
        body, seed = meta.SEED_BODY.of(request), seed_of(request, self._job.options)
        sent = None
        if body and seed:
            sent = SentBody(seed.payload(body["cursor"]), seed.kind == "form")
        try:
            found = next_request(page, self._rule, sent) if self._rule else None
            found = found or self._by_load_more(request, page)
        except PageError as error:
            logger.warning("The listing stops short at %s: %s", page.url, error.detail)
            route = request.meta[ROUTE]
            visit.result.reason = route.incomplete = route.incomplete or error.reason
            return None
        if found is None:
            return None
        if body is None or found.cursor is None:
            return NextPage(self._job.links.link(found.url), None)
        # A POST that was answered with a redirect is sent again to where it first went.
        is_moved = found.url == page.url and seed and request.method != seed.method
        link = self._job.links.link(visit.lease.url if is_moved else found.url)
        body = meta.SeedBody(seed=body["seed"], cursor={**body["cursor"], **found.cursor})
        return NextPage(link._replace(id=body_id(link.id, body)), body)

    def _by_load_more(self, request: Request, page: Page) -> NextRequest | None:
        """A link that no script handles. Raises ``PageError`` if it is not to be followed."""
        browsers, url = self._job.options.browsers, request.meta[ROUTE].more_url
        if browsers.load_more == "auto" and browsers.max_scrolls and not page.rendered:
            url = load_more_url(page)
        link = self._job.links.link
        if not url or not url.startswith("http") or link(url).id == link(page.url).id:
            return None
        if link(url).id in self._filter.actions.read_marks(page) or self._filter.refuses_action(
            url
        ):
            raise PageError(Reason.ACTION, 'its "Load more" is a link that acts')
        if self._job.is_temporary and not self._rule:
            raise PageError(Reason.LOAD_MORE, f"the rest is on another page, {url}")
        return NextRequest(url)

    def _end_repeat(self, visit: PageVisit, page: Page) -> None:
        detail = "the listing repeats an earlier page"
        if says_more(json_of(page), self._rule.jsonpath if self._rule else None):
            detail += ", yet says that there is more; the site may not read the cursor there"
            logger.warning("The listing stops short at %s: %s", page.url, detail)
            visit.end_with(PageError(Reason.NEXT_PAGE, detail))
        else:
            visit.end_with(PageError(Reason.SAME_CONTENT, detail))
            visit.result.state = PageState.DUPLICATE

    def request(self, visit: PageVisit, page: Page, following: NextPage) -> Request | None:
        """``None`` if the next page is refused, which is then its outcome."""
        link, before = following.link, visit.request
        urls = (other.url for other in self._job.links.read(page))
        streak = traps.extend_streak(meta.STREAK.of(before), page.url, link.url, page, urls)
        refusal = self._filter.refuses_anywhere(link.url)
        longest = self._job.options.limits.barren_pages
        if self._keeps_to_scope and link.url not in self._filter.scope:
            refusal = Reason.OUT_OF_SCOPE, None
        # An API's rows may differ in their numbers alone, so only pages of text can be a trap.
        elif page.is_html and (why := traps.streak_trap(streak, max_streak=longest)):
            refusal = Reason.TRAP, why
        if refusal:
            visit.skip_link(link, *refusal)
            return None
        earlier = [*(meta.EARLIER_PAGES.of(before) or [])[:1], listing_digest(page)]
        passed_on = (meta.SEED, meta.COLUMNS)
        keys: dict[str, Any] = {key: before.meta[key] for key in passed_on if key in before.meta}
        keys |= {meta.EARLIER_PAGES: earlier, meta.STREAK: streak}
        keys |= {meta.SEED_BODY: following.body} if following.body else {}
        return Request(link.url, meta=keys | {meta.VERBATIM: True, meta.SAME_DEPTH: True})
