"""The groups of pages that one set of rules should hold on."""

import re
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from crawler_project.infer.pages.names import risk_of
from crawler_project.web.page import Page

_FRAME = frozenset({"div", "main", "article", "section", "table", "dl"})
_LEVELS = 2
_WIDEST = 12


class PageGroup(NamedTuple):
    template: str
    section: str
    """Pages with like URLs. A redesign changes their template, and leaves them this."""


def page_group_of(page: Page, template: int | None) -> PageGroup:
    """``template`` is the router's, which a page without scripts lacks."""
    url = urlsplit(page.url)
    steps = [step for step in url.path.split("/") if step and not step.startswith("index.")]
    first = re.sub(r"\d+", "0", steps[0])[:40] if steps[1:] else ""
    section = f"{url.netloc}/{first}{'/*' * (len(steps) - bool(first))}"
    return PageGroup(f"{url.netloc} {_frame(page) if template is None else template}", section)


def _frame(page: Page) -> str:
    body = page.tree.body if page.is_html else None
    level, parts = [body] if body else [], {page.content_type}
    for depth in range(_LEVELS):
        children = (child for node in level for child in islice(node.iter(), _WIDEST))
        level = [node for node in children if node.tag in _FRAME][:_WIDEST]
        for node in level:
            role = node.attrs.sget("class").strip().partition(" ")[0]
            parts.add(f"{depth}{node.tag}.{'' if risk_of(role) else role}")
    return blake2b(" ".join(sorted(parts)).encode(errors="replace"), digest_size=8).hexdigest()
