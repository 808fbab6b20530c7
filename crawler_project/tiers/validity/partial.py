"""Signs that a page shows more than its markup holds: a virtual list, a canvas, a missing frame."""

import re
from collections import Counter

from selectolax.lexbor import LexborNode

from crawler_project.reasons import Reason
from crawler_project.tiers.leading_text import UNSEEN, leading_text, main_text
from crawler_project.tiers.scripts import has_scripts
from crawler_project.tiers.validity.controls import missing_panels, script_pager
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page

INCOMPLETE_MARK = "data-tiercrawl-incomplete"
"""Left in the markup by a browser, or in a frame's place. Its value is the reason."""
UNRENDERED_MARK = "data-tiercrawl-unrendered"
"""On the content of a frame that waits for its scripts."""

_FOR_CLICKS = (Reason.CLOSED_PANEL, Reason.NEXT_PAGE)
_MARKED = (Reason.VIRTUAL_LIST, Reason.CANVAS, Reason.FRAME, *_FOR_CLICKS)
# Every page is searched for these, so each starts with a rare character.
_HINT = re.compile(rb"-(tiercrawl-|rowcount|setsize)")
_MARK = b"tiercrawl-"
_THOUSANDS = re.compile(rb"x(?<=(?:[\d.]{2}\d|e\+0)\dpx)")
_HEIGHT = re.compile(
    r"(?:^|;)\s*(?:(?:min-)?height|padding-bottom)\s*:\s*(\d+(?:\.\d+)?(?:e\+\d\d)?)px"
)
_SPACER_PIXELS = 1500
_ROW_PIXELS = 150
_UNCOUNTED_ROWS = 2
"""Grids differ in whether they count headers and footers."""
_SET_MEMBERS = "[aria-setsize]:not([role=tab], [role=radio], [role^=menuitem], [hidden] *, nav *)"
_PAGER = (
    ":is(a, link)[rel~=next][href], "
    ":is([class*=pagina i], [class*=pager i], [aria-label*=pagina i]) a[href]:not([href^='#'])"
)
_LARGE_CANVAS = 140_000
_CAPTION_CHARS = 200
_UNSUPPORTED = re.compile(
    r"unsupported browser|browser (?:is not|isn.t|not|is no longer) supported"
    r"|(?:update|upgrade) your browser|use a (?:supported|modern) browser",
    re.I,
)


@once_per_page
def missing_part(page: Page) -> Reason | None:
    """Why the page is known to be less than whole, whichever tier gave it."""
    if not page.is_html:
        return None
    return marked_reason(page) or (Reason.VIRTUAL_LIST if _uncounted_rows(page) else None)


def marked_reason(page: Page) -> Reason | None:
    if not (page.is_html and _MARK in _hints(page)):
        return None
    for reason in _MARKED:
        if page.tree.css_first(f"[{INCOMPLETE_MARK}={reason}]"):
            return reason
    return Reason.FRAME if page.tree.css_first(f"[{UNRENDERED_MARK}=loading]") else None


@once_per_page
def part_for_browser(page: Page, *, turns_pages: bool = True) -> tuple[Reason, str] | None:
    """What suggests that a higher tier would find more. Only Chromium can tell for sure."""
    if detail := _uncounted_rows(page) or _spacer(page):
        return Reason.VIRTUAL_LIST, detail
    if _MARK in _hints(page) and page.tree.css_first(f"[{UNRENDERED_MARK}]"):
        return Reason.FRAME, "a frame waits for its scripts"
    if page.rendered:
        if (reason := marked_reason(page)) and reason in _FOR_CLICKS:
            return reason, "its content comes on a click"
    elif detail := missing_panels(page):
        return Reason.CLOSED_PANEL, detail
    elif turns_pages and (detail := script_pager(page)):
        return Reason.NEXT_PAGE, detail
    if len(main_text(page)) < _CAPTION_CHARS and any(map(_is_large, page.tree.tags("canvas"))):
        return Reason.CANVAS, "a large canvas and little text"
    return None


def never_started(page: Page) -> bool:
    """Whether a rendered app shows only a sidebar or a footer, or turns the browser away."""
    text = main_text(page) if page.is_html else ""
    if len(text) >= _CAPTION_CHARS or not has_scripts(page):
        return False
    if text:
        return _UNSUPPORTED.search(text) is not None
    shown = ":is(img, video, canvas, iframe, input, textarea):not(aside *, nav *, footer *)"
    outside = leading_text(page.tree.body, UNSEEN | {"aside", "footer"})
    return not outside and page.tree.css_first(shown) is None


@once_per_page
def _hints(page: Page) -> set[bytes]:
    return set(_HINT.findall(page.utf8))


def _uncounted_rows(page: Page) -> str | None:
    """A table that is paged by links counts the rows of its other pages, which a crawl reaches."""
    if not _hints(page) - {_MARK} or page.tree.css_first(_PAGER):
        return None
    for grid in page.tree.css("[aria-rowcount]"):
        rows = grid.css("tr, [role=row]") or grid.css("[aria-rowindex]")
        held = len({row.attrs.get("aria-rowindex") or row.mem_id for row in rows})
        if (stated := _number(grid, "aria-rowcount")) > held + _UNCOUNTED_ROWS:
            return f"{held:,} of {stated:,} rows"
    members = page.tree.css(_SET_MEMBERS)
    sizes = Counter(_number(member, "aria-setsize") for member in members)
    for member in members:
        stated = _number(member, "aria-setsize")
        if stated > sizes[stated] + _UNCOUNTED_ROWS and stated > _children(member.parent):
            return f"{sizes[stated]:,} of {stated:,} items"
    return None


def _spacer(page: Page) -> str | None:
    if not _THOUSANDS.search(page.utf8):
        return None
    for node in page.tree.css("[style*=px]:not(img, svg, svg *, iframe, video, body, html)"):
        height = max(map(float, _HEIGHT.findall(node.attrs.sget("style"))), default=0)
        if height < _SPACER_PIXELS:
            continue
        holder = node if leading_text(node) else node.parent
        rows = max(map(_children, holder.css("*")), default=0) if holder else 0
        if height > _ROW_PIXELS * rows and (rows >= 3 or page.rendered):
            return f"a spacer of {height:,.0f} px for {rows} rows"
    return None


def _children(node: LexborNode | None) -> int:
    return sum(child.is_element_node for child in node.iter()) if node else 0


def _is_large(canvas: LexborNode) -> bool:
    area = _number(canvas, "width") * _number(canvas, "height")
    return area >= _LARGE_CANVAS and canvas.attrs.get("aria-hidden") != "true"


def _number(node: LexborNode, attribute: str) -> int:
    value = node.attrs.sget(attribute).strip()
    return int(value) if value.isdecimal() and len(value) < 12 else 0
