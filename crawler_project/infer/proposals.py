"""Fields that nobody named: what structured data declares, and what varies between samples."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from crawler_project.extract.fields import value_at
from crawler_project.extract.matches import QueryMatch
from crawler_project.infer.candidates import Candidate, candidates_of
from crawler_project.infer.induction import InducedRule, comparable, from_candidate, hint_of, tried
from crawler_project.infer.lists import lists_from
from crawler_project.infer.pages.json_values import described_things, leaves_of, subject_of
from crawler_project.infer.pages.labels import inline_label, label_of
from crawler_project.infer.pages.names import field_name, risk_of
from crawler_project.infer.pages.prices import is_price, is_superseded
from crawler_project.infer.pages.samples import NAMING, RecordSample, SampleElement
from crawler_project.infer.pages.value_shapes import ValueShape, shape_of
from crawler_project.infer.selectors.value_reader import ValueReader

MOST_FIELDS = 24

_MOST_TRIED = 45
_DEAREST = 11.0
_CONTROLS = frozenset({"button", "option", "select", "label", "th", "dt", "textarea", "title"})
_INLINE = frozenset({"a", "b", "i", "em", "strong", "code", "span", "br", "sup", "sub", "abbr"})
_BY_TAG = {"time": "date", "address": "address", "blockquote": "quote", "img": "image"}
_BY_TAG |= dict.fromkeys(("h1", "h2", "h3", "h4"), "name")
_SAYS_NOTHING = frozenset({"value", "item", "field", "content", "link", "cell", "data", "meta"})
_META = {
    "name": '[property="og:title"]',
    "description": '[property="og:description"], [name="description"]',
    "image": '[property="og:image"]',
    "price": '[property="product:price:amount"]',
    "published": '[property="article:published_time"]',
    "author": '[name="author"]',
}


def propose(samples: Sequence[RecordSample]) -> dict[str, InducedRule]:
    first = samples[0]
    subject = None if first.row else subject_of(first.place)
    declared = from_json([sample.place for sample in samples]) if subject else []
    found = list(_from_markup(samples))
    if not first.row:
        # A page has one name and one price, and the others are those of its banners.
        best = dict(sorted(found, key=lambda pair: -pair[1].cost))
        found = [(name, finding) for name, finding in found if best[name] is finding]
    return named([*declared, *found], spare=_from_meta(samples))


def named(
    findings: Iterable[tuple[str, InducedRule]], spare: Iterable[tuple[str, InducedRule]] = ()
) -> dict[str, InducedRule]:
    """Without those that repeat another. A ``spare`` one is used only if its name is free."""
    fields: dict[str, InducedRule] = {}
    for is_spare, offered in ((False, findings), (True, spare)):
        for name, finding in offered:
            if not (is_spare and name in fields) and not any(
                _repeats(finding, other) for other in fields.values()
            ):
                names = (name, *(f"{name}_{number}" for number in range(2, len(fields) + 3)))
                fields[next(one for one in names if one not in fields)] = finding
    return dict(islice(fields.items(), MOST_FIELDS))


def from_json(places: Sequence[QueryMatch]) -> Iterator[tuple[str, InducedRule]]:
    first = places[0]
    is_json_ld = first.document.page.is_html
    start = f"$[?@['@type']=='{described_things(first)[0][0]}']" if is_json_ld else "$"
    taken = set()
    for leaf in islice(leaves_of(first), 2000):
        rule, keys = leaf.rule, leaf.keys
        if rule.selector or not (rule.jsonpath or "").startswith(start) or leaf.is_listed:
            continue
        if not keys or len(keys) > 3 or any(key.startswith("@") for key in keys):
            continue
        short = keys[-2] if keys[-1] in ("name", "url") and keys[1:] else keys[-1]
        name = field_name(short)
        name = field_name(" ".join(keys[-2:])) if name in taken else name
        taken.add(name)
        values = tuple(comparable(value_at(place, rule)) for place in places)
        if any(values):
            yield name or "value", InducedRule(rule, leaf.cost, values)


def _repeats(finding: InducedRule, other: InducedRule) -> bool:
    if finding.values == other.values:
        # Two flags or counts may agree by chance.
        return finding.rule == other.rule or not (finding.rule.jsonpath and other.rule.jsonpath)
    pairs = zip(finding.values, other.values, strict=True)
    if all(one is None or one == theirs for one, theirs in pairs):
        return not finding.rule.jsonpath
    # A price as it is shown, and the same as JSON-LD has it.
    may_be = shape_of(str(finding.values[0])) is ValueShape.PRICE and bool(other.rule.jsonpath)
    return may_be and list(map(_figures, finding.values)) == list(map(_figures, other.values))


def _figures(value: object) -> str:
    return re.sub(r"\D", "", str(value)).rstrip("0")


def _from_markup(samples: Sequence[RecordSample]) -> Iterator[tuple[str, InducedRule]]:
    """Another sample may have a field that the first lacks, so a few take the lead in turn."""
    covered: set[tuple[int, object]] = set()
    for lead in range(min(len(samples), 6 if samples[0].row else 2)):
        order = [samples[lead], *samples[:lead], *samples[lead + 1 :]]
        for candidate, is_list in islice(_candidates(order), _MOST_TRIED):
            name = _name_for(candidate, order)
            candidate = candidate if is_list else _without_label(candidate, order[0])
            if not name or (lead, candidate.reading.of(candidate.element)) in covered:
                continue
            finding = (
                _list_at(candidate, order)
                if is_list
                else from_candidate(candidate, order, hint_of(name))
            )
            if finding is None or finding.cost > _DEAREST:
                continue
            finding = tried(finding.rule, finding.cost, samples)
            if _is_sound(finding, is_row=bool(samples[0].row)) and not (lead and finding.values[0]):
                for index, values in enumerate(finding.values):
                    covered |= {(index, one) for one in (values if is_list else [values])}
                yield name, finding


def _is_sound(finding: InducedRule, *, is_row: bool) -> bool:
    """With no example to vouch for it, a field must be plainly the same on most samples."""
    given = [one for one in finding.values if one]
    if not given or (finding.rule.fallback and shape_of(str(given[0])) is not ValueShape.PRICE):
        return False
    return (
        len(given) >= min(2, len(finding.values))
        if is_row
        else 2 * len(given) >= len(finding.values)
    )


def _candidates(samples: Sequence[RecordSample]) -> Iterator[tuple[Candidate, bool]]:
    """What may be a field of the first sample, and whether it is the first of a list."""
    first = samples[0]
    attrs = {"img": "src", "a": "href"} if first.row else {"img": "src"}
    for element in first.elements:
        attr = attrs.get(element.tag)
        is_shown = not element.is_hidden and (first.row or not element.is_aside)
        if attr and is_shown and _varies(element, attr, samples):
            del attrs[element.tag]
            yield (
                Candidate(
                    element,
                    ValueReader(attr="data-src" if "data-src" in element.attrs else attr),
                    0,
                ),
                False,
            )
    stack = [first.root] if first.row else list(first.find("body"))
    content = set(first.elements)
    while stack:
        element = stack.pop()
        is_inner = element is not first.root
        if element not in content or element.is_hidden or element.tag in _CONTROLS:
            continue
        if is_inner and not first.row and (element.sets_aside or _is_above_content(element)):
            continue
        if attr := next(
            (name for name in ("content", "datetime") if element.attrs.get(name)), None
        ):
            yield Candidate(element, ValueReader(attr=attr), 0), False
        elif is_superseded(element):
            continue
        elif leads := [child for child in element.children if _leads_value(child)]:
            yield from ((Candidate(lead, ValueReader("tail"), 0), False) for lead in leads)
        elif _is_prose(element):
            yield Candidate(element, ValueReader(), 0), False
        elif is_inner and (items := _items(element)):
            if any(_is_news(item, samples) for item in items):
                yield Candidate(items[0], ValueReader(), 0), True
        elif _is_one_text(element) and _is_news(element, samples):
            yield Candidate(element, ValueReader(), 0), False
        else:
            stack += element.children[::-1]


def _is_above_content(element: SampleElement) -> bool:
    """Banners come before the block that has the heading, and are not lists of labelled facts."""
    tree, parent = element.tree, element.parent
    if tree.heading is None or parent not in tree.around_heading or parent is None:
        return False
    if parent is tree.heading.parent and parent.tag not in ("body", "main"):
        return False
    later = element.siblings[element.siblings.index(element) + 1 :]
    is_before = any(one is tree.heading or one in tree.around_heading for one in later)
    return is_before and element.node.css_first("[itemprop], dl, table") is None


def _leads_value(element: SampleElement) -> bool:
    """Whether it is a label or an icon, with a value as the bare text after it."""
    is_icon = element.tag in ("i", "span", "svg") and not element.text and bool(element.classes)
    is_in_heading = element.parent is not None and element.parent.tag in _BY_TAG
    return len(element.tail) > 1 and not is_in_heading and (is_icon or element.text.endswith(":"))


def _is_one_text(element: SampleElement) -> bool:
    if re.fullmatch("h[1-6]", element.tag):
        return bool(element.text)
    if is_price(element) and not any(is_price(one) and one.names for one in [*element.walk()][1:]):
        return True
    is_sentence = all(child.tag in _INLINE and not child.names for child in element.children)
    has_link = len(element.own_text) < 20 and any(one.tag == "a" for one in element.children)
    has_old = any(map(is_superseded, element.children))
    is_worded = bool(re.search(r"\w", element.own_text)) and not has_old
    return is_worded and ((is_sentence and not has_link) or len(element.own_text) > 40)


def _is_prose(element: SampleElement) -> bool:
    paragraphs = [one for one in element.children if one.tag == "p" and not one.names]
    is_long = sum(len(one.text) > 60 for one in paragraphs) > 1
    return is_long and element not in element.tree.around_heading


def _items(element: SampleElement) -> list[SampleElement]:
    """Its children, if they are a run of short and like things such as tags."""
    items = element.children
    if len(items) < 2 or len({(one.tag, one.names) for one in items}) > 1:
        return []
    is_plain = all(
        len(one.text) < 80 and not inline_label(one) and not (one.own_text and one.children)
        for one in items
    )
    is_plain &= all(len(one.children) < 2 for one in items)
    return items if is_plain and items[0].tag in ("li", "a") else []


def _list_at(candidate: Candidate, samples: Sequence[RecordSample]) -> InducedRule | None:
    wanted = tuple(one.text for one in candidate.element.siblings)
    fit = [one for one in lists_from(candidate, samples, frozenset()) if one.values[0] == wanted]
    return min(fit, key=lambda one: one.cost, default=None)


def _is_news(element: SampleElement, samples: Sequence[RecordSample]) -> bool:
    """Whether the text is the sample's own, and not the template's."""
    is_leading_cell = element.tag == "td" and element.siblings[:-1] == [element]
    if element.text.endswith(":") or (is_leading_cell and not samples[0].row):
        return False
    label = label_of(element, samples[0])
    if (label and label.is_sure) or "itemprop" in element.attrs or inline_label(element):
        return True
    if len(samples) == 1:
        return element.tag in _BY_TAG or bool(_own_name(element) or inline_label(element))
    if not element.own_text or len(element.own_text) > 60 or element.children:
        return not all(element.text in sample.root.text for sample in samples[1:])
    is_shared = [element.own_text in sample.own_texts for sample in samples[1:]]
    # The label of an optional row is missing from some samples, and is still no value.
    pair = element.siblings
    is_label = len(pair) == 2 and pair[0] is element and not _own_name(element) and any(is_shared)
    return not all(is_shared) and not (is_label and not samples[0].row)


def _varies(element: SampleElement, attr: str, samples: Sequence[RecordSample]) -> bool:
    value = element.attrs.get("data-src") or element.attrs.get(attr)
    return bool(value) and not any(
        one.attrs.get(attr) == value for other in samples[1:3] for one in other.find(element.tag)
    )


def _without_label(candidate: Candidate, sample: RecordSample) -> Candidate:
    """Or the permalink sign that ends a heading."""
    element = candidate.element
    if element.tag in _BY_TAG:
        value = element.text.rstrip("¶§ ")
    else:
        label = inline_label(element)
        value = element.text[len(label) + 1 :].strip() if label else element.text
    if candidate.reading != ValueReader() or not value or value == element.text:
        return candidate
    candidates = candidates_of(value, RecordSample(sample.tree, element))
    return next((one for one in candidates if one.reading.part != "own_text"), candidate)._replace(
        cost=0
    )


def _name_for(candidate: Candidate, samples: Sequence[RecordSample]) -> str | None:
    """``None`` for what has no name and no shape, and so is more likely noise than a field."""
    element, reading, sample = candidate.element, candidate.reading, samples[0]
    if reading.attr in ("href", "src", "data-src"):
        return "link" if reading.attr == "href" else "image"
    if reading.part == "tail":
        return field_name(element.text or element.classes[-1].rpartition("-")[2])
    label = label_of(element, sample)
    wrappers = [one for one in sample.ancestors_of(element)[:2] if one.text == element.text]
    shape = shape_of(reading.of(element))
    names = (
        element.attrs.get("itemprop"),
        element is sample.tree.heading and "name",
        element.tag not in _BY_TAG and inline_label(element),
        label and (label.is_sure or (element.tag == "td" and not sample.row)) and label.text,
        sample.row and _column_name(element),
        shape is ValueShape.PRICE and "price",
        label and label.is_paired and _is_shared(label.text, samples) and label.text,
        *(_own_name(one) for one in (element, *wrappers) if one is not sample.row),
        *(_BY_TAG.get(one.tag) for one in (element, *wrappers) if sample.row or one.tag[0] != "h"),
        element.tag in ("li", "a") and element.parent is not sample.row and _list_name(element),
        shape in (ValueShape.DATE, ValueShape.NUMBER) and shape.value,
        len(element.text) > 50 and "description",
        (sample.row or element.tag in _BY_TAG) and "name",
    )
    return next(filter(None, (field_name(name) for name in names if isinstance(name, str))), None)


def _is_shared(text: str, samples: Sequence[RecordSample]) -> bool:
    return 2 * sum(text in sample.short_texts for sample in samples) > max(2, len(samples))


def _list_name(item: SampleElement) -> str | None:
    return _own_name(item.parent) if item.parent else None


def _own_name(element: SampleElement) -> str | None:
    given = (*(element.attrs.get(name) for name in (*NAMING, "id")), *element.classes)
    for name in filter(None, given):
        stem = next((one for one in sorted(element.names) if name.startswith(one)), "")
        last = re.split("__|(?<=[a-z])_(?=[a-z]+__)", stem.strip("-"))
        short = field_name(next(filter(None, last[::-1]), ""))
        short = re.sub("^(?:product|item|card|post|entry|article|js)_", "", short)
        if len(short) > 1 and risk_of(stem.strip("_-")) == 0 and short not in _SAYS_NOTHING:
            return short
    return None


def _column_name(element: SampleElement) -> str | None:
    cell = next((one for one in (element, *element.ancestors[:3]) if one.tag == "td"), None)
    table = cell and next((one for one in cell.ancestors[:3] if one.tag == "table"), None)
    heading = table.node.css_first("tr:has(> th + th)") if table else None
    if cell is None or heading is None:
        return None
    names = element.tree.element(heading).children
    return names[cell.siblings.index(cell)].text if len(names) == len(cell.siblings) else None


def _from_meta(samples: Sequence[RecordSample]) -> Iterator[tuple[str, InducedRule]]:
    for name, selector in () if samples[0].row else _META.items():
        rule = ValueReader(attr="content").rule(selector, in_row=False)
        assert rule
        finding = tried(rule, 0, samples)
        if finding.values[0] and (len(samples) == 1 or len(set(finding.values)) > 1):
            yield name, finding
