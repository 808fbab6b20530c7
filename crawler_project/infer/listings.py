"""Whether a page lists many records, the element that repeats, and the link to the next page."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from statistics import median
from typing import NamedTuple

from crawler_project.extract.queries import language_of
from crawler_project.infer.pages.json_values import subject_of
from crawler_project.infer.pages.labels import inline_label
from crawler_project.infer.pages.names import risk_of
from crawler_project.infer.pages.prices import is_price
from crawler_project.infer.pages.samples import RecordSample, SampleElement, Samples
from crawler_project.infer.selectors.queries import CandidateQuery, cheapest, narrowed, queries_for
from crawler_project.infer.selectors.steps import steps_for, tag_of
from crawler_project.web.pagination.next_page import PaginationRule, next_page

_NEVER_ROWS = frozenset({"td", "th", "dd", "dt", "option", "br", "meta", "link", "tbody", "code"})
_ROWS_PER_PAGE = 8
_CURRENT = (".current", ".active", ".selected", "[aria-current]", "span", "b", "strong")


class RowGroup(NamedTuple):
    """Similar elements that stand side by side, and may be the rows of a listing."""

    rows: list[SampleElement]
    share: float
    """Of the page's own text."""
    richness: float
    """The usual number of texts, links and pictures in a row."""

    @property
    def weight(self) -> float:
        return self.share * math.log(len(self.rows) + 1) * min(self.richness, 4)


def groups_of(page: RecordSample, *, anywhere: bool = False) -> list[RowGroup]:
    """Sets of elements that are built alike and stand side by side, the weightiest first.

    Menus, comments and the like are passed over, unless groups are wanted from ``anywhere``.
    """
    body = next(page.find("body"), None)
    if body is None:
        return []
    # Cousins count as siblings, since a grid puts its cards in several rows.
    paths: dict[SampleElement | None, int] = {body.parent: 0}
    kinds: dict[object, int] = {}
    peer_sets: dict[int, list[SampleElement]] = defaultdict(list)
    total = 0
    for element in body.walk():
        parent = element.parent
        kind = (paths[parent], element.tag, parent and _role(parent))
        paths[element] = kinds.setdefault(kind, len(kinds) + 1)
        total += 0 if element.is_aside else len(element.own_text)
        can_be_row = element.tag not in _NEVER_ROWS and element not in page.tree.around_heading
        if can_be_row and (anywhere or not element.is_aside):
            peer_sets[paths[element]].append(element)
    groups = []
    for peers in peer_sets.values():
        rows = _alike([one for one in peers if one.text]) if len(peers) > 1 else []
        if len(rows) > 1 and max(Counter(row.parent for row in rows).values()) > 1:
            size = sum(len(one.own_text) for row in rows for one in row.walk())
            share = min(1, size / max(1, total))
            groups.append(RowGroup(rows, share, median(map(_parts, rows[:30]))))
    return sorted(groups, key=lambda group: -group.weight)


def is_listing(group: RowGroup, pages: Samples, *, has_examples: bool = False) -> bool:
    """Whether the group is what the page is for. ``has_examples`` says that they are in a row."""
    page, rows = pages[0], group.rows
    is_long = median(len(row.text) for row in rows) > 1500
    if is_long or _is_labelled_values(rows, pages) or _are_sections(rows):
        return False
    is_linked = median(row.node.css_first("a[href]") is not None for row in rows) >= 1
    if group.richness < 2 or (rows[0].tag in ("p", "section", "dl") and not _are_uniform(rows)):
        return is_linked and group.share > 0.7 and len(rows) > 4 and _are_uniform(rows)
    if has_examples:
        return (len(rows) > 2 and group.share > 0.25) or group.share > 0.5
    if subject_of(page.scope) or _has_own_price(page, rows):
        return False
    is_paged = pager_of(pages) is not None
    return (len(rows) > 2 or is_paged) and group.share > (0.4 if is_paged else 0.6)


def each_for(group: RowGroup, pages: Samples) -> str:
    """A selector for the rows, which finds their like on the other pages."""
    first, rows = pages[0], set(group.rows)
    ends = (group.rows[0], group.rows[-1])
    offered = (query for row in ends for query in queries_for(row, first))
    queries = cheapest(query for query in offered if language_of(query.text) == "selector")
    typical = _typical(group.rows)
    parent = group.rows[0].parent
    if parent and (path := queries_for(parent, first)[-1]):
        queries.append(CandidateQuery(path.cost, f"{path.text} > {tag_of(group.rows[0])}"))
    marks = Counter(steps_for(child)[0].css for row in group.rows for child in row.children[:8])
    held = [mark for mark, count in marks.most_common(4) if count >= len(rows)]
    wanted = [(row, first) for row in group.rows[:10]]
    for query in queries[:40]:
        if strays := [one for one in first.find(query.text) if one not in rows]:
            queries += narrowed(query, wanted, strays)
            queries += (CandidateQuery(query.cost + 1, f"{query.text}:has(> {m})") for m in held)

    def cost(query: CandidateQuery) -> float:
        found = set(first.find(query.text))
        faults = 12.0 * len(rows - found) / len(rows) + 6 * bool(rows - found)
        faults += 5 * bool(found - rows) + min(10, len(found - rows) / 2)
        for page in pages[1:]:
            others = list(islice(page.find(query.text), 60))
            is_unlike = any(one.is_aside > group.rows[0].is_aside for one in others)
            is_unlike |= any(_overlap(_structure(one), typical) < 0.3 for one in others)
            faults += 4 * is_unlike + 5 * (not others)
        return query.cost + faults

    best, lowest = queries[0], math.inf
    for query in cheapest(queries):
        if query.cost < lowest and (own := cost(query)) < lowest:
            best, lowest = query, own
    return best.text


def sample_rows(each: str, pages: Samples) -> list[RecordSample]:
    """A few varied rows of the first pages, each as a sample."""
    rows = []
    for page in pages[:4]:
        found = list(page.find(each))
        # Odd rows, such as those on sale, are the ones that test a rule.
        kinds = {tuple((one.tag, one.names) for one in row.walk()): row for row in found[::-1]}
        chosen = dict.fromkeys([*found[:3], *reversed(kinds.values()), *found])
        rows += [RecordSample(page.tree, row) for row in list(chosen)[:_ROWS_PER_PAGE]]
    return rows


def pager_of(pages: Samples) -> str | None:
    """The value for the job's ``paginate``, or ``None`` if the pages have no next page."""
    fetched = [page.tree.document.page for page in pages]
    if any(next_page(page, PaginationRule()) for page in fetched):
        return "auto"
    # Some pagers have numbers alone, and some a word that `auto` does not know.
    for page in pages:
        for mark in _CURRENT:
            for link in page.find(f"{mark} + *"):
                before = link.siblings[link.siblings.index(link) - 1]
                is_next = before.text.isdecimal() and link.text == str(int(before.text[:9]) + 1)
                if is_next and link.parent and link.node.css_first("a[href]") is not None:
                    return f"{steps_for(link.parent)[0].css} > {mark} + {tag_of(link)}"
        for link in page.find('a[href][class*="more" i], [class*="more" i] > a[href]'):
            if re.search(r"(?:page|offset|start|after|cursor)[=/]", link.attrs["href"]):
                return steps_for(link if "more" in link.words else link.parent or link)[0].css
    return None


def _role(element: SampleElement) -> str | None:
    return next((name for name in element.classes if risk_of(name) == 0), None)


def _structure(row: SampleElement) -> set[str]:
    """The tags and names in a row's first levels."""
    parts = {f".{name}" for name in row.names if risk_of(name) < 2}
    level = [("", row)]
    for _ in range(3):
        level = [(f"{path}/{one.tag}", one) for path, up in level for one in up.children[:12]][:60]
        parts |= {path for path, _ in level} | {f"{path}.{_role(one)}" for path, one in level}
    return parts or {""}


def _typical(rows: Sequence[SampleElement]) -> set[str]:
    structures = [_structure(row) for row in rows[:40]]
    return max(structures, key=lambda one: sum(_overlap(one, other) for other in structures))


def _alike(peers: list[SampleElement]) -> list[SampleElement]:
    if len(peers) < 2:
        return []
    typical = _typical(peers)
    return [one for one in peers if _overlap(_structure(one), typical) >= 0.4]


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)


def _parts(row: SampleElement) -> int:
    return sum(bool(one.own_text) or one.tag == "img" for one in islice(row.walk(), 60))


def _are_uniform(rows: Sequence[SampleElement]) -> bool:
    """Records have the same parts. The paragraphs and sections of an article do not."""
    structures = Counter(frozenset(_structure(row)) for row in rows)
    return structures.most_common(1)[0][1] >= 0.7 * len(rows)


def _are_sections(rows: Sequence[SampleElement]) -> bool:
    """A document's parts have headings that lead nowhere, and differ widely in length."""
    sizes = [len(row.text) for row in rows]
    headed = [row for row in rows if row.node.css_first("h2, h3, h4") is not None]
    links = "a:is(h2 *, h3 *, h4 *, :has(h2, h3, h4)):not([href^='#'])[href]"
    plain = sum(row.node.css_first(links) is None for row in headed)
    return plain > len(rows) / 2 and max(sizes) > 4 * min(sizes) and max(sizes) > 400


def _is_labelled_values(rows: Sequence[SampleElement], pages: Samples) -> bool:
    """As the rows of a table of specifications are, which together make one record."""
    if median(map(_parts, rows[:30])) > 2:
        return False
    leads = [next((one for one in row.walk() if one.own_text), row) for row in rows[:30]]
    others = [page for page in pages[1:] if page.root.text != pages[0].root.text]
    marked = [
        lead.tag in ("th", "dt", "label")
        or lead.own_text.endswith(":")
        or (inline_label(lead) and lead.tag != "a")
        or any(lead.own_text in page.short_texts for page in others)
        for lead in leads
    ]
    return sum(map(bool, marked)) > len(leads) / 2


def _has_own_price(page: RecordSample, rows: Sequence[SampleElement]) -> bool:
    """A price by the heading, above the rows, makes them that product's extras."""
    heading = page.tree.heading
    if heading is None:
        return False
    after = page.elements[page.elements.index(heading) :] if heading in page.elements else []
    between = after[: after.index(rows[0])] if rows[0] in after else []
    prices = [one for one in between if one.own_text and is_price(one) and not one.is_aside]
    return any(one.tag not in ("a", "option", "label") for one in prices)
