"""Writes what scripts added into the markup of the HTTP body, and leaves the rest as it is."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from html import escape
from itertools import accumulate
from typing import NamedTuple

from crawler_project.tiers.merge.matching import NodeMatcher
from crawler_project.tiers.merge.source import (
    CODE_TAGS,
    RAW_TAGS,
    START_TAG,
    TEXT,
    SourceNode,
    SourceTree,
)
from crawler_project.tiers.merge.values import (
    attribute_value,
    is_extended_json,
    is_placeholder,
    is_rewording,
    is_skeleton,
)
from crawler_project.tiers.validity.shells import is_waiting

_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?""")
_DATA_TAGS = RAW_TAGS | {"noscript", "template"}
_PRESENTATION = re.compile(r"class$|id$|style$|role$|hidden$|colspan$|aria-|data-test|data-v-")
_NOTICE_CHARS = 80
_SMALL_NODES = 8
_SHELL_CHARS = 30


class MergedToken(NamedTuple):
    """A piece of the merged markup, and where it is in the tokens of either document, or -1."""

    markup: str
    in_source: int = -1
    in_rendered: int = -1


class SourceEditor:
    """Decides the edits: placeholders are filled or removed, and new nodes are inserted.

    A link of the source to one of ``followed`` is removed unless the rendering has it too.
    """

    def __init__(
        self, source: SourceTree, rendered: SourceTree, followed: Collection[str] = ()
    ) -> None:
        self.filled = list(source.tokens)
        """The source's tokens, with the values that scripts gave to its placeholders."""
        self.removed: set[int] = set()
        """The positions of those that the merged document lacks."""
        self._source, self._rendered = source, rendered
        matcher = NodeMatcher(source, rendered)
        self.twins = twins = matcher.twins
        self.clones = matcher.clones()
        self._after: dict[int, dict[int, list[MergedToken]]] = defaultdict(dict)
        """By the token that they follow, and then by the index of their parent."""
        self._at_end: list[MergedToken] = []
        self._copied: set[int] = set()
        self._frozen: set[SourceNode] = set()
        """Texts that the rendering has in pieces, none of which may replace the whole."""
        self._refilled: set[SourceNode] = set()
        """The elements that get new children with text."""
        self._is_other_page = matcher.is_other_page
        self._pairs_before = {
            tree: [0, *accumulate(node in twins for node in tree.nodes)]
            for tree in (source, rendered)
        }
        shown = [node for node in source.nodes if node.tag == TEXT and not _in_noscript(node)]
        self._is_shell = sum(len(source.text(node)) for node in shown) < _SHELL_CHARS
        self._last_form = max((one.first for one in source.nodes if one.tag == "form"), default=-1)
        for old in source.nodes:
            if new := twins.get(old):
                self._fill(old, new)
                self._merge_children(old, new)
        self._keep_links(followed)

    def tokens(self) -> Iterator[MergedToken]:
        """The merged document."""
        body = next((node for node in self._source.nodes if node.tag == "body"), None)
        end = body.children[-1].last if body and body.children else len(self.filled) - 1
        for at, token in enumerate(self.filled):
            if at not in self.removed:
                yield MergedToken(token, in_source=at)
            # Where end tags are left out, several elements end at one token: the innermost first.
            for _, added in sorted(self._after.get(at, {}).items(), reverse=True):
                yield from added
            if at == end:
                yield from self._at_end

    def _fill(self, old: SourceNode, new: SourceNode) -> None:
        if old.first < 0 or (old.value, old.attributes) == (new.value, new.attributes):
            return
        if old.tag == TEXT:
            if old not in self._frozen and self._takes_value(old, new):
                self._write(old, "".join(self._rendered.tokens[new.first : new.last + 1]))
            return
        token = self.filled[old.first]
        tag, new_tag = START_TAG.match(token), START_TAG.match(self._rendered.tokens[new.first])
        if not (tag and new_tag):
            return
        content = token[tag.end() :]
        if old.tag in RAW_TAGS and self._takes_value(old, new):
            content = new_tag.string[new_tag.end() :]
        values = self._attributes(old, new) if old.tag == new.tag else {}
        self.filled[old.first] = _with_attributes(tag, values) + content

    def _write(self, text: SourceNode, markup: str) -> None:
        self.filled[text.first : text.last + 1] = [markup, *[""] * (text.last - text.first)]

    def _takes_value(self, old: SourceNode, new: SourceNode) -> bool:
        # "Price: 0" has become "Price: " and an element.
        if old.parent in self._refilled and old.value.startswith(new.value):
            return True
        if old.attributes.get("type") == "application/ld+json" and is_extended_json(
            old.value, new.value
        ):
            return True
        if old.tag in CODE_TAGS:
            return is_placeholder(old.value) and not is_placeholder(new.value)
        return old.value.split() != new.value.split() and not is_rewording(old.value, new.value)

    def _attributes(self, old: SourceNode, new: SourceNode) -> dict[str, str]:
        """Those to set. A class that a script added would make ``@class="x"`` fail."""
        had = old.attributes
        values = {
            name: attribute_value(name, had.get(name), value)
            for name, value in new.attributes.items()
        }
        if self._is_shell and old.tag in ("meta", "link"):
            values = {name: value for name, value in new.attributes.items() if value}
        was_empty = old.end - old.index < _SMALL_NODES and is_placeholder(self._source.words(old))
        is_filled = was_empty and self._rendered.text(new) not in self._source.text(old)
        # An element with nothing but a class, as a star rating is, has its value there.
        if "class" in had and (is_filled or (len(had) == 1 and not old.children)):
            values["class"] = " ".join(dict.fromkeys(f"{had['class']} {new.kind[1]}".split()))
        return {name: value for name, value in values.items() if value != had.get(name)}

    def _merge_children(self, old: SourceNode, new: SourceNode) -> None:
        olds = list(self._flatten(self._source, old))
        news = self._without_repeats(old, new, list(self._flatten(self._rendered, new)))
        is_replaced = any(self._rendered.text(node) for node in news if node not in self.twins)
        if is_replaced:
            self._refilled.add(old)
        # An addition goes after the node that it follows, and after what was removed there.
        ends: dict[SourceNode | None, SourceNode] = {}
        previous = None
        for node in olds:
            if node in self.twins:
                previous = node
                continue
            ends[previous] = node
            if not self._is_other_page:
                self._drop_placeholder(node, is_replaced=is_replaced)
        previous = None
        for node in news:
            if node in self.twins:
                previous = self.twins[node] if old.holds(self.twins[node]) else previous
            elif node not in self.clones:
                self._insert(node, old, ends.get(previous, previous))

    def _flatten(self, tree: SourceTree, parent: SourceNode) -> Iterator[SourceNode]:
        """The children, with each that mainly wraps paired nodes replaced by its own."""
        pending = parent.children[::-1]
        while pending:
            node = pending.pop()
            if node not in self.twins and self._is_wrapper(tree, node):
                pending += node.children[::-1]
            else:
                yield node

    def _is_wrapper(self, tree: SourceTree, node: SourceNode) -> bool:
        paired = self._pairs_before[tree][node.end] - self._pairs_before[tree][node.index]
        if tree is self._source or not paired:
            return paired > 0
        return node.tag == "tbody" or paired * 3 > node.end - node.index

    def _without_repeats(
        self, old: SourceNode, new: SourceNode, nodes: list[SourceNode]
    ) -> list[SourceNode]:
        """Leaves out the source's own text in other markup, as a highlighter writes it."""
        source, rendered, twins = self._source, self._rendered, self.twins
        changed = [
            one
            for one in old.children
            if one.tag == TEXT
            if one not in twins or source.text(one) != rendered.text(twins[one])
        ]
        if not changed and all(node in twins for node in nodes):
            return nodes
        is_same = source.text(old) == rendered.text(new)
        if changed and changed == old.children and new.end - new.index < _SMALL_NODES:
            is_same = is_same or is_rewording(source.words(old), rendered.words(new))
        texts = (source.text(one) for one in changed if not is_placeholder(one.value))
        split = "".join(filter(rendered.text(new).__contains__, texts))
        repeats = {
            node
            for node in nodes
            if node not in twins and (text := rendered.text(node)) and (is_same or text in split)
        }
        self._frozen.update(changed if is_same or repeats else ())
        # Texts run together where a script removes the element between them.
        filled = [
            twins[one] for one in changed if one in twins and self._takes_value(one, twins[one])
        ]
        for one in changed if not (is_same or repeats) else ():
            if one not in twins and any(source.text(one) in rendered.text(run) for run in filled):
                self.removed.update(range(one.first, one.last + 1))
        return [node for node in nodes if node not in repeats]

    def _drop_placeholder(self, node: SourceNode, *, is_replaced: bool) -> None:
        """What scripts removed stays, unless it only held the place of what they added."""
        if node.first < 0 or node.tag in _DATA_TAGS or node in self._frozen:
            return
        source = self._source
        inner, words = source.within(node), source.words(node)
        is_blank = all(is_placeholder(one.value) for one in inner)
        if node in source.rows:
            is_spent = is_blank or source.is_repeated(node)
        else:
            is_notice = len(words) < _NOTICE_CHARS and not re.search("[1-9]", words)
            is_spent = is_replaced and (is_blank or (is_notice and len(inner) < _SMALL_NODES))
        names = (name for one in inner for name in one.attributes)
        has_data = any(one.tag in _DATA_TAGS for one in inner)
        has_data = has_data or not all(map(_PRESENTATION.match, names))
        is_waiting_sign = is_blank and (is_waiting(words) or is_skeleton(node.kind[1]))
        if (is_spent and is_waiting_sign) or (not has_data and (is_spent or is_waiting_sign)):
            self.removed.update(range(node.first, node.last + 1))
            for one in inner:
                if one.tag == TEXT and is_waiting(one.value.strip()):
                    self._write(one, " ")

    def _insert(self, node: SourceNode, parent: SourceNode, previous: SourceNode | None) -> None:
        at = previous.last if previous and previous.last >= 0 else self._start_of(parent)
        tokens = self._after[at].setdefault(parent.index, [])
        if previous and previous.end_tag and not tokens and previous.first not in self.removed:
            tokens.append(MergedToken(previous.end_tag))
        # `FormRequest.from_response` takes forms by their number.
        if at < self._last_form and any(one.tag == "form" for one in self._rendered.within(node)):
            tokens = self._at_end
        tokens += self._copy(node)

    def _start_of(self, parent: SourceNode) -> int:
        """The token after which the content begins, even if the element has no start tag."""
        if parent.first >= 0:
            return parent.first
        written = (node.first for node in self._source.within(parent) if node.first >= 0)
        return max(next(written, len(self.filled)) - 1, 0)

    def _copy(self, node: SourceNode) -> list[MergedToken]:
        """A rendered node's tokens, without its descendants that the source has elsewhere."""
        if node.first < 0:
            return [token for child in node.children for token in self._copy(child)]
        inner = [
            one for one in self._rendered.within(node) if one in self.twins or one in self.clones
        ]
        known = {at for one in inner for at in range(one.first, one.last + 1)}
        positions = [at for at in range(node.first, node.last + 1) if at not in known]
        self._copied.update(positions)
        tokens = [MergedToken(self._rendered.tokens[at], in_rendered=at) for at in positions]
        if node.tag in ("html", "head", "body"):
            tokens = tokens[1:] if node.end_tag else tokens[1:-1]
        elif node.end_tag:
            tokens.append(MergedToken(node.end_tag))
        return tokens

    def _keep_links(self, followed: Collection[str]) -> None:
        """A link extractor reads only the merged document, which must have every address."""
        olds, news = (
            [node for node in tree.nodes if node.tag == "a" and "href" in node.attributes]
            for tree in (self._source, self._rendered)
        )
        shown = {node.attributes["href"] for node in news}
        for old in olds:
            if old.attributes["href"] in followed and old.attributes["href"] not in shown:
                self.filled[old.first] = "<a>"
        had = {node.attributes["href"] for node in olds}
        for new in news:
            href, twin = new.attributes["href"], self.twins.get(new)
            kept = twin and attribute_value("href", twin.attributes.get("href"), href)
            is_same = twin and twin.tag == "a" and str(kept).partition("?")[0].lstrip("./") in href
            is_there = new.first in self._copied or is_same
            if not is_there and href not in had:
                had.add(href)
                self._at_end.append(MergedToken(f'<a hidden href="{escape(href)}"></a>'))


def _in_noscript(node: SourceNode) -> bool:
    return any(one.tag == "noscript" for one in node.ancestors())


def _with_attributes(tag: re.Match[str], values: dict[str, str]) -> str:
    """The start tag with ``values`` set, and its other attributes spelled as they were."""
    if not values:
        return tag[0]
    written = {name: f'{name}="{escape(value)}"' for name, value in values.items()}
    rest = _ATTRIBUTE.sub(
        lambda found: written.pop(found[1].lower(), found[0]), tag[0][tag.end(1) : -1]
    )
    slash = "/" if rest.endswith(('"/', "'/", " /")) else ""
    return " ".join([f"<{tag[1]}{rest.removesuffix(slash)}", *written.values()]) + f"{slash}>"
