"""Find a page's formulas as TeX, however KaTeX, MathJax or plain MathML wrote them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_DRAWINGS = """.MathJax_Preview, .MathJax_Display, .MathJax_SVG_Display, .MJXc-display,
    .MathJax_SVG, .MathJax_CHTML, span.MathJax"""
_WRAPPERS = ".katex-display, .katex, mjx-container, .mwe-math-element"
_DISPLAYED = ".katex-display, [display=block], [display=true], script[type*=display]"
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}", re.S)
_LAYOUTS = {
    "mfrac": (2, r"\frac{{{}}}{{{}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
    "msup": (2, "{}^{{{}}}"),
    "msub": (2, "{}_{{{}}}"),
    "msubsup": (3, "{}_{{{}}}^{{{}}}"),
    "munderover": (3, "{}_{{{}}}^{{{}}}"),
    "mover": (2, r"\overset{{{1}}}{{{0}}}"),
    "munder": (2, r"\underset{{{1}}}{{{0}}}"),
}
_ROWS = {
    "msqrt": (r"\sqrt{", "", "}"),
    "mfenced": ("(", ",", ")"),
    "mtable": (r"\begin{matrix}", r" \\ ", r"\end{matrix}"),
    "mtr": ("", " & ", ""),
}
_SPECIAL = re.compile(r"[{}%#&$_]")
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064]")

TEX_IN_TEXT = re.compile(r"\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]|\$\$(.{1,2000}?)\$\$", re.S)
"""TeX that a script has yet to typeset. Only the first group is inline."""


class Formula(NamedTuple):
    """A formula's TeX, and whether it stands on a line of its own."""

    tex: str
    is_displayed: bool

    @property
    def markdown(self) -> str:
        tex = " ".join(_COMMENT.sub(" ", self.tex).split())
        return f"$${tex}$$" if self.is_displayed else f"${tex}$"


def take_formulas(root: LexborNode) -> Iterator[tuple[LexborNode, Formula]]:
    """Each formula with its outermost element, which the caller must replace before the next."""
    if not root.css_first("math, script[type^='math/tex'], [data-latex]"):
        return
    scripts = root.css("script[type^='math/tex']")
    # MathJax 2 keeps the source in a script, and draws it beside that.
    for drawing in root.css(_DRAWINGS) if scripts else ():
        drawing.decompose(recursive=False)
    for selector in ("script[type^='math/tex']", _WRAPPERS, "math"):
        taken: set[int] = set()
        for node in root.css(selector):
            if node.mem_id not in taken and (tex := _source(node)).strip():
                taken.update(inner.mem_id for inner in node.css(selector))
                yield node, Formula(tex, node.css_first(_DISPLAYED) is not None)


def _source(node: LexborNode) -> str:
    if node.tag == "script":
        return node.text().strip().removeprefix("% <![CDATA[").removesuffix("%]]>")
    if annotation := node.css_first("annotation[encoding*=tex i]"):
        tex = annotation.text().strip()
    elif described := node.css_first("math[alttext], [data-latex]"):
        tex = described.attrs.sget("alttext") or described.attrs.sget("data-latex")
    else:
        return _mathml_to_tex(math) if (math := node.css_first("math")) else ""
    return styled[1] if (styled := _STYLED.fullmatch(tex)) else tex


def _mathml_to_tex(node: LexborNode) -> str:
    tag = node.tag or ""
    if tag.startswith(("annotation", "mphantom")):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children:
        text = _SPECIAL.sub(r"\\\g<0>", _INVISIBLE_OPERATORS.sub("", node.text()))
        return rf"\text{{{text}}}" if tag == "mtext" and text.strip() else text.strip()
    parts = [_mathml_to_tex(child) for child in children]
    count, layout = _LAYOUTS.get(tag, (0, ""))
    if count == len(parts):
        if tag.startswith("msu") and len(parts[0]) > 1:
            parts[0] = f"{{{parts[0]}}}"
        return re.sub(r"([_^])\{(\w)\}$", r"\1\2", layout.format(*parts))
    start, between, end = _ROWS.get(tag, ("", "", ""))
    return start + between.join(parts) + end
