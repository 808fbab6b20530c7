"""The groups of pages that one set of rules should hold on."""

import re
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from crawler_project.infer.pages.names import risk_of
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page

_LAYOUT_TAGS = frozenset({"div", "main", "article", "section", "table", "dl"})
_LEVELS = 2
_WIDEST = 12


class PageGroup(NamedTuple):
    """The two groups that a page is in: that of its template, and that of its section."""

    template: str
    section: str
    """Pages with similar URLs. A redesign changes their template but not their section."""


def page_group_of(page: Page, template: int | None) -> PageGroup:
    """``template`` is the router's template id. A page without one is grouped by its layout."""
    url = urlsplit(page.url)
    steps = [step for step in url.path.split("/") if step and not step.startswith("index.")]
    first = re.sub(r"\d+", "0", steps[0])[:40] if steps[1:] else ""
    section = f"{url.netloc}/{first}{'/*' * (len(steps) - bool(first))}"
    layout = layout_hash(page) if template is None else template
    return PageGroup(f"{url.netloc} {layout}", section)


@once_per_page
def layout_hash(page: Page) -> str:
    """Equal for pages with the same outer elements."""
    body = page.tree.body if page.is_html else None
    level, parts = [body] if body else [], {page.content_type}
    for depth in range(_LEVELS):
        children = (child for node in level for child in islice(node.iter(), _WIDEST))
        level = [node for node in children if node.tag in _LAYOUT_TAGS][:_WIDEST]
        for node in level:
            role = node.attrs.sget("class").strip().partition(" ")[0]
            parts.add(f"{depth}{node.tag}.{'' if risk_of(role) else role}")
    return blake2b(" ".join(sorted(parts)).encode(errors="replace"), digest_size=8).hexdigest()
