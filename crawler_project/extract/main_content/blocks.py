"""A page cut into blocks of text, each of which is kept or dropped as a whole."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_SKIPPED = frozenset(
    """-comment script style template svg canvas iframe object select textarea datalist audio
    video title noembed noframes annotation""".split()  # noqa: SIM905
)
_CONTAINERS = HEADINGS | frozenset(
    """address article aside blockquote caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hgroup legend li main menu nav ol p pre search section
    summary table tr ul""".split()  # noqa: SIM905
)
_NAVIGATION = """nav, search, dialog, [role=navigation], [role=search], [role=dialog],
    [role=alertdialog], [role=menubar]"""
_MAIN = "main, [role=main]"
_SITE_FRAME = f":is(header, footer):not(:is({_MAIN}, article, section, li) *)"
_MANY_LINKS = 10
_PROSE = 600
_UNDIVIDED = HEADINGS | {"pre"}
_CELLS = frozenset({"td", "th"})
_SPACING = _CELLS | _CONTAINERS | {"br"}
_CONTROLS = frozenset({"button", "label"})
_ROLES = {
    "main": "main",
    "article": "article",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "navigation": "nav",
    "menubar": "nav",
    "menu": "nav",
    "search": "nav",
    "dialog": "dialog",
    "alertdialog": "dialog",
}


@dataclass(eq=False, slots=True)
class BlockContainer:
    """A block-level element. It holds the page's blocks from ``start`` up to ``end``."""

    node: LexborNode
    tag: str
    parent: "BlockContainer | None"
    classes: str
    names: str
    """Its classes, id and ``itemprop``."""
    within: frozenset[str]
    """Its own tag and those of its ancestors, with an ARIA landmark as the tag of that meaning."""
    start: int
    end: int = 0


@dataclass(eq=False, slots=True)
class TextBlock:
    """What lies between two block boundaries: a paragraph, a heading, a list item, a table row."""

    container: BlockContainer
    text: str = ""
    nodes: list[LexborNode] = field(default_factory=list)
    """The text nodes and inline elements that it is made of."""
    in_links: int = 0
    """How many of its characters are in links."""
    in_controls: int = 0
    links_within_page: bool = False


@dataclass(slots=True)
class PageBlocks:
    """A page's blocks and their containers, both in the page's order."""

    blocks: list[TextBlock]
    containers: list[BlockContainer]


def remove_navigation(root: LexborNode) -> None:
    """Remove what calls itself a menu or a dialog, and the site's header and footer of links.

    It stays if it is the page's content, as in an index, or a missing end tag put that in it.
    """
    main = root.css_first(_MAIN)
    whole = main or (None if root.css_first("h1") else root)
    inner = {node.mem_id for node in whole.css("nav, [role=navigation]")} if whole else set()
    half = _text_size(whole) // 2 if whole and inner else 0
    frame = [node for node in root.css(_SITE_FRAME) if len(node.css("a")) >= _MANY_LINKS]
    for node in (*root.css(_NAVIGATION), *filter(_has_little_prose, frame)):
        if node.mem_id == root.mem_id or node.css_first(f"{_MAIN}, h1"):
            continue
        if node.mem_id not in inner or _text_size(node) <= half:
            node.decompose(recursive=False)


def _text_size(node: LexborNode) -> int:
    unseen = sum(len(one.text(strip=True)) for one in node.css("script, style"))
    return len(node.text(strip=True)) - unseen


def _has_little_prose(node: LexborNode) -> bool:
    return not node.css_first("article, pre") and sum(len(p.text()) for p in node.css("p")) < _PROSE


def split_blocks(root: LexborNode) -> PageBlocks:
    """The blocks of ``root``, which is the first container."""
    container = BlockContainer(root, "body", None, "", "", frozenset(), 0)
    page = PageBlocks([], [container])
    block, pieces = TextBlock(container), list[str]()
    links: list[str | None] = []
    controls = 0

    def end_block() -> None:
        nonlocal block
        if block.nodes:
            if text := " ".join("".join(pieces).split()):
                block.text, block.container = text, container
                page.blocks.append(block)
            block = TextBlock(container)
        pieces.clear()

    # Not recursion: unclosed tags nest deeper than Python's stack goes.
    ancestors: list[tuple[LexborNode, str, TextBlock | None]] = []
    node = root.first_child
    while node is not None or ancestors:
        if node is None:
            element, tag, opened_in = ancestors.pop()
            if opened_in is None:
                end_block()
                container.end = len(page.blocks)
                container = container.parent or container
            elif opened_in is block and tag not in _CELLS:
                block.nodes.append(element)
            if tag == "a":
                links.pop()
            elif tag in _CONTROLS:
                controls -= 1
            node = element.next
        elif (tag := node.tag or "-comment") == "-text":
            text = node.text_content or ""
            if text and not text.isspace():
                block.nodes.append(node)
                pieces.append(text)
                if links and (href := links[-1]) is not None:
                    block.in_links += len(" ".join(text.split()))
                    block.links_within_page = href.startswith("#")
                if controls:
                    block.in_controls += len(" ".join(text.split()))
            elif pieces:
                pieces.append(" ")
            node = node.next
        elif tag in _SKIPPED:
            node = node.next
        elif tag in _CONTAINERS and container.tag not in _UNDIVIDED:
            end_block()
            container = _container(node, tag, container, len(page.blocks))
            page.containers.append(container)
            ancestors.append((node, tag, None))
            node = node.first_child
        else:
            if tag == "a":
                links.append(node.attrs.get("href"))
            elif tag in _CONTROLS:
                controls += 1
            elif tag in _SPACING:
                pieces.append(" ")
            ancestors.append((node, tag, block))
            node = node.first_child
    end_block()
    container.end = len(page.blocks)
    return page


def _container(node: LexborNode, tag: str, parent: BlockContainer, start: int) -> BlockContainer:
    within = parent.within if tag in parent.within else parent.within | {tag}
    if not (attributes := node.attributes):
        return BlockContainer(node, tag, parent, "", "", within, start)
    if landmark := _ROLES.get(attributes.get("role") or ""):
        within |= {landmark}
    names = classes = attributes.get("class") or ""
    # The id of a section or a heading is made from its text, which may well be "Cookies".
    if "id" in attributes and tag not in HEADINGS and "section" not in (tag, classes):
        names += f" {attributes['id']}"
    if "itemprop" in attributes:
        names += f" {attributes['itemprop']}"
    return BlockContainer(node, tag, parent, classes, names, within, start)
