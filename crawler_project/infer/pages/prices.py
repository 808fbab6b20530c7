"""Tell the price to pay from the old one that a shop shows beside it."""

import re

from crawler_project.infer.pages.samples import SampleElement
from crawler_project.infer.pages.value_shapes import ValueShape, prices_in, shape_of

NOT_STRUCK = ":not(del, del *, s, s *)"

_STRUCK = frozenset({"del", "s", "strike"})
_OLD = frozenset({"old", "was", "compare", "rrp", "msrp", "strike", "struck", "through", "before"})
_OLD |= {"original", "previous", "crossed", "strikethrough"}
_REDUCED = frozenset({"sale", "special", "now", "new", "reduced", "discounted", "final", "current"})


def is_price(element: SampleElement) -> bool:
    """Whether the element is a price alone. A card with a short name and a price is not."""
    if shape_of(element.text) is not ValueShape.PRICE:
        return False
    parts = (child.text for child in element.children if not prices_in(child.text))
    return not any(re.search(r"[^\W\d]{3}", part) and not part.isupper() for part in parts)


def is_old_price(element: SampleElement) -> bool:
    """Whether the element is a price that is struck out, or stands beside a reduced one."""
    if not is_price(element):
        return False
    wrappers = _wrappers(element)
    for one in wrappers:
        if one.tag in _STRUCK or one.words & _OLD or "line-through" in one.attrs.get("style", ""):
            return True
    if any(one.words & _REDUCED for one in wrappers):
        return False
    return any(one.words & _REDUCED and is_price(one) for one in wrappers[-1].siblings)


def price_to_pay(element: SampleElement) -> SampleElement:
    """The element itself, or the price that stands in it or beside it while a sale is on."""
    if prices_in(element.text) > 1 and len(element.text) < 120:
        box: SampleElement | None = element
    else:
        box = _wrappers(element)[-1].parent if is_old_price(element) else None
    prices = [one for one in box.walk() if is_price(one)] if box else []
    inner = [one for one in prices if not any(map(is_price, one.children))]
    current = [one for one in inner if not is_old_price(one)]
    return current[0] if 0 < len(current) < len(inner) else element


def _wrappers(element: SampleElement) -> list[SampleElement]:
    """The element, and those around it that hold little else."""
    return [element, *filter(is_price, element.ancestors[:2])]
