"""The places in a page that a script may be meant to fill."""

import re
from collections.abc import Iterator, Mapping, Set
from itertools import islice

from selectolax.lexbor import LexborNode

from crawler_project.tiers.templates.element_names import ids_on, stem
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.visibility import VisibilityRule

_BLOCKS = frozenset(
    {"div", "main", "section", "article", "aside", "nav", "ul", "ol", "dl", "table", "tbody"}
    | {"select", "canvas", "output", "h1"}
)
_PHRASES = frozenset(
    {"span", "p", "strong", "b", "em", "small", "td", "dd", "li", "h2", "h3", "h4", "pre", "code"}
    | {"time", "blockquote"}
)
_CONTAINERS = _BLOCKS | _PHRASES
_PICTURES = frozenset({"img", "i"})
_WAITING = re.compile(r"spinner|skeleton|shimmer|(?<![a-z])(?:pre)?load(?:er|ing)", re.I)
_HEADING_CHARS = 60
_MAX_NODES = 200
_DECORATION = re.compile(
    r"(?:^|[\s_-])(?:clear\w*|spacer|divider|separator|icon\w*|fa[srb]?|glyphicon|caret|arrow"
    r"|overlay|backdrop|hamburger|target|anchor)(?:$|[\s_-])"
)
_HOOKS = ("data-", "hx-", "x-", "v-", "ng-")
_MARKED = frozenset({"span", "h1", "h2", "h3", "h4", "h5", "h6", "p", "section", "div", "table"})
_VALUE = re.compile(r"span[.#](?:[a-z]+[-_.]+)?(?:price|stock|amount|rating)")
_EMPTY_CONTENT = ":blank:not(nav, aside, :is(header, nav, aside, footer, form) *)"
_CONTENT_CLASS = re.compile(r"price|stock|amount|rating|review|product|result")
# These are empty on a whole page too, or hold nothing that a job keeps.
_EXTRA = re.compile(
    r"modal|dialog|portal|pop-?up|toast|tooltip|overlay|announce|alert|error|message|notif|status"
    r"|cookie|consent|chat|share|search|banner|sentinel|progress|user|account|cart|advert|fb-root"
    r"|(?<![a-z])(?:ads?|top|bottom|end)(?![a-z])",
    re.I,
)
_BY_ID_OR_CLASS = re.compile(r"\w+[.#]")
_SERIAL = re.compile(r"[A-Za-z]*\d[A-Za-z\d]*")
# Each pattern starts with a literal, which is what lets the regex engine skim a page.
_LOADING = re.compile(
    rb"oading(?<=[>\s][Ll]oading)(?:(?: \w+){0,3} ?(?:\.\.\.|\xe2\x80\xa6|&hel)"
    rb"|(?<=[>\s]Loading)(?: \w+){0,3}\s*</(?:p|div|span)>(?!</a>))"
)


@once_per_page
def placeholders_of(page: Page) -> Mapping[str, Set[str]]:
    """A name for each kind of empty container or placeholder, without serial numbers.

    With each go the ids and classes by which a script could reach it.
    """
    if not page.is_html:
        return {}
    placeholders: dict[str, set[str]] = {}
    climbed: set[tuple[str, int]] = set()
    for node in page.tree.css(":blank"):
        tag = node.tag or ""
        if tag in _PICTURES:
            name = _picture_name(node)
        elif tag in _CONTAINERS or "-" in tag:
            name = _name(node, tag)
        else:
            continue
        if name is None:
            continue
        names = placeholders.setdefault(placeholder := without_serials(name), set())
        if _BY_ID_OR_CLASS.match(name) and not _WAITING.search(name):
            for element in _fillable(node):
                if (placeholder, element.mem_id) in climbed:
                    break
                climbed.add((placeholder, element.mem_id))
                names.update(element.attrs.sget("id").split(), element.attrs.sget("class").split())
    for dummy in ids_on(page).dummies:
        placeholders.setdefault(without_serials(f"#{dummy.decode()}"), set())
    if _LOADING.search(page.body):
        placeholders.setdefault("loading", set())
    return placeholders


def names_by_placeholder(page: Page) -> dict[str, set[str] | None]:
    """For each placeholder, the stems of the names that lead to it. ``None`` if anything might."""
    stems = {kind: set(map(stem, names)) for kind, names in placeholders_of(page).items()}
    # A name that is all digits or generated leaves no stem to go by.
    return {kind: own if own and min(map(len, own)) > 1 else None for kind, own in stems.items()}


def has_empty_content(page: Page) -> bool:
    """Whether an empty element is named as a script's target, and stands where content does."""
    if not page.is_html or (body := page.tree.body) is None:
        return False
    visibility = VisibilityRule(body)
    for node in body.css(_EMPTY_CONTENT):
        tag = node.tag or ""
        name = _name(node, tag) if tag in _CONTAINERS - {"canvas"} else None
        is_target = name and (node.id or _CONTENT_CLASS.search(name))
        if is_target and not _EXTRA.search(name or "") and visibility.shows(node):
            return True
    return False


def _fillable(node: LexborNode) -> Iterator[LexborNode]:
    """What a script might fill to replace ``node``: it, its parent, and nearly empty ancestors."""
    yield node
    box = node.parent
    while box and box.tag not in ("body", "html"):
        yield box
        box = box.parent
        if box and not _has_little_text(box):
            return


def _has_little_text(box: LexborNode) -> bool:
    size = 0
    for node in islice(box.traverse(include_text=True), _MAX_NODES):
        if node.is_text_node and (size := size + len(node.text().strip())) > _HEADING_CHARS:
            return False
    return True


def _picture_name(node: LexborNode) -> str | None:
    """A spinner marks a placeholder, and so may any picture that has a named box to itself."""
    attributes, box = node.attrs, node.parent
    # A picture that is loaded late has a spinner too, and nothing else to come.
    if box is None or "data-src" in attributes:
        return None
    file = attributes.sget("src")[-40:].rpartition("/")[2]
    if _WAITING.search(file or attributes.sget("class")):
        return f"{box.tag}#{box.id or ''} spinner"
    if box.tag == "div" and box.id and not attributes.sget("alt") and _holds_one(box):
        return f"div#{box.id}"
    return None


def _holds_one(box: LexborNode) -> bool:
    children = islice(box.iter(include_text=True), 4)
    return sum(not child.is_text_node or bool(child.text().strip()) for child in children) == 1


def _name(node: LexborNode, tag: str) -> str | None:
    if "-" in tag:
        return tag
    attributes = node.attributes
    if not attributes:
        return tag if tag in _BLOCKS and tag != "div" else None
    if hooks := sorted(name for name in attributes if name.startswith(_HOOKS)):
        return f"{tag}[{' '.join(hooks)}]"
    classes = attributes.get("class") or ""
    if tag == "span" and len(classes) <= 2 and "id" not in attributes:
        return None  # a highlighter's white space, of which a page can have thousands
    if attributes.get("aria-hidden") == "true" or _DECORATION.search(classes):
        return None
    if classes.strip():
        name = f"{tag}.{'.'.join(classes.split()[:2])}"
        # An id on a span is nearly always a link's target.
        name += f"#{attributes['id']}" if attributes.get("id") and tag != "span" else ""
    elif attributes.get("id"):
        name = f"{tag}#{attributes['id']}"
    else:
        return f"{tag}[itemprop]" if "itemprop" in attributes else None
    return name if tag != "span" or _VALUE.fullmatch(name) or not _is_anchor(node) else None


def _is_anchor(span: LexborNode) -> bool:
    """Whether this is a link target, which generators set hard against what it marks."""
    following, parent = span.next, span.parent
    if span.prev is None and parent is not None and parent.id:
        # It is a second id for the element that it opens, unless that has nothing else to show.
        return following is not None or bool(_DECORATION.search(parent.attrs.sget("class")))
    return following is not None and following.tag in _MARKED


def without_serials(name: str) -> str:
    """``post-17`` and ``post-9f3c`` both become ``post-0``."""
    return _SERIAL.sub("0", name)
