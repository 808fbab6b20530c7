"""The text of an element that holds a price or a number, where markup between digits has meaning.

As plain text, ``$24<sup>95</sup>`` is ``$2495``.
"""

import re
from typing import Literal

from selectolax.lexbor import LexborNode

from crawler_project.web.text import node_text

NumberKind = Literal["price", "number"]

# Private-use characters stand for the edges of elements while the text is put together.
_EDGE, _APART, _CENTS, _RAISED, _END = map(chr, range(0xF8F0, 0xF8F5))
_EDGES = f"{_EDGE}{_APART}{_CENTS}{_RAISED}{_END}"
_LONGEST = 500
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_SIGN = r"(?:[$€£]|zł|Kč|kr|lei|лв)"
_CENTS_NAME = re.compile(r"(?<!per)(?<!re)cent(?!er|re|ral)|fraction|decimal|minor|penn|pence|sup")
_FOOTNOTE_NAME = re.compile(r"note|(?<![a-z])(?:fn|ref|reference|cite)(?![a-z])")
_OTHER_NUMBER_NAME = re.compile(
    r"(?<![a-z])(?:old|was|rrp|msrp|min|max|qty)|compare|original|strike|through|count|quantity"
    r"|rating|review|badge|stock|percent"
)
_SPLIT_PRICE = re.compile(
    rf"(?<![\d.,])(?P<whole>\d{{1,3}}(?:[{_EDGE}]*[\s.,'’][{_EDGE}]*\d{{3}})+|\d+)"
    rf"(?P<gap>(?:[\s.,{_EDGES}]|{_SIGN})+)(?P<cents>\d\d)(?=\s?{_SIGN}?\*?\s*[{_EDGES}])"
    rf"(?![{_EDGES}]*(?:[.,][{_EDGES}]*\d|\s?%))"
)


def number_text(node: LexborNode, kind: NumberKind) -> str:
    """The element's text, with cents after a decimal mark and other raised digits as such.

    Linked footnote marks are left out, and ``|`` parts the numbers of two elements that touch.
    """
    plain = node_text(node)
    if len(plain) > _LONGEST or not any(child.is_element_node for child in node.iter()):
        return plain
    copy = node.clone()
    for element in [one for one in copy.traverse() if one.is_element_node][1:]:
        start, end = _edges_of(element)
        if _is_footnote(element):
            element.attrs["hidden"], start, end = "", _APART, _APART
        element.insert_before(start)
        element.insert_after(end)
    text = node_text(copy)
    if kind == "price" or re.search(_SIGN, plain):
        text = _SPLIT_PRICE.sub(_with_cents, text)
    text = re.sub(
        rf"{_RAISED}[\s{_EDGE}]*([-−]?\d+)(?=[\s{_EDGE}]*{_END})",
        lambda raised: raised[1].translate(_SUPERSCRIPTS),
        text,
    )
    # A group of three digits may be in an element of its own.
    text = re.sub(rf"(?<=\d){_EDGE}+(?=\d{{3}}(?!\d|\s?[^\W\d]{{4}}))", " ", text)
    text = re.sub(rf"(?<=\d)(?:[{_EDGES}]+|\s?[{_EDGES}]*{_APART}[\s{_EDGES}]*)(?=\d)", " | ", text)
    lines = re.sub(f"[{_EDGES}]", "", text).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _edges_of(element: LexborNode) -> tuple[str, str]:
    names = _names_of(element)
    if element.tag == "sup":
        return _RAISED, _END
    if element.tag in ("del", "s", "strike", "ins") or _OTHER_NUMBER_NAME.search(names):
        return _APART, _APART
    is_cents = element.tag in ("small", "sub") or _CENTS_NAME.search(names)
    return _CENTS if is_cents else _EDGE, _EDGE


def _is_footnote(element: LexborNode) -> bool:
    text = element.text().strip()
    is_raised = element.css_first("sup") is not None
    if is_raised and re.fullmatch(r"[\[(]?\d+[\])]", text):
        return True
    is_linked = is_raised and element.css_first("a") is not None
    is_named = _FOOTNOTE_NAME.search(_names_of(element))
    return bool((is_linked or is_named) and re.fullmatch(r"\d\d?", text))


def _names_of(element: LexborNode) -> str:
    return " ".join(element.attrs.sget(name) for name in ("class", "style", "data-testid")).lower()


def _with_cents(found: re.Match[str]) -> str:
    gap, whole = found["gap"], re.sub(f"[{_EDGES}]", "", found["whole"])
    shown = re.sub(f"[{_EDGES}]", "", gap)
    is_marked = _CENTS in gap or _RAISED in gap
    # Two bare numbers are one price only if they touch, or if a decimal mark is between them.
    is_split = is_marked or (shown != gap and (not shown or shown.strip() in (".", ",")))
    is_fraction = re.search(rf"\d[{_EDGES}]*[.,][{_EDGES}]*$", found.string[: found.start()])
    if not is_split or is_fraction or _APART in gap:
        return found[0]
    mark = next(iter(re.findall("[.,]", shown)), "," if "." in whole else ".")
    sign = re.sub(r"[\s.,]", "", shown)
    return f"{whole}{mark}{found['cents']}{' ' * bool(sign)}{sign}"
