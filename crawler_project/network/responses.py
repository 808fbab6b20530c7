"""Between Scrapy's responses and the pages that rules work on."""

from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from crawler_project.web.content_coding import codings_of
from crawler_project.web.page import Page
from crawler_project.web.robots import product_token

_pages: WeakKeyDictionary[Response, Page] = WeakKeyDictionary()


def page_of(response: Response) -> Page:
    """The same page for every caller, so that a response is parsed once."""
    page = _pages.get(response)
    if page is None:
        headers = {
            name.decode("latin-1").lower(): b", ".join(values).decode(errors="replace")
            for name, values in dict.items(response.headers)
        }
        page = _pages[response] = Page(response.url, response.status, headers, response.body)
    return page


def agent_token(request: Request) -> str:
    """The name by which a page's robots directives address the request's user agent."""
    agents = dict.get(request.headers, b"User-Agent")
    return product_token(agents[-1].decode(errors="replace") if agents else "")


def codings_in(response: Response) -> list[str]:
    """The content codings that the body is still in."""
    values = dict.get(response.headers, b"Content-Encoding")
    return codings_of(b",".join(values).decode("latin-1")) if values else []


def response_of(page: Page, fetched: Response | None) -> Response:
    """A response for a page that a browser made, of the ``fetched`` one if there was one."""
    same = fetched is not None and (fetched.url, fetched.status) == (page.url, page.status)
    response = HtmlResponse(
        page.url,
        status=page.status,
        headers=fetched.headers if fetched and same else dict(page.headers),
        body=page.body,
        encoding=page.encoding,
        flags=[*(fetched.flags if fetched else ()), "rendered"],
    )
    _pages[response] = page
    return response


def with_page(fetched: Response, page: Page) -> Response:
    """The ``fetched`` response, with the body of a page that was made from it."""
    response = fetched.replace(cls=HtmlResponse, body=page.body, encoding=page.encoding)
    _pages[response] = page
    return response
