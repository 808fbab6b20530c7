"""The first of a page's text, at a cost that does not grow with the page."""

from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborNode

from crawler_project.web.page import Page

ENOUGH = 800
"""Characters of text that no shell and no wall's own page reaches."""

UNSEEN = frozenset(
    {"script", "style", "noscript", "svg", "iframe", "canvas", "template", "-comment"}
)
FRAME = UNSEEN | {"header", "nav", "footer", "aside"}

_openings: WeakKeyDictionary[Page, str] = WeakKeyDictionary()


def opening(page: Page) -> str:
    """A glimpse of the body without its header, navigation, sidebars and footer."""
    text = _openings.get(page)
    if text is None:
        text = _openings[page] = leading_text(page.tree.body, FRAME)
    return text


def leading_text(root: LexborNode | None, skip: frozenset[str] = UNSEEN) -> str:
    """The text under ``root`` and outside the ``skip`` tags, until there is ``ENOUGH``."""
    parts: list[str] = []
    size = 0
    pending = [root.first_child] if root else []
    while pending and size <= ENOUGH:
        if (node := pending.pop()) is None:
            continue
        pending.append(node.next)
        if (tag := node.tag) == "-text":
            if words := (node.text_content or "").split():
                parts.append(" ".join(words))
                size += len(parts[-1]) + 1
        elif tag not in skip and "hidden" not in node.attrs:
            pending.append(node.first_child)
    return " ".join(parts)
