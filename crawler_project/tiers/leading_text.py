"""The first of a page's text, at a cost that does not grow with the page."""

from selectolax.lexbor import LexborNode

from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.visibility import UNSEEN_TAGS, VisibilityRule

ENOUGH_CHARS = 800
"""More text than any app shell or bot wall has."""

UNSEEN = UNSEEN_TAGS | {"svg"}
BOILERPLATE = UNSEEN | {"header", "nav", "footer", "aside"}


@once_per_page
def main_text(page: Page) -> str:
    """The leading text of the body, without its header, navigation, sidebars and footer."""
    return leading_text(page.tree.body, BOILERPLATE)


def leading_text(root: LexborNode | None, skip: frozenset[str] = UNSEEN) -> str:
    """The text under ``root`` and outside the ``skip`` tags, up to about ``ENOUGH_CHARS``."""
    if root is None:
        return ""
    visibility = VisibilityRule(root)
    parts: list[str] = []
    size = 0
    pending = [root.first_child]
    while pending and size <= ENOUGH_CHARS:
        if (node := pending.pop()) is None:
            continue
        pending.append(node.next)
        if (tag := node.tag) == "-text":
            if words := (node.text_content or "").split():
                parts.append(" ".join(words))
                size += len(parts[-1]) + 1
        elif tag and tag not in skip and not visibility.hides(node):
            pending.append(node.first_child)
    return " ".join(parts)
