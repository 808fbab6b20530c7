"""The merged document, and the answer to a query that may have been written for another."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from html import unescape
from typing import Any, NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from crawler_project.tiers.merge.editing import SourceEditor
from crawler_project.tiers.merge.source import SourceTree, parse
from crawler_project.tiers.merge.values import is_placeholder

XPathQuery = Callable[[HtmlElement], Any]
"""Evaluates an XPath at an element, with strings that know their parent."""


class ElementVersions(NamedTuple):
    """One element, in each of the documents that have it."""

    source: HtmlElement | None
    merged: HtmlElement | None
    rendered: HtmlElement | None


class QueryAnswer(NamedTuple):
    """The results of a query, and the position of the one for a spider that takes only one."""

    results: list[Any]
    first: int = 0


class MergedDocument:
    """The ``source`` markup as it was written, with what its ``rendered`` version adds.

    ``followed`` has the targets, as written, of links whose pages the browser loaded into this one.
    """

    def __init__(self, source: str, rendered: str, followed: Collection[str] = ()) -> None:
        old_tree, new_tree = SourceTree(source), SourceTree(rendered)
        editor = SourceEditor(old_tree, new_tree, followed)
        tokens = list(editor.tokens())
        self.markup = "".join(token.markup for token in tokens)
        self.root, merged = parse([token.markup for token in tokens])
        (old_root, olds), (new_root, news) = parse(editor.filled), parse(new_tree.tokens)
        paired = (old for old in old_tree.nodes if old in editor.twins and old.first >= 0)
        twin_of = {old.first: editor.twins[old].first for old in paired}
        roots = old_root, self.root, new_root
        found = [ElementVersions(*roots)]
        for at, (_, old, new) in enumerate(tokens):
            if at in merged and merged[at] is not self.root:
                twin = news.get(twin_of.get(old, new))
                found.append(ElementVersions(olds.get(old), merged[at], twin))
        for tag in ("head", "body"):
            found.append(ElementVersions(*(root.find(tag) for root in roots)))
        self._versions = {one: group for group in found for one in group if one is not None}
        self._originals = {
            news[new.first]: old and self._versions.get(olds.get(old.first))
            for new, old in editor.clones.items()
            if new.first in news
        }
        """Of the rendering's clones. To find one again is not to find more."""
        self._placeholders = {olds[at] for at in editor.removed if at in olds}
        self._notices = {unescape(editor.filled[at]).strip() for at in editor.removed}

    def versions(self, element: HtmlElement) -> ElementVersions:
        if element in self._versions:
            return self._versions[element]
        top = element.getroottree().getroot()
        if top is self._versions[self.root].source:
            return ElementVersions(element, None, None)
        is_rendered = top is self._versions[self.root].rendered
        return ElementVersions(None, *((None, element) if is_rendered else (element, None)))

    def select(self, element: HtmlElement, query: XPathQuery) -> QueryAnswer:
        """What the HTTP body gives, or what another document gives if that includes all of it.

        Answers are never joined, so a query by position finds no more than it did.
        """
        answers: list[Any] = [[] if one is None else query(one) for one in self.versions(element)]
        if not all(isinstance(answer, list) for answer in answers):
            return QueryAnswer([_best_value([one for one in answers if one != []])])
        source, merged, rendered = answers
        had = self._contents(one for one in source if not self._was_removed(one))
        best = self._contents(merged)
        if merged and had <= best:
            results = merged
        else:
            results, best = [self._in_merged(one) for one in source], had
        if rendered and (not results or best < self._contents(rendered)):
            results = rendered
        if not had or len(results) == len(source):
            return QueryAnswer(results)
        known = (at for at, one in enumerate(results) if self._was_in_source(one))
        return QueryAnswer(results, next(known, 0))

    def _owner(self, result: Any) -> HtmlElement | None:
        """The element that a result is, or is a text or an attribute of."""
        if etree.iselement(result):
            return result if isinstance(result.tag, str) else None
        if (parent := getattr(result, "getparent", lambda: None)()) is None:
            return None
        return parent.getparent() if result.is_tail else parent

    def _contents(self, results: Any) -> Counter[Hashable]:
        """What the results are, in terms that are the same in each document. Blanks are nothing."""
        found: Counter[Hashable] = Counter()
        cloned: Counter[Hashable] = Counter()
        for result in results:
            owner = self._owner(result)
            value = True if owner is result else "".join(str(result).split())
            if value and owner not in self._originals:
                found[self._versions.get(owner, owner), value] += 1
            elif value and self._originals[owner]:
                cloned[self._originals[owner], value] = 1
        return found | cloned if cloned else found

    def _was_removed(self, result: Any) -> bool:
        """Whether the source has it only as a placeholder."""
        is_notice = isinstance(result, str) and result.strip() in self._notices
        return is_notice or self._owner(result) in self._placeholders

    def _in_merged(self, result: Any) -> Any:
        group = self._versions.get(result) if etree.iselement(result) else None
        return group.merged if group and group.merged is not None else result

    def _was_in_source(self, result: Any) -> bool:
        owner = self._owner(result)
        return owner is not None and self.versions(owner).source is not None


def _best_value(values: list[Any]) -> Any:
    """Of a query such as ``count()`` or ``string()``, whose result has no place in a document."""
    if not isinstance(values[0], str):
        return max(values)
    best = str(values[0])
    for value in values[1:]:
        if (is_placeholder(best) and not is_placeholder(value)) or (
            value is values[1] and best.strip() in value
        ):
            best = str(value)
    return best
