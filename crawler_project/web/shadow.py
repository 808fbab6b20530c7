"""Declarative shadow roots, turned into ordinary children so that selectors see inside them."""

from selectolax.lexbor import LexborHTMLParser, LexborNode


def inline_shadow_roots(tree: LexborHTMLParser) -> None:
    """Rewrite ``tree`` as it is displayed: each root in its host, each child in its slot."""
    # A root inside another cannot be selected until the outer one is inlined.
    while templates := tree.css("template[shadowrootmode]"):
        for template in templates:
            _inline(template)


def _inline(template: LexborNode) -> None:
    root = template.template_fragments()[0]
    host = template.parent
    assert host is not None
    _fill_slots(root, [child for child in _children(host) if child.mem_id != template.mem_id])
    for child in _children(root):
        template.insert_before(child, move=True)
    template.decompose(recursive=False)


def _fill_slots(root: LexborNode, children: list[LexborNode]) -> None:
    """A child that no slot takes stays in the host: losing content is the worse mistake."""
    assigned: dict[str, list[LexborNode]] = {}
    for child in children:
        if child.is_text_node:
            assigned.setdefault("", []).append(child)
        elif child.is_element_node and child.tag != "template":
            assigned.setdefault(child.attrs.sget("slot"), []).append(child)
    for slot in root.css("slot"):
        if nodes := assigned.pop(slot.attrs.sget("name"), None):
            for fallback in _children(slot):
                fallback.decompose(recursive=False)
            for node in nodes:
                slot.insert_child(node, move=True)


def _children(node: LexborNode) -> list[LexborNode]:
    return list(node.iter(include_text=True))
