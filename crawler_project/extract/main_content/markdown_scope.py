"""The part of a page that becomes Markdown: the model's choice, unless the job overrules it."""

from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawler_project.extract.problems import FieldProblem
from crawler_project.web.page import Page
from crawler_project.web.visibility import open_collapsed, reveal


class MarkdownScope(NamedTuple):
    """The job's ``markdown`` options. Its selectors are all of the kind that lexbor runs."""

    whole_page: bool = False
    only: Sequence[str] = ()
    drop: Sequence[str] = ()

    def select(self, page: Page, problems: list[FieldProblem]) -> LexborNode | None:
        """A copy of the page's body with just that part, or ``None`` if no body is left.

        If ``only`` matches nothing, it is passed over and added to ``problems``.
        """
        from crawler_project.extract.markdown import simplify

        if (body := page.tree.clone().body) is None:
            return None
        # Selectors are written for the page as it is, so they run before anything is removed.
        wanted, unwanted = _matches(body, self.only), _matches(body, self.drop)
        if body.mem_id in unwanted:
            return None
        if self.only and not wanted:
            problems.append(FieldProblem("markdown", "extract", "markdown.only matches nothing"))
        if wanted:
            open_collapsed(body)
            _keep_only(body, wanted)
        # Simplifying replaces formulas and tables of code. Prose stays for the model to see.
        for key in [key for key, node in unwanted.items() if not node.css_first("p")]:
            unwanted.pop(key).decompose(recursive=False)
        simplify(body)
        if not wanted and not self.whole_page and not _keep_main(body, page):
            return self._replace(whole_page=True, only=()).select(page, problems)
        for node in unwanted.values():
            node.decompose(recursive=False)
        return body


def _matches(body: LexborNode, selectors: Sequence[str]) -> dict[int, LexborNode]:
    return {node.mem_id: node for selector in selectors for node in body.css(selector)}


def _keep_main(body: LexborNode, page: Page) -> bool:
    """False if the page has no text outside its menus."""
    from crawler_project.extract.main_content.selection import ScoredPage

    scored = ScoredPage(body, page)
    scored.prune(scored.main_blocks())
    return bool(scored.blocks)


def _keep_only(body: LexborNode, wanted: dict[int, LexborNode]) -> None:
    """The matches keep their ancestors, so that a row is still in a table and an item in a list."""
    ancestors: set[int] = set()
    for match in wanted.values():
        reveal(match)  # It was asked for, so it counts even if it is hidden.
        node = match.parent
        while node is not None and node.mem_id not in ancestors:
            ancestors.add(node.mem_id)
            if node.is_element_node:
                reveal(node)
            node = node.parent
    waiting = [body]
    while waiting:
        if (parent := waiting.pop()).mem_id in wanted:
            continue
        for child in list(parent.iter(include_text=True)):
            if child.mem_id in ancestors or child.mem_id in wanted:
                waiting.append(child)
            else:
                child.replace_with(" ")
