"""Group a host's pages, so that the tier which one needed predicts that of the others.

Splitting a template costs a few renders, while merging two can lose content. So whatever a script
could act on tells pages apart, and what an author writes does not.
"""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawler_project.tiers.scripts import has_scripts, signatures
from crawler_project.tiers.templates.placeholders import placeholders_of, without_serials
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.urls import host_of

_LAYOUT = frozenset({"div", "main", "article", "section", "aside", "nav", "header", "footer"})
_LAYOUT_DEPTH = 2
# Directives, data attributes that name code or a source, and the ends of custom elements' names.
# Starting at the hyphen lets the regex engine skim the page.
_HOOK = re.compile(
    rb"-(?:[a-z]++>"
    rb"|(?:(?<=\s[xv]-)|(?<=\shx-)|(?<=\sng-))[a-z]++(?==[\"'])"
    rb"|(?<=\sdata-)(?:api|bind|component|controller|endpoint|fetch|hx|include|island|load|module"
    rb"|mount|price|props|react|remote|source|stock|url|widget)(?=[-=>\s]))"
)


class TemplateFingerprint(NamedTuple):
    """The ids of a page's template and family: signed 64-bit, the same in every process."""

    template: int
    family: int
    """The template, but for its placeholders."""


@once_per_page
def fingerprint_of(page: Page) -> TemplateFingerprint | None:
    """``None`` for a page without scripts."""
    if not has_scripts(page):
        return None
    hooks = {hook.decode() for hook in set(_HOOK.findall(page.body))}
    layout = set(_layout(page.tree.body, _LAYOUT_DEPTH))
    family = _digest({host_of(page.url)}, signatures(page), hooks, layout)
    return TemplateFingerprint(_digest({str(family)}, placeholders_of(page)), family)


def _digest(*traits: Iterable[str]) -> int:
    described = "\0".join("\n".join(sorted(trait)) for trait in traits)
    digest = blake2b(described.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _layout(parent: LexborNode | None, depth: int) -> Iterator[str]:
    if parent is None or not depth:
        return
    for node in parent.iter():
        if node.tag in _LAYOUT:
            role = (node.attrs.get("class") or "").strip().partition(" ")[0]
            if role or node.tag != "div":
                yield f"{depth}{node.tag}.{without_serials(role)}"
            yield from _layout(node, depth - 1)
