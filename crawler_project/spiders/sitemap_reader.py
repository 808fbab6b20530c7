"""Finding and reading sitemaps, for the spiders that take URLs from them."""

from collections.abc import Iterator, Sequence
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler_project import meta
from crawler_project.errors import PageError
from crawler_project.frontier import PageVisit
from crawler_project.reasons import Reason
from crawler_project.spiders.base import JobSpider
from crawler_project.spiders.seeds import seed_entry
from crawler_project.store.values import SEED_PRIORITY, PageState, QueueEntry
from crawler_project.web.facts import PageFacts
from crawler_project.web.robots import RobotsRules
from crawler_project.web.sitemaps import reader as sitemaps
from crawler_project.web.urls import origin_of, resolve, split_origin

_ABSENT = (Reason.HTTP_STATUS, Reason.BAD_SITEMAP, Reason.ROBOTS, Reason.REDIRECT_LOOP)


class SitemapReader:
    """Gives a spider the callbacks that find sitemaps and queue the URLs in them."""

    def __init__(self, spider: JobSpider) -> None:
        self._job, self._filter = spider.job, spider.link_filter
        spider.add_callbacks(self.parse_robots, self.try_usual_paths, self.parse_sitemap)

    def seed(self, url: str, guessed: bool) -> QueueEntry:
        """``url`` is a sitemap, a robots.txt or a site's root."""
        if split_origin(url)[1] in ("/", "/robots.txt"):
            url = f"{origin_of(url)}/robots.txt"
            callbacks = {"callback": "parse_robots", "errback": "try_usual_paths"}
        else:
            callbacks = {"callback": "parse_sitemap"}
        return seed_entry(self._job, url, guessed, meta=self._sitemap_meta(0), **callbacks)

    def parse_robots(self, response: Response) -> Iterator[Request]:
        visit = PageVisit.current()
        visit.result.state = PageState.READ
        rules = RobotsRules.parse(response.body, "")
        named = (resolve(response.url, url) for url in rules.sitemaps)
        requests = [self._sitemap_request(url, 0) for url in named if url]
        self._widen_to(visit, _site_of(visit))
        yield from requests or self._guess_again(visit, sitemaps.USUAL_PATHS)

    def try_usual_paths(self, failure: Failure) -> Iterator[Request]:
        visit = PageVisit.current()
        if visit.result.reason in _ABSENT:
            self._widen_to(visit, _site_of(visit))
            yield from self._guess_again(visit, sitemaps.USUAL_PATHS)

    def parse_sitemap(self, response: Response) -> Iterator[Request]:
        visit, limits = PageVisit.current(), self._job.options.limits
        visit.result.state = PageState.READ
        self._widen_to(visit, response.url)
        nesting = response.meta[meta.SITEMAP_NESTING] + 1
        listed: list[int] = []
        visit.result.facts = PageFacts(listed=listed)
        try:
            body = response.body
            for entry in sitemaps.read_sitemap(body, response.url, max_bytes=limits.sitemap_size):
                if not entry.is_sitemap:
                    listed.append(self._job.links.link(entry.url).id)
                if entry.is_sitemap and nesting <= limits.sitemap_nesting:
                    yield self._sitemap_request(entry.url, nesting)
                elif entry.is_sitemap:
                    detail = "the indexes go deeper than limits.sitemap_nesting"
                    visit.skip_link(self._job.links.link(entry.url), Reason.SITEMAP_NESTING, detail)
                elif refusal := self._filter.refuses_link(entry.url):
                    visit.skip_link(self._job.links.link(entry.url), *refusal)
                else:
                    yield _page_request(entry)
        except PageError as error:
            if error.transient and visit.lease.attempts + 1 < self._job.options.http.attempts:
                visit.put_back(attempted=True, wait=1)
                return
            visit.end_with(error)
            if not listed:
                visit.result.facts = None
            if meta.SITEMAP_GUESSES in response.meta and not visit.found:
                yield from self._guess_again(visit, ())

    def _widen_to(self, visit: PageVisit, url: str) -> None:
        """A site that has moved takes the scope along, but a file's folder is no path to crawl."""
        scope, lease = self._filter.scope, visit.lease
        if scope.kind != "path" and not lease.referrer and lease.url in scope and url not in scope:
            self._filter.widen_scope(url)

    def _guess_again(self, visit: PageVisit, first_guesses: Sequence[str]) -> Iterator[Request]:
        url = _site_of(visit)
        if left := visit.request.meta.get(meta.SITEMAP_GUESSES, first_guesses):
            visit.skip(Reason.BAD_SITEMAP, "looked here for a sitemap, and found none")
            request = self._sitemap_request(origin_of(url) + left[0], 0)
            request.meta[meta.SITEMAP_GUESSES] = left[1:]
            yield request.replace(errback=self.try_usual_paths)
        else:
            detail = f"{origin_of(url)} has no sitemap in robots.txt or at the usual paths"
            visit.end_with(PageError(Reason.BAD_SITEMAP, detail))

    def _sitemap_request(self, url: str, nesting: int) -> Request:
        keys = self._sitemap_meta(nesting) | {meta.VERBATIM: True, meta.SAME_DEPTH: True}
        return Request(url, self.parse_sitemap, meta=keys, priority=SEED_PRIORITY)

    def _sitemap_meta(self, nesting: int) -> dict[str, Any]:
        size = self._job.options.limits.sitemap_size
        return {meta.PLAIN: True, meta.SITEMAP_NESTING: nesting, "download_maxsize": size}


def _site_of(visit: PageVisit) -> str:
    """Where the site is. It has moved if a redirect kept the path, and only a file has if not."""
    last = visit.request.url
    first: str = visit.request.meta.get("redirect_urls", [last])[0]
    return last if split_origin(first)[1] == split_origin(last)[1] else first


def _page_request(entry: sitemaps.SitemapEntry) -> Request:
    names = ("lastmod", "changefreq", "priority", "alternates")
    facts = {name: value for name in names if (value := getattr(entry, name)) not in (None, {})}
    keys: dict[str, Any] = {meta.VERBATIM: True, meta.SAME_DEPTH: True}
    return Request(entry.url, meta=keys | {meta.SITEMAP: facts} if facts else keys)
