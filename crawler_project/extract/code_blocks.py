"""Turn what syntax highlighters write back into plain ``<pre>`` elements."""

import re

from selectolax.lexbor import LexborNode

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:(?:highlight|language|lang)-(?:source-)?|brush: ?)(?!default|none)([\w+#-]+)"
)
_GUTTER_NAME = re.compile(r"line-?_?n(?:o|um)|gutter|\bln[t-]?\b|blob-num|-nums?\b", re.I)
_GUTTERS = """[class*=line i], [class*=gutter], [class*=num], .ln, .lnt,
    [style*='user-select:none'], [style*='user-select: none']"""
_CODE_CELL = "pre, code, [class*=code]"


def simplify_code(root: LexborNode) -> None:
    """Leave each block of code with its language, and without line numbers or links."""
    for table in reversed(root.css("table")):
        if (code := _numbered_code(table)) is not None:
            if (box := table.parent) and box.tag in ("pre", "code"):
                table.replace_with(code)
                continue
            block = root.parser.create_node("pre")
            block.insert_child(code)
            inner = (table.css("pre, code") or [table])[-1]
            if language := _language(inner, table):
                block.attrs["class"] = f"language-{language}"
            table.replace_with(block)
    for block in root.css("pre"):
        if language := _language(block.css_first("code") or block, block):
            block.attrs["class"] = f"language-{language}"
        for node in (*block.css(_GUTTERS), block.prev, block.next):
            if node is not None and node.is_element_node and _is_gutter(node):
                node.decompose(recursive=False)
        for line in block.css("li"):
            if not line.text().endswith("\n"):
                line.insert_after("\n")
        block.unwrap_tags(["a", "sup", "sub", "ol", "li"])


def _numbered_code(table: LexborNode) -> str | None:
    """The code of a table that has line numbers in one column and code in the other."""
    if table.css_first("th") or not table.css_first(_CODE_CELL):
        return None
    numbers, lines, is_code = [], [], False
    for row in table.css("tr"):
        cells = [cell for cell in row.iter() if cell.is_element_node]
        if len(cells) != 2:
            return None
        gutter, code = cells
        numbers += gutter.text(separator=" ").split()
        lines.append(_code_text(code))
        # A table of numbered examples is still a table.
        is_code |= bool(gutter.css_first("pre") or _GUTTER_NAME.search(gutter.html or ""))
    is_code |= len(lines) == 1 < len(numbers)
    return "\n".join(lines) if is_code and _are_line_numbers(numbers) else None


def _code_text(cell: LexborNode) -> str:
    block = cell.css_first("pre") or cell
    if lines := block.css("div.line, div[class*=code-line], div.crayon-line"):
        return "\n".join(line.text().rstrip("\n") for line in lines).replace("\xa0", " ")
    for line_break in block.css("br"):
        line_break.replace_with("\n")
    return block.text().strip("\n")


def _is_gutter(node: LexborNode) -> bool:
    attributes = node.attrs
    is_named = _GUTTER_NAME.search(attributes.sget("class"))
    if node.tag in ("pre", "code") or not (is_named or "user-select" in attributes.sget("style")):
        return False
    numbers = node.text(separator=" ").split()
    return bool(numbers) and _are_line_numbers(numbers)


def _are_line_numbers(words: list[str]) -> bool:
    if not all(word.isdecimal() and len(word) < 8 for word in words):
        return False
    return all(int(word) == int(words[0]) + step for step, word in enumerate(words))


def _language(inner: LexborNode, outer: LexborNode) -> str | None:
    """Highlighters name it on the code or on a box around it."""
    box = outer.parent
    for node in filter(None, (inner, outer, box, box and box.parent)):
        attributes = node.attrs
        declared = attributes.sget("data-language") or attributes.sget("data-lang")
        if named := _LANGUAGE.search(f"{attributes.sget('class')} lang-{declared}"):
            return named[1]
    return None
