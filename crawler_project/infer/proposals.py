"""Proposes fields when no examples are given, from structured data and from text that varies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from crawler_project.extract.fields import FieldRule, value_at
from crawler_project.extract.matches import QueryMatch
from crawler_project.infer.candidates import CandidateElement, candidates_of
from crawler_project.infer.induction import InducedRule, comparable, evaluate, from_candidate
from crawler_project.infer.lists import lists_from
from crawler_project.infer.pages.json_values import leaves_of, subject_of
from crawler_project.infer.pages.labels import inline_label, label_of
from crawler_project.infer.pages.names import field_name, hint_of, risk_of
from crawler_project.infer.pages.prices import is_old_price, is_price
from crawler_project.infer.pages.samples import NAMING, RecordSample, SampleElement, Samples
from crawler_project.infer.pages.value_shapes import ValueShape, shape_of
from crawler_project.infer.selectors.value_reader import ValueReader

_MAX_FIELDS = 24

_MAX_TRIED = 45
_MAX_COST = 11.0
_CONTROLS = frozenset({"button", "option", "select", "label", "th", "dt", "textarea", "title"})
_INLINE = frozenset({"a", "b", "i", "em", "strong", "code", "span", "br", "sup", "sub", "abbr"})
_BY_TAG = {"time": "date", "address": "address", "blockquote": "quote", "img": "image"}
_BY_TAG |= dict.fromkeys(("h1", "h2", "h3", "h4"), "name")
_GENERIC_NAMES = frozenset({"value", "item", "field", "content", "link", "cell", "data", "meta"})
_PRODUCT = {
    "name": (".name",),
    "price": (".offers..price", ".hasVariant[0].offers..price"),
    "price_currency": (".offers..priceCurrency", ".hasVariant[0].offers..priceCurrency"),
    "brand": (".brand..name", ".brand"),
    "sku": (".sku", ".offers..sku"),
}
"""Where schema.org puts a product's main fields. ``offers`` may be one or a list of them."""
_META = {
    "name": '[property="og:title"]',
    "description": '[property="og:description"], [name="description"]',
    "image": '[property="og:image"]',
    "price": '[property="product:price:amount"]',
    "published": '[property="article:published_time"]',
    "author": '[name="author"]',
}


def propose(samples: Samples) -> dict[str, InducedRule]:
    """The fields that the samples seem to have, by a name made from their markup."""
    first = samples[0]
    subject = None if first.row else subject_of(first.scope)
    declared = from_json([sample.scope for sample in samples]) if subject else []
    found = list(_from_markup(samples))
    if not first.row:
        # A page has one name and one price, and the others are those of its banners.
        best = dict(sorted(found, key=lambda pair: -pair[1].cost))
        found = [(name, result) for name, result in found if best[name] is result]
    return named_fields([*declared, *found], spare=_from_meta(samples))


def named_fields(
    results: Iterable[tuple[str, InducedRule]], spare: Iterable[tuple[str, InducedRule]] = ()
) -> dict[str, InducedRule]:
    """The results under distinct names, without those that repeat another.

    A ``spare`` one is used only if its name is free.
    """
    fields: dict[str, InducedRule] = {}
    for is_spare, offered in ((False, results), (True, spare)):
        for name, result in offered:
            is_taken = is_spare and name in fields
            if not is_taken and not any(_repeats(result, other) for other in fields.values()):
                names = (name, *(f"{name}_{number}" for number in range(2, len(fields) + 3)))
                fields[next(one for one in names if one not in fields)] = result
    return dict(islice(fields.items(), _MAX_FIELDS))


def from_json(scopes: Sequence[QueryMatch]) -> Iterator[tuple[str, InducedRule]]:
    """A name and a rule for each shallow value of a JSON record, or of the main JSON-LD item."""
    first = scopes[0]
    subject = subject_of(first) if first.document.page.is_html else None
    start = subject.path if subject else "$"
    taken, given = set(), set()
    if subject and subject.is_product:
        for name, result in _of_product(scopes, start):
            taken.add(name)
            given.add((name, result.values))
            yield name, result
    for leaf in islice(leaves_of(first), 2000):
        rule, keys = leaf.rule, leaf.keys
        if rule.selector or not (rule.jsonpath or "").startswith(start) or leaf.is_listed:
            continue
        if not keys or len(keys) > 3 or any(key.startswith("@") for key in keys):
            continue
        short = keys[-2] if keys[-1] in ("name", "url") and keys[1:] else keys[-1]
        name = field_name(short)
        values = tuple(comparable(value_at(scope, rule)) for scope in scopes)
        if (name, values) in given:
            continue
        name = field_name(" ".join(keys[-2:])) if name in taken else name
        taken.add(name)
        if any(values):
            yield name or "value", InducedRule(rule, leaf.cost, values)


def _of_product(scopes: Sequence[QueryMatch], start: str) -> Iterator[tuple[str, InducedRule]]:
    for name, paths in _PRODUCT.items():
        for rule in (FieldRule(jsonpath=start + path) for path in paths):
            found = [value_at(scope, rule) for scope in scopes]
            if isinstance(found[0], str | int | float):
                yield name, InducedRule(rule, 0, tuple(map(comparable, found)))
                break


def _repeats(result: InducedRule, other: InducedRule) -> bool:
    if result.values == other.values:
        # Two flags or counts may agree by chance.
        return result.rule == other.rule or not (result.rule.jsonpath and other.rule.jsonpath)
    pairs = zip(result.values, other.values, strict=True)
    if all(one is None or one == theirs for one, theirs in pairs):
        return not result.rule.jsonpath
    # A price as it is shown, and the same as JSON-LD has it.
    may_be = shape_of(str(result.values[0])) is ValueShape.PRICE and bool(other.rule.jsonpath)
    return may_be and list(map(_figures, result.values)) == list(map(_figures, other.values))


def _figures(value: object) -> str:
    return re.sub(r"\D", "", str(value)).rstrip("0")


def _from_markup(samples: Samples) -> Iterator[tuple[str, InducedRule]]:
    """Another sample may have a field that the first lacks, so a few are put first in turn."""
    covered: set[tuple[int, object]] = set()
    for lead in range(min(len(samples), 6 if samples[0].row else 2)):
        order = [samples[lead], *samples[:lead], *samples[lead + 1 :]]
        for candidate, is_list in islice(_candidates(order), _MAX_TRIED):
            name = _name_for(candidate, order)
            candidate = candidate if is_list else _without_label(candidate, order[0])
            if not name or (lead, candidate.reader.read(candidate.element)) in covered:
                continue
            if is_list:
                result = _list_at(candidate, order)
            else:
                result = from_candidate(candidate, order, hint_of(name))
            if result is None or result.cost > _MAX_COST:
                continue
            result = evaluate(result.rule, result.cost, samples)
            if _is_reliable(result, samples) and not (lead and result.values[0]):
                for index, values in enumerate(result.values):
                    covered |= {(index, one) for one in (values if is_list else [values])}
                yield name, result


def _is_reliable(result: InducedRule, samples: Samples) -> bool:
    """With no example to confirm it, a field must be filled on enough of the samples."""
    given = [one for one in result.values if one]
    if not given or (result.rule.fallback and shape_of(str(given[0])) is not ValueShape.PRICE):
        return False
    return len(given) >= (min(2, len(samples)) if samples[0].row else len(samples) / 2)


def _candidates(samples: Samples) -> Iterator[tuple[CandidateElement, bool]]:
    """What may be a field of the first sample, and whether it is the first of a list."""
    first = samples[0]
    attrs = {"img": "src", "a": "href"} if first.row else {"img": "src"}
    for element in first.elements:
        attr = attrs.get(element.tag)
        is_shown = not element.is_hidden and (first.row or not element.is_aside)
        if attr and is_shown and _varies(element, attr, samples):
            del attrs[element.tag]
            attr = "data-src" if "data-src" in element.attrs else attr
            yield CandidateElement(element, ValueReader(attr=attr), 0), False
    stack = [first.root] if first.row else list(first.find("body"))
    content = set(first.elements)
    while stack:
        element = stack.pop()
        is_inner = element is not first.root
        if element not in content or element.is_hidden or element.tag in _CONTROLS:
            continue
        if is_inner and not first.row and (element.starts_aside or _is_above_content(element)):
            continue
        if attr := next(filter(element.attrs.get, ("content", "datetime")), None):
            yield CandidateElement(element, ValueReader(attr=attr), 0), False
        elif is_old_price(element):
            continue
        elif leads := [child for child in element.children if _precedes_value(child)]:
            yield from ((CandidateElement(lead, ValueReader("tail"), 0), False) for lead in leads)
        elif _is_prose(element):
            yield CandidateElement(element, ValueReader(), 0), False
        elif is_inner and (items := _items(element)):
            if any(_is_page_specific(item, samples) for item in items):
                yield CandidateElement(items[0], ValueReader(), 0), True
        elif _is_one_text(element) and _is_page_specific(element, samples):
            yield CandidateElement(element, ValueReader(), 0), False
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


def _precedes_value(element: SampleElement) -> bool:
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
    has_old = any(map(is_old_price, element.children))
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
    is_plain = all(len(one.text) < 80 and not inline_label(one) for one in items)
    is_plain &= all(len(one.children) < (1 if one.own_text else 2) for one in items)
    return items if is_plain and items[0].tag in ("li", "a") else []


def _list_at(candidate: CandidateElement, samples: Samples) -> InducedRule | None:
    wanted = tuple(one.text for one in candidate.element.siblings)
    fit = [one for one in lists_from(candidate, samples, frozenset()) if one.values[0] == wanted]
    return min(fit, key=lambda one: one.cost, default=None)


def _is_page_specific(element: SampleElement, samples: Samples) -> bool:
    """Whether the text is the sample's own, and not the template's."""
    is_leading_cell = element.tag == "td" and element.siblings[:-1] == [element]
    if element.text.endswith(":") or (is_leading_cell and not samples[0].row):
        return False
    label = label_of(element, samples[0])
    if (label and label.is_sure) or "itemprop" in element.attrs or inline_label(element):
        return True
    if len(samples) == 1:
        return element.tag in _BY_TAG or bool(_own_name(element))
    if not element.own_text or len(element.own_text) > 60 or element.children:
        return not all(element.text in sample.root.text for sample in samples[1:])
    is_shared = [element.own_text in sample.own_texts for sample in samples[1:]]
    # The label of an optional row is missing from some samples, and is still no value.
    pair = element.siblings
    is_label = len(pair) == 2 and pair[0] is element and not _own_name(element) and any(is_shared)
    return not all(is_shared) and not (is_label and not samples[0].row)


def _varies(element: SampleElement, attr: str, samples: Samples) -> bool:
    value = element.attrs.get("data-src") or element.attrs.get(attr)
    others = (one.attrs.get(attr) for other in samples[1:3] for one in other.find(element.tag))
    return bool(value) and value not in others


def _without_label(candidate: CandidateElement, sample: RecordSample) -> CandidateElement:
    """The candidate without its inline label, or the permalink sign that ends a heading."""
    element = candidate.element
    if element.tag in _BY_TAG:
        value = element.text.rstrip("¶§ ")
    else:
        label = inline_label(element)
        value = element.text[len(label) + 1 :].strip() if label else element.text
    if candidate.reader != ValueReader() or not value or value == element.text:
        return candidate
    candidates = candidates_of(value, RecordSample(sample.tree, element))
    best = next((one for one in candidates if one.reader.part != "own_text"), candidate)
    return best._replace(cost=0)


def _name_for(candidate: CandidateElement, samples: Samples) -> str | None:
    """``None`` for what has no name and no shape, and so is more likely noise than a field."""
    element, reader, sample = candidate.element, candidate.reader, samples[0]
    if reader.attr in ("href", "src", "data-src"):
        return "link" if reader.attr == "href" else "image"
    if reader.part == "tail":
        return field_name(element.text or element.classes[-1].rpartition("-")[2])
    label = label_of(element, sample)
    wrappers = [one for one in sample.ancestors_of(element)[:2] if one.text == element.text]
    shape = shape_of(reader.read(element))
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


def _is_shared(text: str, samples: Samples) -> bool:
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
        if len(short) > 1 and risk_of(stem.strip("_-")) == 0 and short not in _GENERIC_NAMES:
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


def _from_meta(samples: Samples) -> Iterator[tuple[str, InducedRule]]:
    for name, selector in () if samples[0].row else _META.items():
        result = evaluate(FieldRule(selector=selector, attr="content"), 0, samples)
        if result.values[0] and (len(samples) == 1 or len(set(result.values)) > 1):
            yield name, result
