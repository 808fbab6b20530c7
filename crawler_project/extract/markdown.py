"""HTML as Markdown. Which parts of a page to convert is decided in ``main_content``."""

import re

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from selectolax.lexbor import LexborNode

from crawler_project.extract.problems import UnreadableError
from crawler_project.web.text import node_text

_NOT_TEXT = """script, style, template, noscript, svg, canvas, iframe, object, button, select,
    input, textarea, a.headerlink, a.hash-link, a.header-anchor, .mw-editsection, td.linenos,
    span.linenos"""
_TOO_DEEP = " > ".join(["*"] * 400)
_HIGHLIGHTED = re.compile(r"(?:^|\s)(?:highlight|language|lang)-(?:source-)?([\w+#-]+)")


def to_markdown(root: LexborNode, base_url: str) -> str:
    """What is inside ``root``, which is changed on the way. Raises ``UnreadableError``."""
    # The converter silently drops what lies too deep.
    if root.css_first(_TOO_DEEP):
        return node_text(root)
    for node in root.css(_NOT_TEXT):
        node.decompose(recursive=False)
    _tidy(root)
    options = ConversionOptions(
        base_url=base_url,
        bullets="-",
        compact_tables=True,
        extract_metadata=False,
        hidden_content="reachable",
        inline_data_media="alt_text_only",
        preprocessing=PreprocessingOptions(enabled=False),
    )
    try:
        return (convert(root.inner_html or "", options).content or "").strip()
    except Exception as error:  # Its errors share no base class with those of its Rust core.
        raise UnreadableError(f"no Markdown can be made ({type(error).__name__})") from None


def _tidy(root: LexborNode) -> None:
    for link in root.css("a[title]"):
        del link.attrs["title"]
    # Highlighters name the language on a box around the code, where the converter does not look.
    for code in root.css("pre"):
        inner = code.parent
        for box in filter(None, (inner, inner and inner.parent)):
            named = _HIGHLIGHTED.search(box.attrs.sget("class"))
            if named and named[1] not in ("default", "none"):
                code.attrs["class"] = f"language-{named[1]}"
