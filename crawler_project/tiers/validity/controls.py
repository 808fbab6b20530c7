"""Signs in unrendered HTML of tabs and pagers whose content comes only on a click."""

import re

from selectolax.lexbor import LexborNode

from crawler_project.web.page import Page

_ELSEWHERE = (
    "dialog *, [role=dialog] *, [role=menu] *, [hidden] *, body > header *, body > footer *, "
    "[class*=carousel] *, [class*=swiper] *, [class*=slick] *, [class*=slider] *"
)
_DISABLED = "[disabled], [aria-disabled=true], .disabled, .disabled > *"
_TABS = f"[role=tab]:not({_ELSEWHERE}, {_DISABLED})"
_PAGERS = ":is([class*=pagina i], [class*=pager i], [aria-label*=pagina i])"
_PAGER_BUTTONS = f"{_PAGERS} button:not({_ELSEWHERE}, {_DISABLED}, form *)"
_LINKS = "a[href]:not([href='#'], [href^='javascript:'])"
_ADDRESSES = f"{_LINKS}:not([href^='#']), a[href^='#/']"
# Every page with scripts is searched for these.
_TAB_HINT, _PAGER_HINTS = b"tabpanel", (b"agina", b"pager")
_NEXT = re.compile(r"\bnext\b|^\s*[›>→]\s*$", re.I)


def missing_panels(page: Page) -> str | None:
    """How many tabs have no panel, on a page that marks up its panels as such."""
    if _TAB_HINT not in page.utf8:
        return None
    panels = [panel for panel in page.tree.css("[role=tabpanel]") if _is_filled(panel)]
    tabs = [tab for tab in page.tree.css(_TABS) if not tab.css_first(_ADDRESSES)]
    if len(panels) >= len(tabs):
        return None
    named = {tab.attrs.sget("aria-controls") for tab in tabs}
    filled = {node.id for node in page.tree.css("[id]") if node.id in named and _is_filled(node)}
    tabs = [tab for tab in tabs if tab.attrs.sget("aria-controls") not in filled]
    spare = sum(panel.id not in filled for panel in panels)
    is_closed = (tab.attrs.sget("aria-selected") == "false" for tab in tabs)
    lacking = len(tabs) - spare
    return f"{lacking} of its tabs have no panel" if lacking > 0 and any(is_closed) else None


def script_pager(page: Page) -> str | None:
    """What shows that a button leads to the next page, and no link does."""
    if b"<button" not in page.utf8 or not any(hint in page.utf8 for hint in _PAGER_HINTS):
        return None
    for button in page.tree.css(_PAGER_BUTTONS):
        if _NEXT.search(button.text()) or _NEXT.search(button.attrs.sget("aria-label")):
            links = f":is(a, link)[rel~=next][href], {_PAGERS} :is({_ADDRESSES})"
            return None if page.tree.css_first(links) else "a button leads to the next page"
    return None


def _is_filled(panel: LexborNode) -> bool:
    return bool(panel.text(strip=True) or panel.css_first("img, iframe, video, canvas, svg, input"))
