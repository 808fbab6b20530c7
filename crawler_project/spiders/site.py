"""Follow links from the seeds."""

from collections.abc import Iterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project import signals
from crawler_project.errors import PageError
from crawler_project.frontier import PageVisit
from crawler_project.meta import STREAK, VERBATIM
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.spiders.base import JobSpider
from crawler_project.spiders.link_checker import LinkChecker
from crawler_project.spiders.link_order import LinkPrioritiser
from crawler_project.spiders.seeds import given_seeds
from crawler_project.spiders.sitemap_reader import SitemapReader
from crawler_project.store.values import PageLinks, QueueEntry
from crawler_project.tiers.routing import ROUTE
from crawler_project.web.link_rules import traps
from crawler_project.web.link_rules.routes import has_route
from crawler_project.web.links import Link
from crawler_project.web.page import Page
from crawler_project.web.urls import has_scheme, origin_of, parse_seed


class SiteSpider(JobSpider):
    """Crawls a site: follows links within the scope, and reads sitemaps if asked to."""

    name = "site"
    follows_links = True
    keeps_to_scope = True
    dedupes = True

    sitemaps: SitemapReader
    link_checker: LinkChecker
    _ranker: LinkPrioritiser

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.sitemaps, spider.link_checker = SitemapReader(spider), LinkChecker(spider)
        spider._ranker = LinkPrioritiser(spider.job.links)
        crawler.signals.connect(spider._follow_early, signals.page_held)
        return spider

    def seed_entries(self) -> Iterator[QueueEntry]:
        seeds, sitemaps = list(given_seeds(self.job)), self.job.options.crawl.sitemaps
        yield from super().seed_entries()
        if sitemaps == "auto":
            yield from (self.sitemaps.seed(f"{origin_of(url)}/", guessed) for url, guessed in seeds)
        else:
            yield from (self.sitemaps.seed(parse_seed(s), not has_scheme(s)) for s in sitemaps)

    def vet_redirect(self, visit: PageVisit, url: str) -> None:
        try:
            super().vet_redirect(visit, url)
        except PageError as error:
            if error.reason is Reason.OUT_OF_SCOPE:
                self.link_checker.check_redirect(visit, url)
            raise

    async def follow(
        self, visit: PageVisit, page: Page, directives: frozenset[str], besides: Link | None = None
    ) -> tuple[list[Request], PageLinks]:
        options, reader, unseen = self.job.options, self.job.links, self.frontier.unseen
        links = reader.read(page)
        chosen = reader.read(page, options.crawl.follow) if options.crawl.follow else links
        why = "no selector of crawl.follow matches"
        if options.politeness.obey_nofollow:
            refused = reader.nofollow(page)
            chosen = [link for link in chosen if link.id not in refused]
            chosen = [] if "nofollow" in directives else chosen
            why = f"nofollow, or {why}" if options.crawl.follow else "nofollow"
        if len(chosen) > options.limits.links_per_page:
            chosen = chosen[: options.limits.links_per_page]
            why = "the page has more links than limits.links_per_page"
        followed, others = [link.id for link in chosen], []
        if chosen is not links:
            ids = set(followed)
            others = [link for link in links if link.id not in ids]
            for link in await unseen(others):
                if link != besides:
                    visit.skip_link(link, Reason.NOT_FOLLOWED, why)
        resources = self.link_filter.actions.read_marks(page)
        new = [link for link in await unseen(chosen) if link != besides]
        for link in (link for link in new if link.id in resources):
            visit.skip_link(link, Reason.ACTION, resources[link.id])
        new = [link for link in new if link.id not in resources]
        made = ((link, self._request(visit, page, link, links)) for link in new)
        wanted = {link: request for link, request in made if request}
        pages = [link for link, request in wanted.items() if request.callback is None]
        priorities = await self._ranker.priorities(self.frontier, visit, page, pages)
        for link in pages if priorities else ():
            wanted[link].priority = priorities.get(link.id, 0)
        checks, assets = await self.link_checker.check_assets(page, links)
        unfollowed = [*(link.id for link in others), *assets]
        return [*wanted.values(), *checks], PageLinks(followed=followed, others=unfollowed)

    def _request(
        self, visit: PageVisit, page: Page, link: Link, links: list[Link]
    ) -> Request | None:
        if (route := ROUTE.of(visit.request)) and link.id in route.sections:
            visit.skip_link(link, Reason.SAME_CONTENT, f"a part of {page.url}")
            return None
        if refusal := self.link_filter.refuses_link(link.url):
            is_external = refusal[0] is Reason.OUT_OF_SCOPE
            if is_external and (check := self.link_checker.check_external(link)):
                return check
            visit.skip_link(link, *refusal)
            return None
        urls = (other.url for other in links)
        streak = traps.extend_streak(STREAK.of(visit.request), page.url, link.url, page, urls)
        limit = self.job.options.crawl.depth
        if why := traps.streak_trap(streak, max_streak=self.job.options.limits.barren_pages):
            visit.skip_link(link, Reason.TRAP, why)
        elif limit is not None and visit.lease.depth >= limit:
            visit.skip_link(link, Reason.DEPTH)
        else:
            return Request(link.url, meta={VERBATIM: True, **({STREAK: streak} if streak else {})})
        return None

    async def _follow_early(self, visit: PageVisit, response: Response) -> None:
        """An audit of the first page must not hold up the whole crawl."""
        if self.job.options.has_next_pages or self.job.options.detail:
            return  # The next page or a detail page would be taken for an ordinary link.
        page = page_of(response)
        self.widen_scope(visit, page)
        requests, _ = await self.follow(visit, page, self.directives(visit, page))
        # Whether a route is a page of its own is known only once this page is accepted.
        self.frontier.add_links_early(visit, (one for one in requests if not has_route(one.url)))
