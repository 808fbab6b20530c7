"""HTML as Markdown. Which parts of a page to convert is decided in ``main_content``."""

import re
from collections.abc import Iterable, Mapping

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from selectolax.lexbor import LexborNode

from crawler_project.errors import UnreadableError
from crawler_project.extract.code_blocks import simplify_code
from crawler_project.extract.formulas import TEX_IN_TEXT, Formula, take_formulas
from crawler_project.web.text import node_text
from crawler_project.web.visibility import is_command, remove_hidden

_NOT_TEXT = """script, style, template, svg, canvas, iframe, object, select, input, textarea,
    a.headerlink, a.hash-link, a.header-anchor, .mw-editsection"""
_TOO_DEEP = " > ".join(["*"] * 400)
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_TAB_LISTS = "[role=tablist], .tabbed-labels, .tabs"
_PLAIN_SUPERSCRIPT = re.compile(r"st|nd|rd|th|er|re|\[.*\]|[^\w+−-]*")
_TABLE_PARTS = frozenset({"caption", "thead", "tbody", "tfoot", "tr", "td", "th"})
_LONG_CELL = 1000
_FORMULA = "tiercrawl-formula"
_MARK = re.compile(r"\ue000(\d+)\ue001")
_TAG_OPENING = re.compile(r"<(?=[A-Za-z/!?])")
_TEX_OR_TAG = re.compile(r"\\[(\[]|\$\$|<[A-Za-z/!?]")


def is_too_deep(root: LexborNode) -> bool:
    """Whether ``to_markdown`` will give plain text, since the converter drops what lies so deep."""
    return root.css_first(_TOO_DEEP) is not None


def simplify(root: LexborNode) -> None:
    """Rewrite what is under ``root`` as the plain HTML that a reader would take it for.

    It goes by what stands beside each element, so it must come before any part is cut away.
    """
    if is_too_deep(root):
        return
    _load_images(root)
    for node, formula in take_formulas(root):
        plain = root.parser.create_node("span")
        plain.attrs[_FORMULA] = ""
        plain.insert_child(formula.markdown)
        node.replace_with(plain)
    remove_hidden(root)
    root.unwrap_tags(["noscript"])
    for node in root.css("button"):
        if is_command(node):
            node.decompose(recursive=False)
    simplify_code(root)
    for tab_list in root.css(_TAB_LISTS):
        _title_panels(tab_list)


def to_markdown(root: LexborNode, base_url: str) -> str:
    """What is inside a simplified ``root``, which is changed. Raises ``UnreadableError``."""
    if is_too_deep(root):
        return node_text(root)
    for node in root.css(_NOT_TEXT):
        node.decompose(recursive=False)
    for table in list(filter(_lays_out_page, root.css("table"))):
        _unwrap_table(table)
    for link in root.css("a[title]"):
        del link.attrs["title"]
    for raised in root.css("sup"):
        # A footnote's link, an ordinal or a trade mark reads better on the line.
        if raised.css_first("a") or _PLAIN_SUPERSCRIPT.fullmatch(raised.text().strip()):
            raised.unwrap()
    literals = _set_aside(root)
    options = ConversionOptions(
        base_url=base_url,
        bullets="-",
        compact_tables=True,
        extract_metadata=False,
        hidden_content="reachable",
        inline_data_media="alt_text_only",
        preprocessing=PreprocessingOptions(enabled=False),
        sub_symbol="~",
        sup_symbol="^",
    )
    try:
        markdown = (convert(root.inner_html or "", options).content or "").strip()
    except Exception as error:  # Its errors share no base class with those of its Rust core.
        raise UnreadableError(f"no Markdown can be made ({type(error).__name__})") from None
    return _MARK.sub(lambda mark: literals.get(mark[1], mark[0]), markdown)


def _set_aside(root: LexborNode) -> dict[str, str]:
    """Put a numbered mark in the place of what the converter would get wrong.

    It would escape a formula's TeX, and would not escape text that reads as an HTML tag.
    """
    literals: dict[str, str] = {}

    def mark(markdown: str, node: LexborNode) -> str:
        box = node.parent
        while box is not None and box.tag not in ("td", "th"):
            box = box.parent
        literals[number := str(len(literals))] = markdown.replace("|", r"\|") if box else markdown
        return f"\ue000{number}\ue001"

    def mark_tex(match: re.Match[str]) -> str:
        formula = Formula(match[match.lastindex or 0], match.lastindex != 1)
        # Between two "$$" there may be only a price range and some prose.
        is_tex = match.lastindex != 3 or re.search(r"[\\^_=]", formula.tex)
        return mark(formula.markdown, node) if is_tex else match[0]

    for node in root.css(f"[{_FORMULA}]"):
        node.replace_with(mark(node.text(), node))
    if _TEX_OR_TAG.search(root.text()):
        code = {node.mem_id for node in root.css(":is(pre, code, kbd), :is(pre, code) *")}
        for node in [node for node in root.traverse(include_text=True) if node.is_text_node]:
            text, box = node.text_content or "", node.parent
            if box and box.mem_id not in code and _TEX_OR_TAG.search(text):
                text = TEX_IN_TEXT.sub(mark_tex, text)
                node.replace_with(_TAG_OPENING.sub(lambda _: mark(r"\<", root), text))
    return literals


def _load_images(root: LexborNode) -> None:
    """Give each image the source that a script would give it as it scrolls into view."""
    for image in root.css("img"):
        attributes, twin, box = image.attributes, image.next, image.parent
        sources = _addresses(attributes, _LAZY_SOURCES + _LAZY_SETS)
        if twin is not None and twin.tag == "noscript" and (real := twin.css_first("img")):
            sources += _addresses(real.attributes, ["src"])
        is_blank = (attributes.get("src") or "data:").startswith("data:")
        if is_blank and box and box.tag == "picture" and (other := box.css_first("source")):
            sources += _addresses(other.attributes, (*_LAZY_SETS, "srcset"))
        if sources:
            image.attrs["src"] = sources[0]
            if "srcset" in attributes:
                del image.attrs["srcset"]


def _addresses(attributes: Mapping[str, str | None], names: Iterable[str]) -> list[str]:
    """The first address in each of the named attributes."""
    urls = [
        value.split()[0].rstrip(",") if name.endswith("srcset") else value
        for name in names
        if name in attributes and (value := (attributes[name] or "").strip())
    ]
    return [url for url in urls if "/" in url or "." in url]


def _lays_out_page(table: LexborNode) -> bool:
    """Whether it holds more than a Markdown table can, whose cells are one line each."""
    if table.css_first("h1, h2, td table"):
        return table.css_first("h1") is not None or table.css_first("th") is None
    if table.css_first("th"):
        return False
    return any(len(cell.text(strip=True)) > _LONG_CELL for cell in table.css("td"))


def _unwrap_table(table: LexborNode) -> None:
    """Leave what its cells hold, one below the other."""
    parts = [table]
    for part in parts:
        if part.tag in ("td", "th"):
            part.insert_before(table.parser.create_node("p"))
            part.insert_after(table.parser.create_node("p"))
        elif part.tag != "caption":
            parts += [child for child in part.iter() if child.tag in _TABLE_PARTS]
    for part in parts:
        part.unwrap(delete_empty=True)


def _title_panels(tab_list: LexborNode) -> None:
    """Move each tab's label to the top of its panel, since all the panels are shown at once."""
    labels = tab_list.css("[role=tab]") or tab_list.css("label")
    if len(labels) < 2 or not (panels := _panels(tab_list, len(labels))):
        return
    by_id = {panel.id: panel for panel in panels if panel.id}
    for label, panel in zip(labels, panels, strict=True):
        title, bold = tab_list.parser.create_node("p"), tab_list.parser.create_node("strong")
        bold.insert_child(" ".join(label.text(separator=" ").split()))
        title.insert_child(bold)
        by_id.get(label.attrs.sget("aria-controls"), panel).insert_before(title)
    for label in labels:
        box = label.parent
        is_item = box and box.tag == "li" and box.text().strip() == label.text().strip()
        (box if box and is_item else label).decompose(recursive=False)


def _panels(tab_list: LexborNode, count: int) -> list[LexborNode]:
    """The ``count`` elements that follow the tabs or a box around them, or are in the next box."""
    box: LexborNode | None = tab_list
    for _ in range(3):
        if box is None or box.parent is None:
            break
        siblings = [node for node in box.parent.iter() if node.is_element_node]
        after = siblings[[node.mem_id for node in siblings].index(box.mem_id) + 1 :]
        inner = [node for node in after[0].iter() if node.is_element_node] if after else []
        for nodes in (after, inner):
            marked = [node for node in nodes if node.attrs.sget("role") == "tabpanel"]
            if len(marked) >= count:
                return marked[:count]
        for nodes in (inner, after):
            if len(nodes) == count and all(node.css_first("pre") for node in nodes):
                return nodes
        box = box.parent
    return []
