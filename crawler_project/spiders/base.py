"""What tiercrawl's spiders share: options, seeds, the record and pagination."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any, ClassVar, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.errors import PageError, SignedOutError, TiercrawlError, UsageError
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.store import JOB, Edges, Entry, State
from crawler_project.frontier.visit import Visit
from crawler_project.items import Record, envelope_of, records_of
from crawler_project.job.invocation import invocation_of
from crawler_project.job.job import Job
from crawler_project.job.reading import read_options
from crawler_project.meta import COLUMNS, EARLIER_PAGES, SAME_DEPTH, SEED, STREAK, VERBATIM
from crawler_project.reasons import Reason
from crawler_project.responses import page_of
from crawler_project.spiders.boundary import Boundary
from crawler_project.spiders.seeds import added_entry, given_seeds, plant_list, seed_entry
from crawler_project.web import traps
from crawler_project.web.links import Link
from crawler_project.web.page import Page
from crawler_project.web.pagination import Pagination, listing_digest, next_page
from crawler_project.web.robots import product_token
from crawler_project.web.urls import host_of

_ADDED = "added_seeds"
_SIGN_IN = re.compile(r"log[-_]?[io]n|sign[-_]?in|\bsso\b|\bo?auth", re.IGNORECASE)


class JobSpider(Spider):
    follows_links: ClassVar[bool] = False
    keeps_to_scope: ClassVar[bool] = False
    dedupes: ClassVar[bool] = False
    probes: ClassVar[bool] = False

    job: Job
    boundary: Boundary

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        options = read_options(kwargs, crawler.settings)
        if not options.seeds and not options.urls:
            raise UsageError("nothing to crawl: give url=URL, urls=FILE or a job file with seeds")
        # As attributes, the arguments can be used in a feed's URI.
        harmless = {key: value for key, value in kwargs.items() if not hasattr(cls, key)}
        spider = super().from_crawler(crawler, *args, **harmless)
        spider.job = Job(crawler, options, follows_links=cls.follows_links, probes=cls.probes)
        spider.job.invocation = invocation_of(cls.name, kwargs, crawler.settings)
        spider.boundary = Boundary(options)
        return spider

    @property
    def frontier(self) -> Frontier:
        return Frontier.of(self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        """Seeds go to the store in bulk, and nothing is fetched until all are there."""
        self.crawler.engine.pause()
        try:
            if not self.job.stop_reason:
                await self.plant()
        except TiercrawlError as error:
            self.job.fail(error)
        finally:
            self.crawler.engine.unpause()
            self.frontier.wake()
        return
        yield

    async def plant(self) -> None:
        await plant_list(self.job, self.frontier)
        self.frontier.ledger.note(JOB, "seeded", True)
        await self.frontier.plant(list(self.seed_entries()))
        if self.keeps_to_scope:
            await self._restore_scope()

    def seed_entries(self) -> Iterator[Entry]:
        return (seed_entry(self.job, url, guessed) for url, guessed in given_seeds(self.job))

    async def add_seeds(self, texts: Sequence[str]) -> None:
        """More for a job that is running. They are durable when this returns."""
        entries, ledger = [self.added_seed(text) for text in texts], self.frontier.ledger
        for entry in entries if self.keeps_to_scope else ():
            self._admit(entry.url)
            ledger.note(_ADDED, entry.url, True)
        if len(await self.frontier.store.known(ids := {one.id for one in entries})) < len(ids):
            ledger.note(JOB, "finished_at", None)
        await self.frontier.plant(entries)

    def added_seed(self, text: str) -> Entry:
        return added_entry(self.job, text)

    async def _restore_scope(self) -> None:
        listeners = self.frontier.ledger.listeners
        listeners["scope"] = lambda url, _: self.boundary.scope.add(url)
        listeners[_ADDED] = lambda url, _: self._admit(url)
        for url, _ in given_seeds(self.job):
            self._admit(url)
        for url in await self.frontier.store.notes(_ADDED):
            self._admit(url)
        for url in await self.frontier.store.notes("scope"):
            self.boundary.scope.add(url)
        async for roots in self.frontier.store.roots():
            for url in (url for _, url, is_seed in roots if is_seed and self.job.options.urls):
                self._admit(url)

    def _admit(self, seed: str) -> None:
        self.boundary.scope.add(seed)
        self.job.guard.trust(re.sub(r":\d+$", "", host_of(seed)))

    def vet_redirect(self, visit: Visit, url: str) -> None:
        refusal = self.boundary.refuses_anywhere(url)
        if self.keeps_to_scope and visit.lease.referrer and url not in self.boundary.scope:
            if self.job.options.session.check and _SIGN_IN.search(url):
                raise SignedOutError(visit.lease.url)
            refusal = Reason.OUT_OF_SCOPE, None
        if refusal:
            raise PageError(refusal[0], f"it redirects to {url}")

    def widen_scope(self, visit: Visit, page: Page) -> None:
        """The scope follows a seed to where it ends up. Later redirects do not widen it."""
        if self.keeps_to_scope and not visit.lease.referrer and page.url not in self.boundary.scope:
            self.boundary.scope.add(page.url)
            self.frontier.ledger.note("scope", page.url, True)

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        page = page_of(response)
        outputs = await self._read(response, page)
        # Other pages are parsed while these pass through the engine.
        page.drop_tree()
        for output in outputs:
            yield output

    async def _read(self, response: Response, page: Page) -> Sequence[Request | Record]:
        visit, job = Visit.current(), self.job
        result, politeness = visit.result, job.options.politeness
        self.widen_scope(visit, page)
        if page.url != visit.lease.url:
            result.final = job.links.link(page.url)
        result.etag = page.headers.get("etag")
        result.last_modified = page.headers.get("last-modified")
        directives = self.directives(visit, page)
        following = self._next_page(response, visit, page) if job.options.paginate else None
        if result.state is State.DUPLICATE:
            return ()
        requests, edges = await self.follow(visit, page, directives, besides=following)
        result.edges = edges._replace(free=[following.id] if following else ())
        if following and (request := self._next_request(response, visit, page, following)):
            requests.insert(0, request)
        if politeness.obey_noindex and "noindex" in directives:
            visit.leave_alone(Reason.NOINDEX)
        elif not job.records(page.url):
            result.reason = Reason.FILTERED
        else:
            envelope = envelope_of(response, visit, job, directives)
            dedupe = job.options.crawl.dedupe
            if page.body and (self.dedupes if dedupe is None else dedupe):
                result.fingerprint = int(envelope["content_hash"][-15:], 16)
            return [*requests, *await records_of(page, envelope, visit, job)]
        return requests

    def directives(self, visit: Visit, page: Page) -> frozenset[str]:
        agent = visit.request.headers.get("User-Agent") or b""
        return page.directives(product_token(agent.decode(errors="replace")))

    async def follow(
        self, visit: Visit, page: Page, directives: frozenset[str], besides: Link | None = None
    ) -> tuple[list[Request], Edges]:
        """Requests for the page's new links, and all of its links for the store."""
        return [], Edges()

    def _next_page(self, response: Response, visit: Visit, page: Page) -> Link | None:
        assert self.job.options.paginate
        if listing_digest(page) in response.meta.get(EARLIER_PAGES, ()):
            visit.end_with(PageError(Reason.SAME_CONTENT, "the listing repeats an earlier page"))
            visit.result.state = State.DUPLICATE
            return None
        url = next_page(page, Pagination(**self.job.options.paginate.model_dump()))
        return self.job.links.link(url) if url else None

    def _next_request(
        self, response: Response, visit: Visit, page: Page, link: Link
    ) -> Request | None:
        earlier = response.meta.get(EARLIER_PAGES, [])
        urls = (other.url for other in self.job.links.read(page))
        streak = traps.advance(response.meta.get(STREAK), page.url, link.url, page, urls)
        refusal = self.boundary.refuses_anywhere(link.url)
        if self.keeps_to_scope and link.url not in self.boundary.scope:
            refusal = Reason.OUT_OF_SCOPE, None
        # An API's rows may differ in their numbers alone, so only pages of text can be barren.
        elif page.is_html and (why := self.endless(streak)):
            refusal = Reason.TRAP, why
        if refusal:
            visit.skip_link(link, *refusal)
            return None
        meta = {key: response.meta[key] for key in (SEED, COLUMNS) if key in response.meta}
        meta |= {EARLIER_PAGES: [*earlier[:1], listing_digest(page)], STREAK: streak}
        return Request(link.url, meta=meta | {VERBATIM: True, SAME_DEPTH: True})

    def endless(self, streak: traps.Streak | None) -> str | None:
        return traps.endless(streak, max_streak=self.job.options.limits.barren_pages)
