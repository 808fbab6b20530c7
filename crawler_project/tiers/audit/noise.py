"""Separate what a page says from the banners, adverts and widgets laid over it."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawler_project.tiers.audit.text_diff import BANNER_TEXT, FACT
from crawler_project.web.page import Page
from crawler_project.web.text import node_text
from crawler_project.web.urls import resolve
from crawler_project.web.visibility import is_command, open_collapsed

_LABEL = re.compile(
    r"(?<![a-z])(?:ads?|advert(?:s|isements?|ising)?|adsbygoogle|ad(?:slot|unit)|dfp|gpt-ad|taboola"
    r"|outbrain|sponsored|consent|gdpr|cmp-(?:banner|container)|onetrust|cybot|didomi|cc-window"
    r"|cookies?-?(?:banner|bar|notice|consent|law|popup|modal|notification|policy|message|bot)"
    r"|chat-?(?:widget|bubble|launcher|box|button|root|bot)|live-?chat|intercom|crisp-client|tawk"
    r"|hubspot-messages|drift-(?:widget|frame)|tidio|olark|(?:cart|basket)-(?:count|badge)"
    r"|toasts?|snackbar|(?:live-?)?clock$|countdown|copy-?(?:button|btn)|skip-link|tooltip"
    r"|theme-(?:switch|toggle|select)[a-z]*|share-(?:buttons|bar)|newsletter-(?:popup|modal)"
    r"|(?:promo|announcement)-(?:bar|banner)|slick-cloned|swiper-slide-duplicate)(?![a-z])"
)
_STATE = re.compile(r"(?:has|with|no|is|show)-|.*-(?:free|enabled|loaded|open|active)$")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_+")
_OVERLAYS = (
    "dialog, [role=dialog], [role=alertdialog], [role=timer], [role=tooltip], "
    "[style*='position:fixed'], [style*='position: fixed']"
)
_CONTROLS = "button, [role=button]"
_CONTENT = "main, [role=main], article, h1, body"
_LONGEST_BANNER = 700
_BANNER_HEADING = 40
_ROW_LENGTH = 3
_RECIPE = re.compile(r"\b(?:cool|bak(?:e|ing)|oven|dough|tray|rack)\b", re.I)
_ADVERT_LABEL = re.compile(r"(?i:advertisement|sponsored(?: content| links?)?|anzeige)|A[Dd]\b")


class DenoisedText(NamedTuple):
    """A page without its banners, adverts and widgets."""

    text: str
    """The visible text that is not noise."""
    noise_links: frozenset[str]
    """The URLs that only noise links to."""


def denoise(page: Page) -> DenoisedText:
    body = page.tree.clone().body if page.is_html else None
    if body is None:
        return DenoisedText("", frozenset())
    before = _hrefs(body)
    open_collapsed(body)  # while the controls that open it are still there
    _remove([node for node in body.css("[class], [id]") if _is_labelled_noise(node)])
    _remove([node for node in body.css(_OVERLAYS) if len(node.text()) < _LONGEST_BANNER])
    text = node_text(body)
    if BANNER_TEXT.search(text) or any(map(_ADVERT_LABEL.match, text.splitlines())):
        _remove(_unlabelled_banners(body))
        text = ""
    if _remove([node for node in body.css(_CONTROLS) if _is_bare_control(node)]) or not text:
        text = node_text(body)
    urls = (resolve(page.base_url, href) for href in before - _hrefs(body))
    return DenoisedText(text, frozenset(filter(None, urls)))


def _hrefs(root: LexborNode) -> set[str]:
    links = root.css("a[href], area[href], iframe[src]")
    return {link.attrs.get("href") or link.attrs.get("src") or "" for link in links}


def _remove(nodes: list[LexborNode]) -> bool:
    """Detach the nodes that do not hold the page's content, and say whether there were any."""
    removable = {node.mem_id: node for node in nodes if not node.css_first(_CONTENT)}
    for node in removable.values():
        node.decompose(recursive=False)
    return bool(removable)


def _is_labelled_noise(node: LexborNode) -> bool:
    attributes = node.attrs
    return _names_noise(attributes.sget("class")) or _names_noise(attributes.sget("id"))


@lru_cache(maxsize=8192)
def _names_noise(names: str) -> bool:
    words = _CAMEL_HUMP.sub("-", names).lower().split()
    return any(_LABEL.search(word) and not _STATE.match(word) and _is_slot(word) for word in words)


def _is_slot(name: str) -> bool:
    # On a classifieds site "ad-price" and "ad-list" are the content.
    return not re.search(r"\bads?-(?:title|price|list|item|card|detail|desc|result|hoc)", name)


def _is_bare_control(node: LexborNode) -> bool:
    label = node.text(separator=" ")
    if len(label.strip()) >= _BANNER_HEADING or FACT.search(label):
        return False
    if label.rstrip().endswith("?") and len(label.split()) > 2:
        return False  # a question that opens its answer
    if label.strip() and _is_title(node):
        return False
    # A row of them is a choice, such as a product's sizes.
    siblings = node.parent.iter() if node.parent else ()
    return sum(other.tag == node.tag for other in islice(siblings, 20)) < _ROW_LENGTH


def _is_title(control: LexborNode) -> bool:
    """Whether it names a panel, which components do with a value from one of their attributes."""
    if control.tag == "summary":
        return True
    opens = "aria-expanded" in control.attrs and "aria-controls" in control.attrs
    is_heading = control.parent is not None and control.parent.tag in ("h2", "h3", "h4", "dt")
    return (opens or is_heading) and not is_command(control) and not _is_in_navigation(control)


def _is_in_navigation(node: LexborNode) -> bool:
    box = node.parent
    while box is not None and box.tag not in ("nav", "header", "footer", "aside", "main"):
        box = box.parent
    return box is not None and box.tag != "main"


def _unlabelled_banners(body: LexborNode) -> list[LexborNode]:
    banners = []
    for node in body.traverse(include_text=True):
        if not node.is_text_node or (parent := node.parent) is None or parent.tag == "script":
            continue
        text = (node.text_content or "").strip()
        if _ADVERT_LABEL.fullmatch(text):
            banners.append(_advert_around(parent))
        elif len(text) < _LONGEST_BANNER and BANNER_TEXT.search(text) and not _RECIPE.search(text):
            banners.append(_banner_around(parent))
    return [banner for banner in banners if len(banner.text()) < _LONGEST_BANNER]


def _advert_around(label: LexborNode) -> LexborNode:
    box = label.parent
    if box is None or box.css_first(_CONTENT) or len(box.css("a, p, li, tr")) > 3:
        return label
    return box


def _banner_around(node: LexborNode) -> LexborNode:
    """Widen from a banner's sentence to its heading, links and buttons, and no further."""
    while not node.css_first("button") and (box := node.parent):
        if box.css_first(_CONTENT) or len(box.css("a")) > 4:
            break
        prose = _prose(box).replace(_prose(node), "", 1)
        if len(prose) > _BANNER_HEADING or FACT.search(prose):
            break
        if box.css_first("a"):
            return box
        node = box
    return node


def _prose(node: LexborNode) -> str:
    text = node.text()
    for control in node.css("a, button"):
        text = text.replace(control.text(), "", 1)
    return " ".join(text.split())
