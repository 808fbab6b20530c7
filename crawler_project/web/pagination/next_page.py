"""The page that continues a listing."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from crawler_project.web import graphql
from crawler_project.web.links import matching
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.pagination import json_apis
from crawler_project.web.text import visible_text
from crawler_project.web.urls import page_id, resolve

_LINK_HEADER = re.compile(r'<([^<>]*)>((?:"[^"]*"|[^<"])*)')
_REL = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))', re.IGNORECASE)
_NEXT_LABEL = re.compile(
    r"(?:go to (?:the )?)?next(?: page| results?| \d+(?: results)?)?|older(?: posts| entries)?"
    r"|weiter|(?:zur )?nächste[nr]?(?: seite)?|(?:page )?suivante?|(?:página )?siguiente"
    r"|(?:pagina )?successiv[ao]|avanti|próxim[ao](?: página)?|(?:página )?seguinte"
    r"|volgende(?: pagina)?|nästa(?: sida)?|neste(?: side)?|næste(?: side)?|seuraava(?: sivu)?"
    r"|następn[ay](?: strona)?|další|következő|sonraki(?: sayfa)?|далее|впер[её]д"
    r"|следующая(?: страница)?|наступна|επόμενη|次へ|次のページへ?|下一[页頁]|다음(?: 페이지)?"
    r"|التالي|הבא|berikutnya|selanjutnya|trang sau|ถัดไป"
)
_NEXT_CLASS = re.compile(r"(?:^|\s)(?:(?:pag|nav)[a-z]*[-_]+)?next(?:[-_]?(?:page|link))?(?:\s|$)")
_ORNAMENTS = " ›»>→⟩❯▶►.…:[]()"
# In many pagers "»" jumps to the last page, so it counts only when nothing better does.
_ARROWS = (("›", ">", "→", "⟩", "❯"), ("»", ">>"))


@dataclass(frozen=True)
class PaginationRule:
    """How to find the next page. With nothing set, every usual way is tried."""

    selector: str | None = None
    """CSS for the link, or for an element around it."""
    jsonpath: str | None = None
    """Where a JSON body has the next URL or, with ``param``, that parameter's next value."""
    param: str | None = None
    """Alone, a query parameter that counts pages or, by a name like ``offset``, items."""
    body: str | None = None
    """As ``param``, but a form's field or a dotted path in the JSON that was sent."""


@once_per_page
def next_page(page: Page, rule: PaginationRule) -> str | None:
    """The next page's URL, or ``None`` after an empty page or the last.

    A site that answers every page number with its last page is for the caller to notice.
    """
    if not page.body.strip():
        return None
    data = json_of(page)
    if data is not None and json_apis.is_empty(data):
        return None
    here = resolve(page.url, page.url)
    for href in _candidates(page, rule, data):
        url = resolve(page.base_url, href, page.link_encoding) if href else None
        if url and url != here:
            return url
    return None


@once_per_page
def listing_digest(page: Page) -> int:
    """Equal for pages that list the same things, as when a site repeats its last page."""
    data = json_of(page)
    items = list(graphql.connections(data)) or json_apis.items_of(data) or data
    listed = visible_text(page) if data is None else json.dumps(items)
    pictures = page.tree.css("img") if page.is_html else ()
    return page_id("\n".join([listed, *(node.attrs.sget("src") for node in pictures)]))


def _candidates(page: Page, rule: PaginationRule, data: object) -> Iterator[str | None]:
    if rule.selector:
        for match in matching(page, rule.selector) if page.is_html else ():
            yield from map(_href, match.css("[href]"))
    elif rule.jsonpath:
        yield None if data is None else json_apis.by_path(page.url, data, rule.jsonpath, rule.param)
    elif rule.param:
        if data is not None or visible_text(page):
            yield json_apis.by_counter(page.url, data, rule.param)
    else:
        for target, params in _LINK_HEADER.findall(page.headers.get("link", "")):
            if (rel := _REL.search(params)) and "next" in (rel[1] or rel[2] or "").lower().split():
                yield resolve(page.url, target)
        if data is not None:
            # An API that pages by this header has just said that there is no more.
            if not re.search(r'rel="?(?:prev|first|last)', page.headers.get("link", "")):
                yield json_apis.by_convention(page.url, data)
        elif page.is_html:
            yield from map(_href, _next_links(page))


def _next_links(page: Page) -> Iterator[LexborNode]:
    """The links that may lead to the next page, the most reliable first."""
    yield from page.tree.css('a[rel~="next" i], link[rel~="next" i]')
    anchors = [(node, _labels(node)) for node in page.tree.css("a[href]")]
    for node, labels in anchors:
        if any(_NEXT_LABEL.fullmatch(label.strip(_ORNAMENTS)) for label in labels):
            yield node
    yield from (node for node, _ in anchors if _NEXT_CLASS.search(_classes(node)))
    for arrows in _ARROWS:
        for node, (text, *names) in anchors:
            if text in arrows and not any(names) and re.search(r"\d", node.attrs.sget("href")):
                yield node


def _labels(node: LexborNode) -> list[str]:
    image = node.css_first("img[alt]")
    labels = [node.text(), node.attrs.sget("aria-label"), node.attrs.sget("title")]
    labels.append(image.attrs.sget("alt") if image else "")
    return [" ".join(label.lower().split()) for label in labels]


def _classes(node: LexborNode) -> str:
    """Its parent's too, since pagers mark the list item as often as the link."""
    parent = node.parent
    return f"{node.attrs.sget('class')} {parent.attrs.sget('class') if parent else ''}".lower()


def _href(node: LexborNode) -> str | None:
    disabled = node.attrs.get("aria-disabled") == "true" or "disabled" in _classes(node).split()
    return None if disabled else node.attrs.get("href")


def json_of(page: Page) -> object:
    """The body as data, or ``None``. APIs also answer as ``text/plain`` and ``text/html``."""
    if page.is_json or (page.is_text and page.body[:64].lstrip().startswith((b"{", b"["))):
        with suppress(ValueError, RecursionError):
            return json.loads(page.text)
    return None
