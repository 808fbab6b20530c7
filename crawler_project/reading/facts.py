"""Reads the facts of a page. Every page pays for this, so links are kept as they were written."""

from selectolax.lexbor import LexborNode

from crawler_project.web.assets import insecure_assets
from crawler_project.web.facts import MAX_TEXT, PageFacts
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page

_LONGEST_HREF = 4096
_LONGEST_SUMMARY = 1000


@once_per_page
def facts_of(page: Page, *, noindex: bool) -> PageFacts:
    """Those that the page itself gives. The spider adds its route's, and the frontier redirects."""
    relations, digest = page.relations, page.sha256[:16]
    if not page.is_html:
        canonical, kind = relations.canonical, page.content_type
        return PageFacts(page.url, kind, noindex=noindex, canonical=canonical, content_hash=digest)
    h1, anchors = _h1_and_anchors(page)
    hrefs = page.hrefs
    if max(map(len, filter(None, hrefs)), default=0) > _LONGEST_HREF:
        hrefs = [href if href and len(href) <= _LONGEST_HREF else None for href in hrefs]
    rels = (node.attrs.sget("rel").lower() for node in page.elements["link"])
    return PageFacts(
        url=page.url,
        media_type=page.content_type,
        title=page.title and page.title[:_LONGEST_SUMMARY],
        description=_description(page),
        h1=h1,
        noindex=noindex,
        canonical=relations.canonical,
        alternates=relations.alternates,
        has_previous=any(rel in ("prev", "previous") for rel in rels),
        content_hash=digest,
        anchors=anchors,
        base_url=None if page.base_url == page.url else page.base_url,
        link_encoding=page.link_encoding,
        hrefs=hrefs,
        texts=_texts(page.elements["a"] + page.elements["area"]),
        insecure_assets=insecure_assets(page),
    )


def _h1_and_anchors(page: Page) -> tuple[str | None, list[str]]:
    h1, anchors = None, []
    for node in page.tree.css("[id], h1, a[name]"):
        if name := node.id:
            anchors.append(name)
        if (tag := node.tag) == "a" and (name := node.attrs.get("name")):
            anchors.append(name)
        elif tag == "h1" and h1 is None:
            h1 = _shortened(node.text()) or _label(node)
    return h1, anchors


def _description(page: Page) -> str | None:
    for node in page.elements["meta"]:
        if node.attrs.sget("name").strip().lower() == "description":
            return _shortened(node.attrs.sget("content"), _LONGEST_SUMMARY)
    return None


def _texts(links: list[LexborNode]) -> list[str]:
    texts = list(map(LexborNode.text_lexbor, links))
    for index, text in enumerate(texts):
        if not text or len(text) > MAX_TEXT or text.isspace():
            texts[index] = _shortened(text) or _label(links[index])
    return texts


def _label(node: LexborNode) -> str:
    """What stands for the text of an element that has none."""
    image = node.first_child and node.css_first("img[alt]")
    alt, attributes = (image or node).attrs.sget("alt"), node.attrs
    return _shortened(alt or attributes.sget("aria-label") or attributes.sget("title"))


def _shortened(text: str, most: int = MAX_TEXT) -> str:
    return " ".join(text.split())[:most]
