"""Which URLs a job leaves alone, and why."""

import re

from scrapy.crawler import Crawler

from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.network.guard import guard_of
from crawler_project.reasons import Reason
from crawler_project.session.actions import ActionFilter
from crawler_project.spiders.seeds import given_seeds
from crawler_project.store.notes import ADDED_SEEDS, SCOPE
from crawler_project.web.link_rules.scope import CrawlScope, UrlFilter
from crawler_project.web.link_rules.traps import url_trap
from crawler_project.web.urls import host_of

Refusal = tuple[Reason, str | None]

# The pictures that Cloudflare resizes are the site's own.
_CLOUDFLARE = re.compile(r"https?://[^/]+/cdn-cgi/(?!image/|imagedelivery/)")


def is_cloudflare_endpoint(url: str) -> bool:
    """Whether Cloudflare put the URL into the page, as it does to hide an email address."""
    return _CLOUDFLARE.match(url) is not None


class LinkFilter:
    """Holds the crawl's scope, and says why a URL is not to be requested."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        options = JobRun.of(crawler).options
        self.scope = CrawlScope(options.crawl.scope)
        self._limits = options.limits
        self._include = UrlFilter(options.filters.include)
        self._exclude = UrlFilter(options.filters.exclude)
        self.actions = ActionFilter.of(crawler)

    async def restore_scope(self) -> None:
        """Take in the job's seeds, and whatever earlier runs and other workers widened it by."""
        job, frontier = JobRun.of(self._crawler), Frontier.of(self._crawler)
        for url, _ in given_seeds(job):
            self.admit_seed(url)
        await frontier.follow_notes(ADDED_SEEDS, lambda url, _: self.admit_seed(url))
        await frontier.follow_notes(SCOPE, lambda url, _: self._add_to_scope(url))
        async for roots in frontier.store.roots():
            for url in (url for _, url, is_seed in roots if is_seed and job.options.urls):
                self.admit_seed(url)
        frontier.review_limits()

    def _add_to_scope(self, url: str) -> None:
        self.scope.add(url)
        Frontier.of(self._crawler).review_limits(host_of(url))

    def admit_seed(self, url: str) -> None:
        """Put a seed in scope, and allow its host even if it has a private address."""
        self._add_to_scope(url)
        guard_of(self._crawler).trust(re.sub(r":\d+$", "", host_of(url)))

    def widen_scope(self, url: str) -> None:
        """Put a URL's site in scope, for later runs and other workers too."""
        self._add_to_scope(url)
        Frontier.of(self._crawler).set_note(SCOPE.note(url), True)

    def refuses_link(self, url: str) -> Refusal | None:
        """The reason and detail for not following a discovered link, if there is one."""
        if url not in self.scope:
            return Reason.OUT_OF_SCOPE, None
        if is_cloudflare_endpoint(url):
            return Reason.FILTERED, "it is Cloudflare's, and no page of the site"
        if self._include and not self._include.matches(url):
            return Reason.FILTERED, "no pattern of filters.include matches"
        if why := url_trap(url, max_repeats=self._limits.path_repeats):
            return Reason.TRAP, why
        return self.refuses_anywhere(url) or self.refuses_action(url)

    def refuses_action(self, url: str) -> Refusal | None:
        """The refusal of a URL that acts, which is not for those that the user asked for."""
        error = self.actions.refuses(url)
        return (error.reason, error.detail or None) if error else None

    def refuses_anywhere(self, url: str) -> Refusal | None:
        """The refusals that also hold for a redirect's target, a next page and a checked link."""
        if len(url) > self._limits.url_length:
            return Reason.URL_TOO_LONG, f"{len(url):,} characters (limits.url_length)"
        if self._exclude and self._exclude.matches(url):
            return Reason.FILTERED, "filters.exclude matches"
        if self.actions.ends_session(url):
            return Reason.LOGOUT, None
        return None
