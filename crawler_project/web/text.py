"""The text that a reader sees: a line for each block, with its white space collapsed."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from crawler_project.web.page import Page
from crawler_project.web.visibility import UNSEEN_TAGS, VisibilityRule

_INVISIBLE, _BLOCK, _PREFORMATTED, _CELL = "invisible", "block", "preformatted", "cell"
_TAGS = {
    _INVISIBLE: " ".join(UNSEEN_TAGS),
    _BLOCK: """address article aside blockquote body br caption center dd details dialog dir
        div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend
        li main menu nav ol optgroup option p search section summary table tr ul""",
    _PREFORMATTED: "pre listing plaintext xmp textarea",
    _CELL: "td th button select text",
}
_LAYOUTS: dict[str | None, str] = {
    tag: layout for layout, tags in _TAGS.items() for tag in tags.split()
}


def visible_text(page: Page) -> str:
    """The text of an HTML page, the whole of any other textual body, or else an empty string."""
    if not page.is_html:
        return page.text if page.is_text else ""
    body = page.tree.body
    return node_text(body) if body else ""


def node_text(node: LexborNode) -> str:
    """The text inside ``node``. It was asked for, so it counts even if it is itself hidden."""
    if node.is_text_node:
        return " ".join(node.text().split())
    lines = (
        text.strip("\n").rstrip() if preformatted else " ".join(text.split())
        for text, preformatted in _runs(node)
    )
    return "\n".join(filter(None, lines))


def _runs(root: LexborNode) -> Iterator[tuple[str, bool]]:
    """The text between block boundaries, each run with whether its white space is kept."""
    hidden = {node.mem_id for node in VisibilityRule(root).hidden()}
    preformatted = int(_LAYOUTS.get(root.tag) is _PREFORMATTED)
    run: list[str] = []
    # Not recursion: unclosed tags nest deeper than Python's stack goes.
    ancestors: list[tuple[LexborNode, str | None]] = []
    node = root.first_child
    while node is not None or ancestors:
        if node is None:
            parent, layout = ancestors.pop()
            node, step = parent.next, -1
        elif (tag := node.tag) == "-text":
            run.append(node.text_content or "")
            node = node.next
            continue
        elif (layout := _LAYOUTS.get(tag)) is _INVISIBLE or (hidden and node.mem_id in hidden):
            node = node.next
            continue
        else:
            ancestors.append((node, layout))
            node, step = node.first_child, 1
        if layout is None:
            continue
        if layout is _CELL:
            run.append(" ")
            continue
        if run:
            yield "".join(run), preformatted > 0
            run.clear()
        if layout is _PREFORMATTED:
            preformatted += step
    yield "".join(run), preformatted > 0
