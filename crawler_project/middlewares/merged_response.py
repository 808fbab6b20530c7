"""What an add-on spider's callback gets for a page that a browser has rendered."""

from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import urlsplit

from lxml import etree
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy.selector import Selector, SelectorList
from scrapy.utils.response import get_base_url

from crawler_project.browsers.rendering import RenderResult
from crawler_project.network.responses import page_of, response_of
from crawler_project.tiers.leading_text import leading_text
from crawler_project.tiers.merge.document import MergedDocument
from crawler_project.tiers.validity.walls import wall
from crawler_project.web.page import Page
from crawler_project.web.pagination.load_more import load_more_url
from crawler_project.web.pagination.next_page import PaginationRule, next_page
from crawler_project.web.urls import origin_of, resolve

_STUB_CHARS = 100


class MergedSelectorList(SelectorList):
    """Results in the order of the document, of which ``get`` prefers one that the HTTP body had."""

    first = 0

    def xpath(self, xpath: str, namespaces: Mapping[str, str] | None = None, **kwargs: Any) -> Any:
        return self._joined([one.xpath(xpath, namespaces, **kwargs) for one in self])

    def css(self, query: str) -> Any:
        return self._joined([one.css(query) for one in self])

    def _joined(self, lists: list[Any]) -> "MergedSelectorList":
        joined = MergedSelectorList(one for found in lists for one in found)
        preferred = next(filter(len, lists[self.first :]), None)
        if preferred is not None:
            joined.first = sum(map(len, lists[: self.first])) + getattr(preferred, "first", 0)
        return joined

    def get(self, default: Any = None) -> Any:
        return self[self.first].get() if self.first < len(self) else super().get(default)

    extract_first = get

    def re_first(self, regex: Any, default: Any = None, replace_entities: bool = True) -> Any:
        rotated = SelectorList([*self[self.first :], *self[: self.first]])
        return rotated.re_first(regex, default, replace_entities)

    @property
    def attrib(self) -> Mapping[str, str]:
        return self[self.first].attrib if self.first < len(self) else super().attrib


class MergedSelector(Selector):
    """Answers from the merged document, the HTTP body or the rendering, whichever gives most.

    On any other response it is an ordinary selector.
    """

    __slots__ = ["_document"]
    selectorlist_cls = MergedSelectorList

    def __init__(
        self,
        response: Any = None,
        *args: Any,
        document: MergedDocument | None = None,
        **kwargs: Any,
    ) -> None:
        if isinstance(response, RenderedResponse) and response.document and not (args or kwargs):
            document = response.document
            super().__init__(root=document.root, type="html")
            self.response = response
            document.root.getroottree().docinfo.URL = get_base_url(response)
        else:
            super().__init__(response, *args, **kwargs)
        self._document = document

    def xpath(self, query: str, namespaces: Mapping[str, str] | None = None, **kwargs: Any) -> Any:
        if not (self._document and isinstance(self.root, etree.ElementBase)) or callable(
            self.root.tag
        ):
            return super().xpath(query, namespaces, **kwargs)
        try:
            compiled = etree.XPath(query, namespaces={**self.namespaces, **(namespaces or {})})
            answer = self._document.select(self.root, lambda element: compiled(element, **kwargs))
        except etree.XPathError as error:
            raise ValueError(f"XPath error: {error} in {query}") from None
        shared = {"_expr": query, "namespaces": self.namespaces, "type": "html"}
        selectors = MergedSelectorList(
            type(self)(
                root=str(one) if isinstance(one, str) else one, document=self._document, **shared
            )
            for one in answer.results
        )
        selectors.first = answer.first
        return selectors

    def drop(self) -> None:
        """Drop the element from every document, or the next query would find it in another."""
        is_element = isinstance(self.root, etree.ElementBase)
        versions = self._document.versions(self.root) if self._document and is_element else ()
        super().drop()
        for other in versions:
            if other is not None and other.getparent() is not None:
                other.drop_tree()


class RenderedResponse(HtmlResponse):
    """A page from a browser, with the ``http_response`` that it was made from, if there was one."""

    http_response: Response | None = None
    document: MergedDocument | None = None
    """``None`` if the body is the rendering alone."""

    @property
    def text(self) -> str:
        # The body has character references where the page's encoding lacks what a script wrote.
        return self.document.markup if self.document else super().text

    @property
    def selector(self) -> Selector:
        if self.document and "_merged_selector" not in vars(self):
            self._merged_selector = MergedSelector(self)
        return self._merged_selector if self.document else super().selector

    def replace(self, *args: Any, **kwargs: Any) -> Any:
        other: Self = super().replace(*args, **kwargs)
        if isinstance(other, RenderedResponse):
            other.http_response = self.http_response
            if (other.body, other.encoding) == (self.body, self.encoding):
                other.document = self.document
        return other


def rendered_response(rendering: RenderResult, fetched: Response | None) -> Response:
    """The rendering alone, as a request that names a browser gets it."""
    page = rendering.page
    response = response_of(page, fetched)
    if not page.is_html:
        if fetched and fetched.url == page.url and not page_of(fetched).is_html:
            return fetched.replace(flags=response.flags)
        return response
    rendered: RenderedResponse = response.replace(cls=RenderedResponse)
    rendered.http_response = fetched
    if fetched and origin_of(fetched.url) == origin_of(page.url):
        rendered.ip_address, rendered.certificate = fetched.ip_address, fetched.certificate
    return rendered


def merged_response(rendering: RenderResult, fetched: Response | None) -> Response:
    """The ``fetched`` response with what the rendering adds, unless it only led to the page."""
    if fetched is None or wall(source := page_of(fetched)):
        return rendered_response(rendering, fetched)
    page = rendering.page
    has_left = urlsplit(page.url)[:3] != urlsplit(source.url)[:3] or not page.is_html
    is_stub = has_left and _is_stub(source, page)
    if not page.is_html:
        return rendered_response(rendering, fetched) if is_stub else fetched
    html = fetched if isinstance(fetched, TextResponse) else fetched.replace(cls=HtmlResponse)
    document = MergedDocument(html.text, page.text, _followed(rendering, source))
    like = response_of(page, fetched) if is_stub else html
    assert isinstance(like, TextResponse)
    response: RenderedResponse = like.replace(
        cls=RenderedResponse,
        body=document.markup.encode(like.encoding, "xmlcharrefreplace"),
        flags=[*fetched.flags, "rendered"],
    )
    response.http_response, response.document = fetched, document
    return response


def _is_stub(source: Page, page: Page) -> bool:
    """Whether the source stands for a redirect: it has little text, and the page shows other."""
    text = leading_text(source.tree.body)
    opening = " ".join(text.split()[:2])
    is_shown = opening and page.is_html and opening in leading_text(page.tree.body)
    return len(text) < _STUB_CHARS and not is_shown


def _followed(rendering: RenderResult, source: Page) -> set[str]:
    """The links to the next page, if scrolling has loaded it. To follow one would repeat rows."""
    if not rendering.scrolls or rendering.cut_short:
        return set()
    targets = {load_more_url(source), next_page(source, PaginationRule())} - {None}
    hrefs = (anchor.attrs.sget("href") for anchor in source.elements["a"])
    return {href for href in hrefs if resolve(source.base_url, href) in targets}
