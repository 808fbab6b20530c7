"""Detail pages and files, which are fetched for the records that wait for them."""

import json
from collections.abc import AsyncIterator, Collection
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import Response

from crawler_project.errors import OutputError, PageError
from crawler_project.extract.problems import DETAIL
from crawler_project.frontier import PageVisit
from crawler_project.items import envelope_of, read_detail
from crawler_project.joins import JoinOutcome, NeededPart, RecordJoiner
from crawler_project.meta import (
    EARLIER_PAGES,
    PAGE_ID,
    PART,
    PLAIN,
    SAME_DEPTH,
    SAVED_FILE,
    VERBATIM,
)
from crawler_project.network.downloads import name_of, names_data
from crawler_project.network.responses import page_of
from crawler_project.pipelines.export import serialise
from crawler_project.reasons import Reason
from crawler_project.session.forms import asks_for_password
from crawler_project.spiders.link_filter import Refusal
from crawler_project.store.kept_pages import keep
from crawler_project.store.values import (
    PART_PRIORITY,
    PageLinks,
    PageState,
    PartOutcome,
    QueueEntry,
)
from crawler_project.tiers.tier import Tier
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of, page_id

if TYPE_CHECKING:
    from crawler_project.spiders.base import JobSpider


class PartFetcher:
    """Gives a spider the callbacks that fetch its records' parts, and join the records to them."""

    def __init__(self, spider: "JobSpider") -> None:
        self._spider, self._job, self._filter = spider, spider.job, spider.link_filter
        self._joiner = RecordJoiner(self._job.options, self._job.links)
        spider.add_callbacks(self.parse_detail, self.file_saved, self.join_records)
        if self._job.options.downloads:
            # Even a run that saves nothing clears up after one that was killed.
            _ = self._job.files

    async def hold(self, visit: PageVisit, page: Page, records: list[Any]) -> list[Any]:
        """Have a page's records wait for their parts. If they need none, they are returned."""
        if self._job.options.detail and not self._job.follows_links:
            self._filter.actions.read_marks(page)
        unjoined = list(map(serialise, records))
        if not records or await self._join(visit, records, is_first=True):
            return records
        visit.result.unjoined, visit.result.fills = unjoined, None
        return []

    async def keep_apart(self, visit: PageVisit, request: Request) -> None:
        """Keep a listing going if a row, such as one of its pager, has named its next page."""
        frontier = self._spider.frontier
        page = frontier.entry_of(visit, request).id
        if self._job.options.detail and await frontier.store.is_part(page):
            request.meta[PAGE_ID] = own = page_id(f"next {page}")
            visit.result.edges = (visit.result.edges or PageLinks())._replace(free=[own])

    async def join_records(self, response: Response) -> AsyncIterator[Any]:
        """The callback of a join, which comes when the parts that are known have all ended."""
        visit = PageVisit.current()
        records = list(map(json.loads, await self._spider.frontier.store.unjoined(visit.lease.id)))
        is_whole = await self._join(visit, records, is_first=False)
        visit.result.state = PageState.JOINED if is_whole else PageState.WAITING
        for record in records if is_whole else ():
            yield record

    async def _join(self, visit: PageVisit, records: list[Any], *, is_first: bool) -> bool:
        read = _none_ended if is_first else self._spider.frontier.store.parts
        outcome: JoinOutcome = await self._joiner.join(records, read)
        needs = outcome.needs.items()
        visit.result.needs = {
            key: None if outcome.is_whole else self._entry(visit, part) for key, part in needs
        }
        visit.result.fills = self._joiner.fills(records)
        return outcome.is_whole

    def _entry(self, visit: PageVisit, part: NeededPart) -> QueueEntry:
        url = part.link.url
        meta: dict[str, Any] = {VERBATIM: True, SAME_DEPTH: True, PART: part.kind}
        if part.kind == DETAIL:
            request = Request(url, self.parse_detail, meta=meta, priority=PART_PRIORITY)
        else:
            # Files go first, since they are the last thing that their records wait for.
            request = Request(url, self.file_saved, meta=meta, priority=PART_PRIORITY + 1)
            request.headers.update({"Accept": "*/*", "Accept-Encoding": "identity"})
            request.meta[PLAIN] = True
        entry = self._spider.frontier.entry_of(visit, request)
        if refusal := self._refusal(part.kind, url):
            reason, detail = refusal
            return entry._replace(
                id=part.key, state=PageState.SKIPPED, reason=reason, detail=detail
            )
        return entry if part.kind == DETAIL else entry._replace(id=part.key)

    def _refusal(self, kind: str, url: str) -> Refusal | None:
        """A file may be anywhere, and a detail page anywhere on the hosts that are in scope."""
        is_bounded = kind == DETAIL and self._spider.keeps_to_scope
        if is_bounded and not self._filter.scope.covers_host(host_of(url)):
            return Reason.OUT_OF_SCOPE, None
        refusal = self._filter.refuses_anywhere(url)
        return refusal or (self._filter.refuses_action(url) if kind == DETAIL else None)

    def vet_redirect(self, visit: PageVisit, url: str) -> None:
        """Raise ``PageError`` if a part's visit is not to follow a redirect to ``url``."""
        if refusal := self._refusal(visit.request.meta[PART], url):
            raise PageError(refusal[0], f"it redirects to {url.partition('?')[0]}")

    async def parse_detail(self, response: Response) -> None:
        visit, job, page = PageVisit.current(), self._job, page_of(response)
        directives = self._spider.directives(visit, page)
        if job.options.politeness.obey_noindex and "noindex" in directives:
            visit.skip(Reason.NOINDEX)
            return
        self._finish(visit, response, await self._read_detail(visit, response, directives))
        page.drop_tree()

    async def read_in_advance(
        self, visit: PageVisit, response: Response, directives: frozenset[str]
    ) -> None:
        """Read a linked page as a detail page too, in case that a row names it later.

        A page that redirects elsewhere may have become a listing, as a sold-out product's does.
        """
        is_linked = visit.lease.referrer and not EARLIER_PAGES.of(visit.request)
        has_stayed = response.url.startswith(visit.lease.url.partition("#")[0].rstrip("/"))
        if self._job.options.detail and is_linked and has_stayed:
            visit.result.part = await self._read_detail(visit, response, directives)

    async def _read_detail(
        self, visit: PageVisit, response: Response, directives: frozenset[str]
    ) -> str:
        page, envelope = page_of(response), envelope_of(response, visit, self._job, directives)
        envelope["metadata"]["is_detail"] = True
        if self._job.options.keeps_pages:
            visit.result.kept = keep(page, envelope)
        return await read_detail(page, envelope, self._job.extractor)

    async def file_saved(self, response: Response) -> None:
        visit = PageVisit.current()
        try:
            saved = SAVED_FILE.of(visit.request) or await self._save_page(visit, response)
        except PageError as error:
            visit.end_with(error)
        except OutputError as error:
            self._job.fail(error)
            visit.put_back()
        else:
            visit.result.tier = Tier.HTTP
            self._finish(visit, response, json.dumps(saved))

    async def _save_page(self, visit: PageVisit, response: Response) -> dict[str, Any]:
        """The download handler leaves a web page unsaved, since it may not be the file at all."""
        page, url = page_of(response), visit.lease.url
        name = name_of(visit.request, response)
        if page.is_html and (names_data(name) or (asks_for_password(page) and page.url != url)):
            raise PageError(Reason.NOT_A_FILE, "the server gave a web page in its place")
        return (await self._job.files.save(name, response.body))._asdict()

    def _finish(self, visit: PageVisit, response: Response, data: str) -> None:
        result, headers = visit.result, page_of(response).headers
        result.state, result.part = PageState.JOINED, data
        result.etag, result.last_modified = headers.get("etag"), headers.get("last-modified")
        if response.url != visit.lease.url:
            result.final = self._job.links.link(response.url)


async def _none_ended(keys: Collection[int]) -> dict[int, PartOutcome]:
    """A page does not ask the store, since only its commit can tell that a part is settled."""
    return {}
