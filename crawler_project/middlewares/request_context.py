"""One request, as the router sees it."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import cached_property

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project import signals
from crawler_project.browsers.failures import RequestFailure
from crawler_project.browsers.rendering import BrowserCookie, RenderRequest, RenderResult
from crawler_project.errors import PageError
from crawler_project.extract.css import matches
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun
from crawler_project.meta import PART
from crawler_project.network.proxies import proxy_of
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.session.actions import ActionFilter
from crawler_project.session.state import SessionState
from crawler_project.tiers.audit import comparison
from crawler_project.tiers.routing import FrameSource
from crawler_project.tiers.validity.partial import marked_reason
from crawler_project.web.link_rules.actions import ACTING_ELEMENTS
from crawler_project.web.page import Page

_RENDERED_ONCE = ("playwright_page", "playwright_page_methods", "playwright_include_page")


class ScrapyRequestContext:
    """Gives the router, which knows nothing of Scrapy, what it needs of one request and its job."""

    def __init__(
        self, crawler: Crawler, visit: PageVisit, response: Response | None, frames: FrameSource
    ) -> None:
        self.frames = frames
        self.url = visit.request.url
        self.unmatched: Sequence[str] = ()
        """The required selectors that the last page which was judged lacked."""
        self.is_excused = False
        """Whether the page need not match ``session.check``."""
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        self._session = SessionState.of(crawler)
        self._actions = ActionFilter.of(crawler)
        self._visit = visit
        self._request: Request = visit.request
        self._response = response
        self._announced = False
        self._contents: dict[Page, comparison.AuditedContent] = {}
        self._cookies: Sequence[BrowserCookie] = ()

    @cached_property
    def user_agent(self) -> str:
        return (self._request.headers.get("User-Agent") or b"").decode(errors="replace")

    @property
    def render_retries(self) -> int:
        # A spider's own clicks must not be repeated, and a page that it was promised stays open.
        if any(self._request.meta.get(key) for key in _RENDERED_ONCE):
            return 0
        return Frontier.of(self._crawler).retries_of(self._request)

    def back_off(self, failure: RequestFailure, tries: int) -> float | None:
        asked, frontier = failure.retry_after, Frontier.of(self._crawler)
        if asked and asked > self._job.options.limits.retry_after:
            return None
        return frontier.back_off(self.url, tries, throttled=failure.is_throttling, asked=asked)

    def render_request(self, document: Page | None) -> RenderRequest:
        request = self._request
        if document:
            self._actions.read_marks(document)
        self._cookies = self._session.browser_cookies(request)
        return RenderRequest(
            url=self.url,
            # The browser asks for the frames itself, so it gets the reply without them.
            document=page_of(self._response) if document and self._response else None,
            user_agent=self.user_agent,
            language=self._job.language_of(request),
            headers=self._session.browser_headers(request),
            cookies=self._cookies,
            proxy=proxy_of(request),
            wait_for=self._required,
            meta={key: value for key, value in request.meta.items() if "playwright" in key},
            refuses=self._refuses,
            script=self._job.options.browsers.script_text,
            wants_screenshot=self.url == request.url and wants_screenshot(self._job, request),
            # A wall's own frames are often closed to robots, and it is met by a real navigation.
            frame_document=self.frames.for_browser if document else None,
            never_click=ACTING_ELEMENTS if self._actions.is_on else None,
        )

    def at(self, url: str) -> "ScrapyRequestContext":
        """The context for another route of the same document."""
        other = ScrapyRequestContext(self._crawler, self._visit, self._response, self.frames)
        other.url, other.is_excused = url, self.is_excused
        return other

    def _refuses(self, url: str) -> PageError | None:
        is_own = self._job.is_addon or url.partition("#")[0] == self.url.partition("#")[0]
        if is_own and self._request.body and not self._job.is_addon:
            return PageError(Reason.RENDER_FAILED)  # A reload would ask for it without the body.
        return None if is_own else self._actions.refuses(url)

    def adopt(self, rendering: RenderResult) -> None:
        """Take over what the browser's page changed. An audit's rendering changes nothing."""
        self._request.meta.update(rendering.meta)
        self._session.adopt_cookies(self._request, self._cookies, rendering.cookies)

    @property
    def _gives_records(self) -> bool:
        return PART not in self._request.meta and self._job.gives_records(self.url)

    @property
    def lacks_check(self) -> bool:
        """Whether ``session.check`` is among what the last page which was judged lacked."""
        return any(selector in self.unmatched for selector in self._session.selectors)

    @cached_property
    def _required(self) -> Sequence[str]:
        required = self._job.options.router.validity.require_selectors
        required = required if required and self._gives_records else ()
        return required if self.is_excused else required + self._session.selectors

    def missing(self, page: Page) -> Sequence[str]:
        if not self._required or not page.is_html:
            return ()
        self.unmatched = [selector for selector in self._required if not matches(page, selector)]
        return self.unmatched

    def missed(self, lower: Page, higher: Page) -> str | None:
        if (reason := marked_reason(higher)) and not marked_reason(lower):
            return f"a part that cannot be read ({reason})"
        content = self._job.options.content
        pictures = "markdown" in content or "html" in content
        data = "structured" in content or "article" in content
        if miss := comparison.missed_markup(lower, higher, pictures=pictures, data=data):
            return miss
        # A field may come from an attribute, which the quick proof does not look at.
        if not self._job.options.extracts and comparison.adds_nothing(lower, higher):
            return None
        return comparison.missed(self._content_of(lower), self._content_of(higher))

    def _content_of(self, page: Page) -> comparison.AuditedContent:
        if page not in self._contents:
            options, job = self._job.options, self._job
            content = set(options.content)
            everything = not options.extracts or content - {"links"}
            wants_links = everything or content or job.follows_links or options.paginate
            links = [link.url for link in job.links.read(page)] if wants_links else []
            fields = job.extractor.fields(page) if job.gives_records(self.url) else {}
            # A template has one verdict, whether its pages come as detail pages or by a link.
            fields |= job.extractor.detail_fields(page)
            kept = comparison.audited_content(page, links, fields)
            self._contents[page] = kept if everything else replace(kept, text="")
        return self._contents[page]

    def navigation(self) -> AbstractAsyncContextManager[None]:
        return Frontier.of(self._crawler).navigation(self.url)

    async def announce_held(self) -> None:
        if self._job.follows_links and not self._announced:
            self._announced = True
            await self._crawler.signals.send_catch_log_async(
                signals.page_held, visit=self._visit, response=self._response
            )


def wants_screenshot(job: JobRun, request: Request) -> bool:
    """Whether the job takes screenshots, and the page may give records of its own."""
    is_wanted = "screenshot" in job.options.content and not job.is_addon and not job.probes
    return is_wanted and not PART.of(request) and job.gives_records(request.url)
