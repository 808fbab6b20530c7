"""Makes the content of a page's frames part of the page, at whichever tier gave it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from selectolax.lexbor import LexborNode

from crawler_project.browsers.rendering import FrameDocument, RenderResult
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.routing import FrameSource
from crawler_project.tiers.scripts import has_scripts
from crawler_project.tiers.validity.checks import status_error
from crawler_project.tiers.validity.partial import INCOMPLETE_MARK, UNRENDERED_MARK, marked_reason
from crawler_project.tiers.validity.shells import PLACEHOLDER, is_blank, shell_evidence
from crawler_project.tiers.validity.walls import wall
from crawler_project.web import frames
from crawler_project.web.page import Page

MAX_DEPTH = 4
MAX_FRAMES = 30

_LEFT_OUT = {Reason.OUT_OF_SCOPE, Reason.FILTERED, Reason.LOGOUT, Reason.ACTION, Reason.MEDIA}
_HTML = {"content-type": "text/html; charset=utf-8"}
# A page's own validators and length say nothing of its frames.
_OUTDATED = ("etag", "last-modified", "content-length")

FrameRenderer = Callable[[Page], Awaitable[RenderResult]]


class FrameInliner:
    """Puts the frames of one page into it. One that cannot be had leaves a mark in its place.

    A frame that the browser did not read is fetched over HTTP, and given to ``render`` if it has
    scripts.
    """

    def __init__(self, source: FrameSource, render: FrameRenderer | None = None) -> None:
        self._source = source
        self._render = render
        self._count = 0

    async def inline(
        self, page: Page, rendered: Sequence[FrameDocument] = (), outer: Sequence[str] = ()
    ) -> Page:
        """``rendered`` is what a browser read, and ``outer`` the URLs of the frames around."""
        if not frames.has_frames(page):
            return page
        tree, path = page.tree.clone(), (*outer, page.url)
        boxes = [
            (frame, box)
            for frame in frames.own_frames(tree, page)
            if (box := await self._box(frame, page, rendered, path))
        ]
        if not boxes and not page.rendered:
            return page
        kept = {name: value for name, value in page.headers.items() if name not in _OUTDATED}
        body = frames.with_boxes(tree, boxes).encode()
        headers = kept | _HTML if boxes else page.headers
        return replace(page, headers=headers, body=body, source_encoding=page.link_encoding)

    async def _box(
        self, frame: LexborNode, page: Page, rendered: Sequence[FrameDocument], path: Sequence[str]
    ) -> str | None:
        url = None if frame.attrs.get("srcdoc") else frames.source_of(frame, page)
        if url in path:
            return None
        attributes = {"data-frame": url or "srcdoc"}
        self._count += 1
        try:
            if self._count > MAX_FRAMES or len(path) > MAX_DEPTH:
                raise PageError(Reason.FRAME)
            document, inner = await self._document(frame, url, page, rendered)
            if not frames.is_same_site(document.url, page.url):
                return None
            document.check_nesting()
            if status_error(document.status) or wall(document):
                raise PageError(Reason.FRAME)
        except PageError as error:
            if error.reason in _LEFT_OUT:
                return None
            return frames.frame_box(attributes | {INCOMPLETE_MARK: Reason.FRAME}, "")
        if reason := marked_reason(document):
            attributes[INCOMPLETE_MARK] = reason
        elif has_scripts(document) and (sign := shell_evidence(document) or is_blank(document)):
            attributes[UNRENDERED_MARK] = "loading" if sign == PLACEHOLDER else "empty"
        content = frames.content_of(await self.inline(document, inner, path))
        return frames.frame_box(attributes, content)

    async def _document(
        self, frame: LexborNode, url: str | None, page: Page, rendered: Sequence[FrameDocument]
    ) -> tuple[Page, Sequence[FrameDocument]]:
        mark = frame.attrs.sget(frames.BROWSER_MARK)
        if mark.isdecimal() and int(mark) < len(rendered):
            document, inner = rendered[int(mark)]
            if not document.url.startswith("http"):
                return replace(document, url=page.base_url), inner
            await self._source.admit(document.url)
            # Over HTTP a frame that failed is retried, and its host is slowed.
            if not ((error := status_error(document.status)) and error.transient):
                return document, inner
        if url is None:
            markup = frame.attrs.sget("srcdoc").encode()
            document = Page(page.base_url, 200, _HTML, markup)
        else:
            document = await self._source.fetch(url)
        if self._render and document.status == 200 and has_scripts(document):
            rendering = await self._render(document)
            # Shown alone, a frame may send its reader to the page that frames it.
            if rendering.page.url == document.url:
                if rendering.cut_short or rendering.failed_request:
                    raise PageError(Reason.FRAME)
                return rendering.page, rendering.frames
        return document, ()
