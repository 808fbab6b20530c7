"""Which of two values a spider gets, where a script has changed a text or an attribute."""

import re

from crawler_project.tiers.validity.shells import is_waiting

_NO_VALUE = re.compile(
    r"[\W_0]*(?:(?:[a-z]{1,3}|none|null|undefined|unknown|pending)[\W_0]*0[\W_0]*|0[\W_0]*[a-z]{1,3}"
    r"|n/?a|nan|tb[acd]|x{2,}|none|null|undefined|unknown|pending)?\W*",
    re.I,
)
_NO_ADDRESS = re.compile(r"javascript:|data:|about:blank", re.I)
_SKELETON = re.compile(r"skeleton|placeholder|spinner|shimmer|loading|loader", re.I)
_NUMBER = re.compile(r"\d+")
_SHORT = 40
_VALUE_WORDS = 6


def is_placeholder(text: str) -> bool:
    """Whether the text only holds a place: nothing, a dash, a zero, "Loading…" or ``{{ }}``."""
    text = text.strip()
    return (len(text) < _SHORT and bool(_NO_VALUE.fullmatch(text))) or is_waiting(text)


def is_skeleton(classes: str) -> bool:
    return bool(_SKELETON.search(classes))


def is_rewording(source: str, rendered: str) -> bool:
    """Whether ``rendered`` only presents ``source`` another way, or shows less of it.

    The source's is then the one to keep, since a spider may parse it. A value in the same format
    is newer, and any other text is taken to fill a gap.
    """
    if is_placeholder(source):
        return not rendered.strip() and not is_waiting(source.strip())
    numbers, new_numbers = _NUMBER.findall(source), _NUMBER.findall(rendered)
    if is_placeholder(rendered):
        return True
    if numbers and _NUMBER.sub("0", source).split() == _NUMBER.sub("0", rendered).split():
        return sorted(numbers) == sorted(new_numbers)
    old, new = _letters(source), _letters(rendered)
    if old.startswith(new) or source.rstrip().endswith(f" {rendered.strip()}"):
        return True
    is_value = any(number.strip("0") for number in numbers) and len(source.split()) <= _VALUE_WORDS
    return is_value and (old.isdecimal() or old not in new)


def attribute_value(name: str, source: str | None, rendered: str) -> str:
    """The source's value, unless it is missing or only holds a place, as a lazy ``src`` does."""
    if source is None:
        return rendered
    is_unset = name in ("src", "srcset") or is_placeholder(source) or _NO_ADDRESS.match(source)
    return rendered if is_unset and rendered and not _NO_ADDRESS.match(rendered) else source


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
