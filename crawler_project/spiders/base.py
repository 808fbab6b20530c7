"""What tiercrawl's spiders share: options, seeds, the record and pagination."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.errors import OutputError, PageError, TiercrawlError, UsageError
from crawler_project.exporters.registry import formats_of, with_content_for
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.items import Record, envelope_of, records_of
from crawler_project.job.invocation import invocation_of
from crawler_project.job.readers.merge import read_options
from crawler_project.job.run import JobRun
from crawler_project.meta import (
    PART,
    PLAIN,
    SEED_BODY,
)
from crawler_project.network.responses import agent_token, page_of
from crawler_project.reading.facts import facts_of
from crawler_project.reasons import Reason
from crawler_project.session.actions import is_discovered
from crawler_project.spiders.link_filter import LinkFilter
from crawler_project.spiders.paginator import Paginator
from crawler_project.spiders.seeds import added_entry, given_entries, queue_list
from crawler_project.store import notes
from crawler_project.store.values import PageLinks, PageState, QueueEntry
from crawler_project.tiers.routing import ROUTE, TierRoute
from crawler_project.web.facts import PageFacts
from crawler_project.web.link_rules.routes import shown_content, uses_routes
from crawler_project.web.links import Link
from crawler_project.web.page import Page
from crawler_project.web.urls import page_id

if TYPE_CHECKING:
    from crawler_project.spiders.part_fetcher import PartFetcher


class JobSpider(Spider):
    """The base of tiercrawl's spiders. It reads the options, queues seeds and makes records."""

    follows_links: ClassVar[bool] = False
    keeps_to_scope: ClassVar[bool] = False
    dedupes: ClassVar[bool] = False
    probes: ClassVar[bool] = False

    job: JobRun
    link_filter: LinkFilter
    parts: "PartFetcher | None" = None
    _paginator: Paginator | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        given, feeds = read_options(kwargs, crawler.settings), crawler.settings.getdict("FEEDS")
        options = with_content_for(formats_of(given.output, feeds), given)
        if options is not given:  # It is saved, for a resume that has other outputs.
            kwargs["content"] = list(options.content)
        if not options.seeds and not options.urls:
            raise UsageError("nothing to crawl: give url=URL, urls=FILE or a job file with seeds")
        # As attributes, the arguments can be used in a feed's URI.
        attributes = {key: value for key, value in kwargs.items() if not hasattr(cls, key)}
        spider = super().from_crawler(crawler, *args, **attributes)
        spider.job = JobRun(crawler, options, follows_links=cls.follows_links, probes=cls.probes)
        spider.job.adds_markdown = options is not given
        spider.job.invocation = invocation_of(cls.name, kwargs, crawler.settings)
        spider.link_filter = LinkFilter(crawler)
        if options.joins and not cls.probes:
            from crawler_project.spiders.part_fetcher import PartFetcher

            spider.parts = PartFetcher(spider)
        if options.has_next_pages:
            in_scope = cls.keeps_to_scope
            spider._paginator = Paginator(spider.job, spider.link_filter, keeps_to_scope=in_scope)
        return spider

    @property
    def frontier(self) -> Frontier:
        return Frontier.of(self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        """Seeds go to the store in bulk, and nothing is fetched until all are there."""
        self.crawler.engine.pause()
        try:
            if not self.job.stop_reason:
                await self.queue_seeds()
        except TiercrawlError as error:
            self.job.fail(error)
        finally:
            self.crawler.engine.unpause()
            self.frontier.wake()
        return
        yield

    async def queue_seeds(self) -> None:
        await queue_list(self.job, self.frontier)
        self.frontier.set_note(notes.SEEDED, True)
        await self.frontier.add_seeds(list(self.seed_entries()))
        if self.keeps_to_scope:
            await self.link_filter.restore_scope()

    def seed_entries(self) -> Iterator[QueueEntry]:
        """The queue entries for the seeds in the options."""
        return given_entries(self.job)

    async def add_seeds(self, texts: Sequence[str]) -> None:
        """Add seeds to a job that is running. They are durable when this returns."""
        entries = [self.added_seed(text) for text in texts]
        for entry in entries if self.keeps_to_scope else ():
            self.link_filter.admit_seed(entry.url)
            self.frontier.set_note(notes.ADDED_SEEDS.note(entry.url), True)
        if not await self.frontier.knows_all({entry.id for entry in entries}):
            self.frontier.set_note(notes.FINISHED_AT, None)
        await self.frontier.add_seeds(entries)

    def added_seed(self, text: str) -> QueueEntry:
        """The queue entry for a seed that is added while the job runs."""
        return added_entry(self.job, text)

    def add_callbacks(self, *callbacks: Callable[..., Any]) -> None:
        """A stored request names its callback as an attribute of the spider."""
        for callback in callbacks:
            setattr(self, callback.__name__, callback)

    def vet_redirect(self, visit: PageVisit, url: str) -> None:
        """Raise ``PageError`` if the visit is not to follow a redirect to ``url``."""
        if self.parts and PART.of(visit.request):
            self.parts.vet_redirect(visit, url)
            return
        if self._avoids_actions(visit) and (action := self.link_filter.refuses_action(url)):
            reason, _ = self.link_filter.refuses_anywhere(url) or action
            raise PageError(reason, f"it redirects to {url.partition('?')[0]}")
        if PLAIN.of(visit.request):
            return  # A checked link leads where it will, and sitemaps may be on another host.
        refusal = self.link_filter.refuses_anywhere(url)
        if self.keeps_to_scope and visit.lease.referrer and url not in self.link_filter.scope:
            refusal = Reason.OUT_OF_SCOPE, None
        if refusal:
            raise PageError(refusal[0], f"it redirects to {url}")

    def _avoids_actions(self, visit: PageVisit) -> bool:
        """A crawl's seed may lead anywhere too, but one that acts was meant to."""
        if is_discovered(visit):
            return True
        is_seed = self.follows_links and not visit.lease.referrer and not PLAIN.of(visit.request)
        return is_seed and not self.link_filter.refuses_action(visit.lease.url)

    def vet_frame(self, url: str) -> None:
        refusal = self.link_filter.refuses_anywhere(url) or self.link_filter.refuses_action(url)
        if refusal:
            raise PageError(refusal[0])

    def widen_scope(self, visit: PageVisit, page: Page) -> None:
        """The scope follows a seed to where it ends up. Later redirects do not widen it."""
        is_seed = not visit.lease.referrer
        if self.keeps_to_scope and is_seed and page.url not in self.link_filter.scope:
            self.link_filter.widen_scope(page.url)

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        page = page_of(response)
        outputs = await self._read(response, page)
        # Other pages are parsed while these pass through the engine.
        page.drop_tree()
        for output in outputs:
            yield output

    async def _read(self, response: Response, page: Page) -> Sequence[Request | Record]:
        visit, job = PageVisit.current(), self.job
        result, politeness = visit.result, job.options.politeness
        self.widen_scope(visit, page)
        # The answer to a body is a page of its own, whatever URL and content it has.
        has_body = SEED_BODY in response.meta
        if page.url != visit.lease.url and not has_body:
            result.final = job.links.link(page.url)
            result.redirects = response.meta.get("redirect_urls", ())
        result.etag = page.headers.get("etag")
        result.last_modified = page.headers.get("last-modified")
        directives = self.directives(visit, page)
        paginator = self._paginator
        following = paginator.find(visit, page) if paginator else None
        if result.state is not PageState.DONE:
            return ()
        result.facts = _facts(page, response.meta[ROUTE], directives)
        next_link = following.link if following else None
        requests, edges = await self.follow(visit, page, directives, besides=next_link)
        result.edges = edges._replace(free=[next_link.id] if next_link else ())
        if paginator and following and (request := paginator.request(visit, page, following)):
            requests.insert(0, request)
            if self.parts:
                await self.parts.keep_apart(visit, request)
        if politeness.obey_noindex and "noindex" in directives:
            visit.skip(Reason.NOINDEX)
            return requests
        if self.parts and self.keeps_to_scope and not following:
            await self.parts.read_in_advance(visit, response, directives)
        if not job.gives_records(page.url):
            result.reason = Reason.FILTERED
        else:
            envelope = envelope_of(response, visit, job, directives)
            dedupe = job.options.crawl.dedupe
            if page.body and not has_body and (self.dedupes if dedupe is None else dedupe):
                result.fingerprint = self._fingerprint(page, envelope["content_hash"])
            try:
                records = await records_of(page, envelope, visit, job)
            except OutputError as error:  # The next page's screenshot would fare no better.
                job.fail(error)
                visit.put_back()
                return ()
            if self.parts:
                records = await self.parts.hold(visit, page, records)
            return [*requests, *records]
        return requests

    def _fingerprint(self, page: Page, content_hash: str) -> int:
        """Equal for duplicates. Routes go by what they show, unless some of that is drawn."""
        if not uses_routes(page) or page.tree.css_first("canvas"):
            return int(content_hash[-15:], 16)
        fields = self.job.extractor.fields(page) if self.job.options.extracts else None
        return page_id(ascii((shown_content(page), fields)))

    def directives(self, visit: PageVisit, page: Page) -> frozenset[str]:
        """What the page's robots meta tags and ``X-Robots-Tag`` say to this user agent."""
        return page.directives(agent_token(visit.request))

    async def follow(
        self, visit: PageVisit, page: Page, directives: frozenset[str], besides: Link | None = None
    ) -> tuple[list[Request], PageLinks]:
        """Requests for the page's new links, and all of its links for the store."""
        return [], PageLinks()


def _facts(page: Page, route: TierRoute, directives: frozenset[str]) -> PageFacts:
    facts = facts_of(page, noindex="noindex" in directives)
    if not page.is_html or not (route.template or route.incomplete or route.script_gap):
        return facts
    anchors = None if route.incomplete else facts.anchors
    return facts._replace(template=route.template, anchors=anchors, script_gap=route.script_gap)
