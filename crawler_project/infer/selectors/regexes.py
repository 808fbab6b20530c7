"""Regular expressions that cut a value out of the text around it."""

import re
from collections.abc import Iterator

from crawler_project.infer.pages.value_shapes import ValueShape, find_whole, shape_of, tidy

_NUMBER = r"\d+(?:[.,]\d+)*"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d]+|\s+|.")
_SEPARATOR = re.compile(r"[|·•/,;—–-]")


def patterns_for(value: str, text: str) -> list[tuple[str, float]]:
    """Patterns that may give the value, each with its cost. The caller tries them."""
    line = next((one for one in map(tidy, text.split("\n")) if find_whole(value, one) >= 0), None)
    if line is None:
        return []
    start = find_whole(value, line)
    lefts = list(_lefts(_TOKEN.findall(line[:start].rstrip())))
    rights = list(_rights(_TOKEN.findall(line[start + len(value) :].lstrip())))
    found = [(rf"{left}(.+?){right}", 0.5 + a + b) for left, a in lefts for right, b in rights]
    if like := pattern_like(value):
        # Words such as those of "Model 7" vary more than the digits of a price do.
        unsure = 1.0 if shape_of(value) is ValueShape.TEXT else 0.0
        found += [(f"{left}({like})", unsure + 0.3 + cost) for left, cost in lefts]
        found += [(f"({like}){right}", unsure + 0.4 + cost) for right, cost in rights]
        found.append((f"({like})", unsure + (1.6 if shape_of(value) is ValueShape.NUMBER else 0.6)))
    anchored = ((f"(?m){p}" if p[0] == "^" or p[-1] == "$" else p, cost) for p, cost in found)
    return sorted(anchored, key=lambda cut: cut[1])


def pattern_like(value: str) -> str | None:
    """For a short value with digits, a pattern for those that are written in the same way."""
    tokens = _TOKEN.findall(value)
    if len(tokens) > 12 or not re.search(r"\d", value):
        return None
    if shape_of(value) in (ValueShape.PRICE, ValueShape.NUMBER):
        whole = _pattern(_TOKEN.findall(re.sub(r"(?<=\d)[ '](?=\d)", "", value)))
        return whole.replace(_NUMBER, r"\d+(?:[.,]\d+|[\s']\d{3}\b)*")
    return "".join(r"\p{L}+" if token.isalpha() else _pattern([token]) for token in tokens)


def _lefts(tokens: list[str]) -> Iterator[tuple[str, float]]:
    if not tokens:
        yield "^", 0.3
        return
    if _SEPARATOR.fullmatch(mark := tokens[-1]) and tokens[-2:-1] == [" "]:
        # With its spaces, a dash is not the hyphen of a name.
        spaced = "".join([*tokens, " "]).count(f" {mark} ")
        yield rf"^(?:.*?\s{_escaped(mark)}\s){{{spaced}}}".removesuffix("{1}"), 0.3
    if _SEPARATOR.fullmatch(mark):
        yield rf"^(?:.*?{_escaped(mark)}){{{tokens.count(mark)}}}\s*", 0.7
    for count in range(1, min(len(tokens), 5) + 1):
        if not (part := tokens[-count:])[0].isspace():
            edge = r"\b" if part[0].isascii() and part[0].isalpha() else ""
            # All of a label tells "Weight:" from "Shipping weight:".
            if count == len(tokens) and mark in ":：":
                yield rf"^{_pattern(part)}\s*", 0.0
            yield rf"{edge}{_pattern(part)}\s*", _cost(part)


def _rights(tokens: list[str]) -> Iterator[tuple[str, float]]:
    if not tokens:
        yield "$", 0.1
        return
    for count in range(1, min(len(tokens), 3) + 1):
        if not (part := tokens[:count])[-1].isspace():
            pattern = _pattern(part)
            if part[-1].isalpha() and part[-1].isascii():
                pattern = pattern.removesuffix("s") + r"s?\b" if part[-1][3:] else pattern + r"\b"
            gap = r"\s+" if part[0].isascii() and part[0].isalpha() else r"\s*"
            yield gap + pattern, _cost(part)
            if gap == r"\s+":
                yield r"\s*" + pattern, _cost(part) + 0.2
    if _SEPARATOR.fullmatch(tokens[0]) and tokens[1:2] == [" "]:
        yield rf"\s*{_escaped(tokens[0])}\s", 0.3
    if _SEPARATOR.fullmatch(tokens[0]) or tokens[0] in "(¶":
        yield rf"(?:\s*{_escaped(tokens[0])}|$)", 1.2


def _cost(context: list[str]) -> float:
    words = [token for token in context if token.isalpha()]
    # A word in capitals beside the value is as often a name that another page will not share.
    named = sum(word[0].isupper() for word in words) if ":" not in context else 0
    return 0.05 * len(context) + (0.2 + 0.4 * named if words else 0.6)


def _pattern(tokens: list[str]) -> str:
    parts = (r"\s+" if t.isspace() else _NUMBER if t[0].isdigit() else _escaped(t) for t in tokens)
    return "".join(parts)


def _escaped(token: str) -> str:
    return token if token in "-#&~" else re.escape(token)
