"""Which node of a rendering is which node of the HTTP body, after scripts and another parser."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator

from crawler_project.tiers.merge.source import TEXT, SourceNode, SourceTree
from crawler_project.tiers.merge.values import is_placeholder, is_price, is_skeleton

_Key = Callable[[SourceTree, SourceNode], Hashable]
"""What two nodes must agree in to be paired. A node whose key is false is not paired."""

_WORD = re.compile(r"[^\W\d_]{2}")
_CLONE = re.compile(r"clone|duplicate", re.I)
_CARRIERS = ("script", "style", "meta", "link", "input", "img", "iframe", "source")
"""Elements that say everything in their attributes or code, so their place proves nothing."""
_ROW_CANDIDATES = 50
_FIELDS = 9
_PAGE_CHARS = 200


class NodeMatcher:
    """Pairs nodes: first those that are unmistakable, then their ancestors, then the children left.

    ``twins`` maps each paired node, of either tree, to the other.
    """

    def __init__(self, source: SourceTree, rendered: SourceTree) -> None:
        self.twins: dict[SourceNode, SourceNode] = {}
        self._source, self._rendered = source, rendered
        self._pair_unique(lambda _, node: node.tag in ("html", "head", "body") and node.tag)
        for key in (_id, _content, _wording, _address):
            self._pair_unique(key)
        self._pair_ancestors(same_tag=True)
        self._pair_ancestors(same_tag=False)
        self._pair_cloned()
        texts = {source.text(node) for node in source.nodes if node.tag == TEXT}
        lost = texts - {rendered.text(node) for node in rendered.nodes if node.tag == TEXT}
        self.is_other_page = len("".join(lost)) > max(_PAGE_CHARS, len("".join(texts)) * 0.9)
        """Whether scripts replaced a page that had content, so that places say nothing."""
        if not self.is_other_page:
            self._pair_children()
            self._pair_unique(lambda tree, node: node.kind[1] and node.kind)
        self._pair_unique(_markup)
        self._pair_children()

    def clones(self) -> dict[SourceNode, SourceNode | None]:
        """The rendered nodes that repeat a paired part of the page, as a carousel's ends do.

        Each maps to the source's node, or to ``None`` if it only wraps clones.
        """
        source, rendered, twins = self._source, self._rendered, self.twins
        originals = _by_key(source, (old for old in source.nodes if old in twins), _record)
        found: dict[SourceNode, SourceNode | None] = {}
        for new in rendered.nodes:
            if new in twins or new in found:
                continue
            olds = originals.get(_record(rendered, new), deque())
            if len(olds) != 1 or any(one in twins for one in rendered.within(new)):
                continue
            inner = rendered.within(new)
            is_alike = list(map(_outline, source.within(olds[0]))) == list(map(_outline, inner))
            if is_alike and self._is_for_show(olds[0], new):
                found.update(zip(inner, source.within(olds[0]), strict=True))
                for outer in new.ancestors():
                    if outer in twins or any(one not in found for one in outer.children):
                        break
                    found[outer] = None
        return found

    def _is_for_show(self, old: SourceNode, new: SourceNode) -> bool:
        """Whether there is a sign of a clone, since two rows may well say the same."""
        around = list(old.ancestors())
        if any(one.tag == "noscript" for one in around):
            return self._source.rows.isdisjoint(around)
        table = next((one for one in new.ancestors() if one.tag == "table"), None)
        if table and any(one.tag == "th" for one in self._rendered.within(new)):
            return self._rendered.text(table) == self._rendered.text(new)
        return _is_marked_clone(new)

    def _pair(self, old: SourceNode, new: SourceNode) -> None:
        self.twins[old], self.twins[new] = new, old

    def _pair_unique(self, key: _Key) -> None:
        olds, news = (_by_key(tree, tree.nodes, key) for tree in (self._source, self._rendered))
        for name, (old, *others) in olds.items():
            is_unique = not others and len(news.get(name, ())) == 1
            if is_unique and old not in self.twins and news[name][0] not in self.twins:
                self._pair(old, news[name][0])

    def _pair_cloned(self) -> None:
        """A record that the rendering has more than once is the copy that is most in its place."""
        twins = self.twins
        olds, news = (_by_key(tree, tree.nodes, _record) for tree in (self._source, self._rendered))
        for name, (old, *others) in olds.items():
            copies = news.get(name, ())
            if others or old in twins or len(copies) < 2:
                continue
            around = twins.get(old.parent or old)
            inside = [new for new in copies if new not in twins and around and around.holds(new)]
            if inside:
                self._pair(old, min(inside, key=_is_marked_clone))

    def _pair_ancestors(self, *, same_tag: bool) -> None:
        """Two elements are one if most of what is paired in either is in the other."""
        twins, nodes = self.twins, self._source.nodes
        olds = [node.index for node in nodes if node in twins]
        news = [node.index for node in self._rendered.nodes if node in twins]
        for old in reversed(nodes):
            if old in twins or not (inner := _between(olds, old)):
                continue
            places = sorted(twins[nodes[index]].index for index in olds[inner.start : inner.stop])
            best, best_score = None, (False, 0.0)
            for new in self._rendered.nodes[places[len(places) // 2]].ancestors():
                if new in twins:
                    if not old.holds(twins[new]):
                        break
                    continue
                shared = len(_between(places, new))
                share = shared / (len(inner) + len(_between(news, new)) - shared)
                fits = new.tag == old.tag if same_tag else "tbody" not in (new.tag, old.tag)
                if fits and share > 0.5 and (score := (new.kind == old.kind, share)) > best_score:
                    best, best_score = new, score
                if shared == len(places) and (best_score[0] or share <= 0.5):
                    break  # Further out, the share can only fall.
            if best:
                self._pair(old, best)

    def _pair_children(self) -> None:
        for old in self._source.nodes:
            if not (old.children and (new := self.twins.get(old))):
                continue
            olds, news = list(self._free(old)), list(self._free(new))
            if not (olds and news):
                continue
            for key in (_markup, _tag_and_text, _name):
                self._pair_in_order(olds, news, key)
            self._pair_rows(olds, news)
            if not self.is_other_page:
                olds = [node for node in olds if self._may_change(node)]
                for key in (_kind, _label, _tag):
                    self._pair_in_order(olds, news, key)
                if len(old.children) == len(new.children) == 1:
                    self._pair_in_order(olds, news, _price)

    def _free(self, parent: SourceNode) -> Iterator[SourceNode]:
        """The children that are not paired. A browser's own ``tbody`` is no level."""
        has_rows = _has(self.twins[parent], "tr") and not _has(parent, "tr")
        for child in parent.children:
            if child in self.twins:
                continue
            if child.tag == "tbody" and has_rows:
                yield from (row for row in child.children if row not in self.twins)
            else:
                yield child

    def _pair_in_order(self, olds: list[SourceNode], news: list[SourceNode], key: _Key) -> None:
        waiting = _by_key(self._rendered, (new for new in news if new not in self.twins), key)
        for old in olds:
            if old not in self.twins and (found := waiting.get(key(self._source, old))):
                self._pair(old, found.popleft())

    def _pair_rows(self, olds: list[SourceNode], news: list[SourceNode]) -> None:
        """A row that a script has added to, or changed a number in, still starts as it did."""
        free = [new for new in news if new not in self.twins and new.tag != TEXT]
        for old in olds:
            if old in self.twins or old not in self._source.rows:
                continue
            texts = (node.value.strip() for node in self._source.within(old))
            if not (lead := next((text for text in texts if not is_placeholder(text)), None)):
                continue
            whole = re.compile(rf"(?<!\w){re.escape(' '.join(lead.split()))}(?!\w)", re.I)
            for new in free[:_ROW_CANDIDATES]:
                if new.tag == old.tag and whole.search(self._rendered.words(new)):
                    self._pair(old, new)
                    free.remove(new)
                    break

    def _may_change(self, old: SourceNode) -> bool:
        """Whether what is in its place is the same thing. Another row of a list is not."""
        if old in self.twins or old not in self._source.rows:
            return True
        source = self._source
        if all(is_placeholder(node.value) for node in source.within(old)):
            return not is_skeleton(old.kind[1])
        is_leaf = old.end - old.index == 2
        if is_leaf and not _WORD.search(source.words(old)):
            return True
        is_field = is_leaf and old.tag not in ("li", "a", "option")
        siblings = (old.parent or old).children[:_FIELDS]
        return (is_field and any(node in self.twins for node in siblings)) or source.is_repeated(
            old
        )


def _has(parent: SourceNode, tag: str) -> bool:
    return any(child.tag == tag for child in parent.children)


def _between(indexes: list[int], node: SourceNode) -> range:
    """The positions in the sorted ``indexes`` of those that are inside the node."""
    return range(bisect_left(indexes, node.index + 1), bisect_left(indexes, node.end))


def _by_key(
    tree: SourceTree, nodes: Iterable[SourceNode], key: _Key
) -> dict[Hashable, deque[SourceNode]]:
    found: dict[Hashable, deque[SourceNode]] = defaultdict(deque)
    for node in nodes:
        if name := key(tree, node):
            found[name].append(node)
    return found


def _id(_: SourceTree, node: SourceNode) -> Hashable:
    return node.attributes.get("id") and (node.tag, node.attributes["id"])


def _content(tree: SourceTree, node: SourceNode) -> Hashable:
    return len(node.children) > 1 and (text := tree.text(node)) and (node.kind, hash(text))


def _record(tree: SourceTree, node: SourceNode) -> Hashable:
    """One text alone may well be on a page twice."""
    size, text = node.end - node.index, tree.text(node)
    is_record = len(node.children) > 1 or any("href" in one.attributes for one in node.children)
    return is_record and _WORD.search(text) and (node.tag, size, hash(text))


def _is_marked_clone(node: SourceNode) -> bool:
    return bool(_CLONE.search(node.kind[1]))


def _outline(node: SourceNode) -> Hashable:
    return node.tag, node.attributes.get("href")


def _wording(tree: SourceTree, node: SourceNode) -> Hashable:
    """A number or a notice may be in two different rows by chance."""
    is_telling = node.tag == TEXT and _WORD.search(node.value) and not is_placeholder(node.value)
    return is_telling and tree.text(node)


def _address(_: SourceTree, node: SourceNode) -> Hashable:
    href = node.attributes.get("href", "")
    return node.tag == "a" and not is_placeholder(href) and href


def _markup(tree: SourceTree, node: SourceNode) -> Hashable:
    if not (node.attributes or node.tag in _CARRIERS):
        return None
    return node.tag, frozenset(node.attributes.items()), hash(node.value or tree.text(node))


def _tag_and_text(tree: SourceTree, node: SourceNode) -> Hashable:
    text = node.value.strip() if node.tag in _CARRIERS else tree.text(node)
    return text and (node.tag, hash(text))


def _name(_: SourceTree, node: SourceNode) -> Hashable:
    names = ("name", "property", "itemprop", "data-src", "src", "href", "rel", "alt", "type")
    name = next(filter(None, map(node.attributes.get, names)), None)
    return node.tag in _CARRIERS and name and (node.tag, name)


def _kind(_: SourceTree, node: SourceNode) -> Hashable:
    return (node.tag == "img" or node.tag not in _CARRIERS) and node.kind


def _label(tree: SourceTree, node: SourceNode) -> Hashable:
    """A script may write a value with another tag than its placeholder had."""
    is_leaf = node.end - node.index == 2 and node.tag != "a" and tree.text(node)
    return is_leaf and (node.attributes.get("id") or node.kind[1].partition(" ")[0])


def _price(tree: SourceTree, node: SourceNode) -> Hashable:
    return node.end - node.index == 2 and is_price(tree.text(node))


def _tag(_: SourceTree, node: SourceNode) -> Hashable:
    return node.tag not in _CARRIERS and node.tag
