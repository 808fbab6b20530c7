"""Tell a page that waits for its scripts from one that merely has little to say."""

import re

from selectolax.lexbor import LexborNode

from crawler_project.tiers.leading_text import BOILERPLATE, ENOUGH_CHARS, leading_text, main_text
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.visibility import STAND_IN, VisibilityRule

PLACEHOLDER = "a loading placeholder"

_WAITING = re.compile(
    r"\b(?:loading|fetching|initiali[sz]ing|please wait|one moment|chargement|cargando|carregando"
    r"|caricamento|wird geladen|laden|lädt|загрузка)\b(?:(?: \w+){0,3} ?(?:\.{2,}|…)|[.!]?$)"
    r"|(?:加载中|読み込み中|로딩 ?중)[.…]*"
    r"|(?:you need to |please )enable javascript[^.]{0,60}\.?",
    re.I,
)
_MUSTACHE = re.compile(r"\{\{[^{}]{1,120}\}\}")
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root, "
    "#application, app-root, [ng-view], [ui-view], [data-reactroot], main, [role=main]"
)
_MEDIA = "img, picture, video, audio, canvas, iframe, embed, object, input, textarea, select"
_PROSE = BOILERPLATE | {"pre", "code", "kbd", "samp", "textarea"}
_FEW_WORDS = 30
_HEADING = 60
_PARAGRAPH = 200


@once_per_page
def shell_evidence(page: Page) -> str | None:
    """What shows that the main area has yet to be filled, if anything does."""
    if not page.rendered and page.lacks_segment:
        return "a streamed part is missing"
    if len(main_text(page)) >= ENOUGH_CHARS:
        return None
    area = page.tree.css_first("main, [role=main]") or page.tree.body
    prose, expressions = _MUSTACHE.subn("", leading_text(area, _PROSE))
    if expressions and len(prose) < _PARAGRAPH:
        return "unexpanded {{ }}"
    rest, placeholders = _WAITING.subn("", leading_text(area, BOILERPLATE))
    # A few lines in <noscript> beside an empty mount only describe the app.
    if len(rest) >= _HEADING and not page.tree.css_first(f"[{STAND_IN}]"):
        return None
    if placeholders and len(rest) < _HEADING:
        return PLACEHOLDER
    mounts = [mount for mount in page.tree.css(_MOUNTS) if _is_empty(mount)]
    # After a render, an unused mount beside some text is only that.
    if mounts and not (page.rendered and rest):
        return f"empty #{mounts[0].id}" if mounts[0].id else f"empty <{mounts[0].tag}>"
    return None


def is_waiting(text: str) -> bool:
    """Whether a short text is a notice such as "Loading…", or has an unexpanded ``{{ }}``."""
    return len(text) < _HEADING and bool(_WAITING.search(text) or _MUSTACHE.search(text))


@once_per_page
def is_nearly_empty(page: Page) -> bool:
    """Whether the page has next to no text, and no picture or form to stand in for it."""
    if len(main_text(page)) >= _FEW_WORDS:
        return False
    return len(leading_text(page.tree.body)) < _FEW_WORDS and not _shows(page.tree.body, _MEDIA)


@once_per_page
def is_blank(page: Page) -> bool:
    """Whether the page has no text, link, picture or form at all."""
    body = page.tree.body
    if main_text(page) or leading_text(body):
        return False
    return not _shows(body, f"{_MEDIA}, svg, a[href]") and not page.tree.css_first("frame")


def _is_empty(mount: LexborNode) -> bool:
    return not leading_text(mount) and not _shows(mount, _MEDIA)


def _shows(root: LexborNode | None, selector: str) -> bool:
    if root is None:
        return False
    return any(map(VisibilityRule(root).shows, root.css(f":is({selector}):not([type=hidden])")))
