"""The one rule of what a reader can see: what is on display, or one click away from it.

A closed panel, a tab, a slide and the rest of a shortened list are content. A hidden dialog, menu,
form or message is not. Style sheets are not consulted, so only attributes hide an element.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

UNSEEN_TAGS = frozenset(
    """script style template head title desc metadata iframe noembed noframes datalist rp audio
    video canvas annotation annotation-xml -comment""".split()  # noqa: SIM905
)
"""Elements whose text is never displayed."""

STAND_IN = "data-tiercrawl-stand-in"
"""The attribute that marks a ``<noscript>`` as holding the page's content."""

_MAYBE_HIDDEN = "[hidden], [style], [aria-hidden], dialog, noscript"
_OPENED_BY: dict[str | None, str] = {"dialog": "open", "noscript": STAND_IN}
_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)

_NOISE_TAGS = frozenset({"noscript", "dialog", "nav", "form", "label", "select", "option", "svg"})
_NOISE_TAGS |= {"input", "textarea", "button", "img", "header", "footer", "search"}
_NOISE_ROLES = frozenset({"dialog", "alertdialog", "menu", "menubar", "listbox", "navigation"})
_NOISE_ROLES |= {"tooltip", "alert", "status", "search", "progressbar", "button", "form"}
_OVERLAY_NAME = re.compile(
    r"\b(?:modal|dialog|pop ?(?:up|over)|lightbox|overlay|drawer|off ?canvas|flyout|tooltip|toast"
    r"|consent|gdpr|cookies? (?:banner|bar|notice|law|settings)|navbar|(?:mobile|mega) ?menu)s?\b"
)
_NOISE_NAME = re.compile(
    r"\b(?:\w*menu|\w*nav|navigation|dropdown|mobile|cookie|banner|newsletter|subscribe|log ?in"
    r"|sign ?(?:in|up)|search|share|sharing|cart|form|error|success|alert|message|msg|notice|thanks"
    r"|feedback|warning|empty|no results|stock|sold|price|loading|loader|spinner|skeleton|template"
    r"|placeholder|clone|cloned|duplicate|honeypot|ad|advert|promo|paywall)s?\b"
)
_PANEL_NAME = re.compile(
    r"\b(?:accordion|collaps|expand|disclosure|spoiler|faq|carousel|read ?more|show ?more)"
    r"|\b(?:tab ?(?:panel|pane|content|item)?|tabbed|answer|slide|fold)s?\b"
)
_VAGUE_PANEL_NAME = re.compile(r"\b(?:panel|pane|toggle|detail|more|step)s?\b")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+")

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_TITLES = _HEADINGS | {"dt", "summary", "legend"}
_SERIES = frozenset({"section", "article", "tr", "tbody", "li", "dd", "dt", "pre", "figure"})
_PHRASES = frozenset({"span", "a", "b", "i", "em", "strong", "small", "del", "s", "sup", "td"})
_SWITCHES = (
    "button:not([type=submit]), [role=button], [role=tab], [aria-expanded], [onclick], "
    "a[href^='#'], a[href^='javascript:'], a:not([href], [name], [id]), input[type=radio]"
)
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href")
_POINTING = "[aria-controls], [data-target], [data-bs-target], [data-tab], a[href^='#']"
_COMMAND = re.compile(
    r"\W*(?:add|buy|order now|check ?out|submit|send|subscribe|sign|log ?in|copy|search|save|share"
    r"|delete|remove|close|cancel|accept|apply|vote|like|menu|yes|no)\b|\W*$",
    re.I,
)
_FIELDS = "input:not([type=hidden], [type=radio], [type=checkbox]), textarea, select"
_TEXT_BLOCKS = "p, li, tr, h1, h2, h3"
_SENTENCE = 40
_PARAGRAPH = 200
_PAGE = 500
_NEARBY = 12


class VisibilityRule:
    """Judges the elements under ``root``, which must not change meanwhile."""

    def __init__(self, root: LexborNode) -> None:
        self._root = root

    def hidden(self) -> list[LexborNode]:
        """The elements that hide what they hold from a reader."""
        return [node for node in self._root.css(_MAYBE_HIDDEN) if self.hides(node)]

    def hides(self, node: LexborNode) -> bool:
        """Whether the element hides what it holds, whatever its ancestors do."""
        return _is_closed(node) and not self._is_content(node)

    def shows(self, node: LexborNode) -> bool:
        """Whether neither the element nor any of its ancestors is hidden."""
        return not any(map(self.hides, (node, *ancestors(node))))

    def is_collapsed(self, node: LexborNode) -> bool:
        """Whether the element is in a panel that a click would open, if that is closed at all."""
        boxes = islice(ancestors(node), _NEARBY)
        return any(map(_is_panel, boxes)) and self.shows(node) and not _is_in_noise(node)

    def _is_content(self, node: LexborNode) -> bool:
        attributes = node.attrs
        role = attributes.sget("role")
        # A browser's own search looks into `until-found`.
        if role == "tabpanel" or attributes.sget("hidden") == "until-found":
            return not _is_in_noise(node)
        if node.tag in _NOISE_TAGS or role in _NOISE_ROLES or "aria-modal" in attributes:
            return False
        names, text = _names(node), " ".join(node.text().split())
        is_empty = not text and (node.tag == "iframe" or not node.css_first("iframe"))
        if is_empty or _OVERLAY_NAME.search(names) or _is_in_noise(node):
            return False
        # Pages hide the MathML of a formula that they show as a picture.
        if (first := node.first_child) is not None and first.tag == "math":
            return True
        if len(text) > _PAGE and self._holds_page(node):
            return True
        is_named = bool(_PANEL_NAME.search(names))
        if (_NOISE_NAME.search(names) and not is_named) or self._is_form_or_menu(node, text):
            return False
        if is_named or role == "region" or self._is_pointed_at(node):
            return True
        if not text:
            return False
        if any(" ".join(other.text().split()) == text for other in _neighbours(node)):
            return node.tag in _SERIES
        if node.tag in _PHRASES:
            return len(text) > _SENTENCE and ("more" in names or _has_switch(node))
        parent = node.parent
        return bool(
            _VAGUE_PANEL_NAME.search(names)
            or (parent is not None and _PANEL_NAME.search(_names(parent)))
            or _is_in_series(node, text)
            or _has_switch(node)
        )

    def _holds_page(self, node: LexborNode) -> bool:
        """Some sites hide everything until their scripts or fonts have loaded."""
        box = node.parent
        if box is not None and box.tag in ("main", "body"):
            size = len(node.css(_TEXT_BLOCKS))
            if size > _NEARBY and 2 * size > len(box.css(_TEXT_BLOCKS)):
                return True
        return 0 < len(node.css("main, h1")) == self._landmarks

    def _is_form_or_menu(self, node: LexborNode, text: str) -> bool:
        """Whether it is little more than fields to fill in, or links that the page also shows."""
        if node.css_first("[role$=dialog], dialog, nav") and not node.css_first("p, pre, table"):
            return True
        if node.css_first(_FIELDS) and not node.css_first("pre, table"):
            return sum(len(prose.text()) for prose in node.css("p")) < _PARAGRAPH
        links = node.css("a[href]")
        if len(links) < 2 or sum(len(link.text(strip=True)) for link in links) < 0.7 * len(text):
            return False
        return 2 * sum(self._links[link.attrs.sget("href")] > 1 for link in links) > len(links)

    def _is_pointed_at(self, node: LexborNode) -> bool:
        return bool(node.id) and node.id in self._targets

    @cached_property
    def _landmarks(self) -> int:
        return len(self._root.css("main, h1"))

    @cached_property
    def _links(self) -> Counter[str]:
        return Counter(link.attrs.sget("href") for link in self._root.css("a[href]"))

    @cached_property
    def _targets(self) -> set[str]:
        """The ids that some control opens in place."""
        return {
            target.removeprefix("#")
            for control in self._root.css(_POINTING)
            if _is_switch(control)
            for name in _POINTERS
            for target in control.attrs.sget(name).split()
        }


def reveal(node: LexborNode) -> None:
    """Take away whatever hides the element itself."""
    for name in {"hidden", "style", "aria-hidden"}.intersection(node.attributes):
        del node.attrs[name]
    if node.tag in _OPENED_BY:
        node.attrs[_OPENED_BY[node.tag]] = ""


def open_collapsed(root: LexborNode) -> list[LexborNode]:
    """Make what is collapsed under ``root`` plainly visible, and return what stays hidden."""
    rule = VisibilityRule(root)
    verdicts = [(node, rule.hides(node)) for node in root.css(_MAYBE_HIDDEN) if _is_closed(node)]
    for node, is_hidden in verdicts:
        if not is_hidden:
            reveal(node)
    return [node for node, is_hidden in verdicts if is_hidden and node.mem_id != root.mem_id]


def remove_hidden(root: LexborNode) -> None:
    """Detach what is hidden under ``root``, and open what is only collapsed."""
    for node in open_collapsed(root):
        node.decompose(recursive=False)


def is_command(button: LexborNode) -> bool:
    """Whether a button only does something, like "Copy", and is no part of what the page says."""
    if any(box.tag in _TITLES for box in islice(ancestors(button), 3)):
        return bool(_COMMAND.fullmatch(button.text().strip()))
    label, attributes = " ".join(button.text(separator=" ").split()), button.attrs
    if len(label) > _SENTENCE or label.endswith("?") or button.css_first("h2, h3, h4, h5, p"):
        return False
    if not _is_switch(button):
        return True
    opens = "aria-expanded" in attributes or "aria-controls" in attributes
    return not (opens or attributes.sget("role") == "tab" or re.search(r"[\d/]", label))


def _is_closed(node: LexborNode) -> bool:
    """Whether a browser leaves the element out when it first displays the page."""
    attributes = node.attrs
    if "hidden" in attributes:
        return True
    if "style" in attributes and _HIDING_STYLE.search(attributes.sget("style")):
        return True
    if node.tag in _OPENED_BY:
        return _OPENED_BY[node.tag] not in attributes
    if "aria-hidden" not in attributes or attributes["aria-hidden"] != "true":
        return False
    classes = attributes.sget("class").split()
    if "katex-html" in classes:  # The formula is read from the MathML before it.
        return any(other.css_first("math") for other in _neighbours(node))
    return attributes.sget("role").endswith("dialog") or "modal" in classes


def _is_panel(node: LexborNode) -> bool:
    is_marked = node.tag == "details" or node.attrs.sget("role") == "tabpanel"
    return is_marked or _is_closed(node) or _PANEL_NAME.search(_names(node)) is not None


def _is_in_noise(node: LexborNode) -> bool:
    """Whether the element is part of a menu, a dialog, a formula's drawing or the site's frame."""
    if "katex-html" in node.attrs.sget("class"):
        return True
    is_framed = False
    for box in islice(ancestors(node), _NEARBY):
        if box.tag in ("main", "article", "body"):
            return is_framed and box.tag == "body"
        if box.tag in ("nav", "dialog") or box.attrs.sget("role") in _NOISE_ROLES:
            return True
        is_framed |= box.tag in ("header", "footer")
    return is_framed


def _is_in_series(node: LexborNode, text: str) -> bool:
    """Whether it is one of several alike, such as slides or rows, that are shown in turn."""
    kind = node.attrs.sget("class").split()[:1]
    if kind and kind[0].startswith(("row", "col-", "container", "flex")):
        kind = []  # A class for layout says nothing of what an element is.
    for other in _neighbours(node):
        if other.tag == node.tag and node.tag in _SERIES:
            return True
        if other.tag == node.tag and kind and other.attrs.sget("class").split()[:1] == kind:
            return len(text) > _SENTENCE or node.css_first("h2, h3, h4, pre") is not None
    return False


def _has_switch(node: LexborNode) -> bool:
    """Whether something to click, or a title, is right beside the element or its set of panels."""
    following = next(_siblings(node, forward=True), None)
    if following is not None and following.tag in ("a", "button") and _holds_switch(following):
        return True
    for box in (node, *islice(ancestors(node), 2)):
        for other in islice(_siblings(box, forward=False), _NEARBY):
            if _holds_switch(other) or (box is node and other.tag in _TITLES - {"h1"}):
                return True
            is_another_panel = other.tag == box.tag and (
                _is_closed(other) or other.attrs.sget("class") == box.attrs.sget("class")
            )
            if not is_another_panel or box is not node:
                return False
    return False


def _holds_switch(node: LexborNode) -> bool:
    if len(node.text(strip=True)) > _PARAGRAPH:
        return False
    pointer = "pointer" in node.attrs.sget("style") + node.attrs.sget("class")
    return any(map(_is_switch, [node] if pointer else node.css(_SWITCHES)))


def _is_switch(control: LexborNode) -> bool:
    """Whether a click on it may open content, and not a menu, a dialog or a transaction."""
    attributes, label = control.attrs, control.text().strip()
    if attributes.sget("aria-haspopup") not in ("", "false") or attributes.sget("type") == "submit":
        return False
    if attributes.sget("data-toggle") + attributes.sget("data-bs-toggle") in ("modal", "dropdown"):
        return False
    if _OVERLAY_NAME.search(_names(control)) or "menu" in attributes.sget("aria-label").lower():
        return False
    if not any(map(str.isalnum, label)):  # An icon, which says nothing of what it does.
        return "aria-expanded" in attributes or control.tag == "input" or label in ("+", "…", "...")
    return len(label.split()) > 3 or not _COMMAND.match(label)


def _names(node: LexborNode) -> str:
    """The words in the element's tag, classes and id."""
    attributes = node.attrs
    return _words(f"{node.tag} {attributes.sget('class')} {attributes.sget('id')}")


@lru_cache(maxsize=4096)
def _words(names: str) -> str:
    return _WORD_BREAK.sub(" ", names).lower()


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    box = node.parent
    while box is not None and box.is_element_node:
        yield box
        box = box.parent


def _siblings(node: LexborNode, *, forward: bool) -> Iterator[LexborNode]:
    other = node.next if forward else node.prev
    while other is not None:
        if other.is_element_node and other.tag not in UNSEEN_TAGS and other.tag != "br":
            yield other
        other = other.next if forward else other.prev


def _neighbours(node: LexborNode) -> Iterator[LexborNode]:
    for forward in (False, True):
        yield from islice(_siblings(node, forward=forward), 1)
