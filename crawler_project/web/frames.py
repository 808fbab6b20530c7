"""The frames whose content belongs to a page, and how that content is put into its markup."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.urls import host_of, registered_domain, resolve
from crawler_project.web.visibility import VisibilityRule, ancestors

BROWSER_MARK = "data-tiercrawl-frame"
"""A browser's note on a frame: the index of its document in the snapshot, or ``hidden``."""

_TINY_STYLE = re.compile(r"(?:^|;)\s*(?:width|height)\s*:\s*[0-2](?:px)?\s*(?:;|!|$)", re.I)
_TINY = re.compile(r"\s*[0-2](?:px)?\s*")
_WIDGET = re.compile(
    r"(?<![a-z])(?:ads?|advert[a-z]*|aswift|intercom|chat|launcher|consent|cookies?)(?![a-z])", re.I
)
_URL_ATTRIBUTES = ("href", "src", "action", "poster", "data-src")
_WITH_URLS = ", ".join(f"[{name}]" for name in (*_URL_ATTRIBUTES, "srcset"))
_SRCSET_URL = re.compile(r"(^\s*|,\s+|(?<=\d[wx]),)([^\s,]\S*?)(?=,?(?:\s|$))")
# These speak for a document, and must not come to speak for the page around it.
_OF_THE_DOCUMENT = "base, link, meta:not([itemprop]), style, noframes, title:not(svg *)"


@once_per_page
def has_frames(page: Page) -> bool:
    """Whether the page shows a frame of its own site, or a browser has marked any."""
    if not (page.is_html and page.may_have_frames):
        return False
    frames = (*page.elements["iframe"], *page.elements["frame"])
    return any(BROWSER_MARK in node.attrs or _is_own(node, page) for node in frames)


def own_frames(tree: LexborHTMLParser, page: Page) -> Iterator[LexborNode]:
    """The frames in a copy of the page's tree that are shown and belong to its site."""
    for node in tree.css("iframe, frame"):
        if _is_own(node, page):
            yield node
        if BROWSER_MARK in node.attrs:
            del node.attrs[BROWSER_MARK]


def source_of(frame: LexborNode, page: Page) -> str | None:
    src = frame.attrs.sget("src").strip()
    return resolve(page.base_url, src, page.link_encoding) if src else None


def is_same_site(url: str, other: str) -> bool:
    """By registered domain and port, as ``crawl.scope=domain`` is."""
    if host_of(url) == host_of(other):
        return True
    one, two = urlsplit(url), urlsplit(other)
    domains = {registered_domain(parts.hostname or "") for parts in (one, two)}
    return one.port == two.port and len(domains) == 1


def content_of(document: Page) -> str:
    """A frame's body and scripts, with URLs that are right wherever the markup is put."""
    if not document.is_html:
        return f"<pre>{escape(document.text)}</pre>" if document.is_text else ""
    tree = document.tree.clone()
    for node in tree.css(_OF_THE_DOCUMENT):
        node.decompose(recursive=False)
    for node in tree.css(_WITH_URLS):
        attributes = node.attrs
        for name in _URL_ATTRIBUTES:
            if written := attributes.get(name):
                attributes[name] = _absolute(document, written)
        if candidates := attributes.get("srcset"):
            attributes["srcset"] = _SRCSET_URL.sub(
                lambda found: found[1] + _absolute(document, found[2]), candidates
            )
    scripts = "".join(node.html or "" for node in tree.css("head script"))
    return scripts + ((tree.body and tree.body.inner_html) or "")


def frame_box(attributes: Mapping[str, str], content: str) -> str:
    """The element that holds a frame's content."""
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<div{written}>{content}</div>"


def with_boxes(tree: LexborHTMLParser, boxes: list[tuple[LexborNode, str]]) -> str:
    """The tree's markup with each box after its frame, which stays where it was."""
    if frameset := tree.css_first("html > frameset"):
        # A parser drops <frame> from a body and all else from a frameset, but keeps any tag in SVG.
        frames = re.sub(r"(<frame\s[^>]*)>", r"\1/>", frameset.html or "")
        body = f"<body><svg hidden>{frames}</svg>{''.join(box for _, box in boxes)}</body>"
        for node in tree.css("html > :is(frameset, noframes)"):
            node.decompose()
        return f"{(tree.html or '').rpartition('</html>')[0]}{body}</html>"
    for frame, box in reversed(boxes):
        # A block would end the paragraph that the frame is in.
        paragraph = next((node for node in ancestors(frame) if node.tag == "p"), frame)
        if element := LexborHTMLParser(box).css_first("body > div"):
            paragraph.insert_after(element)
    return tree.html or ""


def _is_own(frame: LexborNode, page: Page) -> bool:
    attributes = frame.attrs
    mark, source = attributes.get(BROWSER_MARK), source_of(frame, page)
    is_read = mark and mark != "hidden"
    if not (is_read or attributes.get("srcdoc") or (source and is_same_site(source, page.url))):
        return False
    # Other sites' scripts write their adverts and widgets into frames that have no address.
    if not source and any(
        _WIDGET.search(attributes.sget(name)) for name in ("id", "name", "class")
    ):
        return False
    sizes = (attributes.sget("width"), attributes.sget("height"))
    is_tiny = any(map(_TINY.fullmatch, sizes)) or _TINY_STYLE.search(attributes.sget("style"))
    boxes = list(ancestors(frame))
    if is_tiny or any(box.tag in ("noscript", "svg") for box in boxes):
        return False
    visibility = VisibilityRule(boxes[-1])
    return visibility.is_collapsed(frame) if mark == "hidden" else visibility.shows(frame)


def _absolute(document: Page, written: str) -> str:
    url = resolve(document.base_url, written.strip(), document.link_encoding)
    _, mark, fragment = written.partition("#")
    return written if url is None else url if "#" in url else url + mark + fragment
