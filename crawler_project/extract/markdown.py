"""A page's main content as Markdown.

trafilatura was tried first. On the Python manual's ``stdtypes`` page it kept 36 of 131 code
blocks, and took over ten times as long.
"""

import re

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from selectolax.lexbor import LexborNode

from crawler_project.extract.problems import UnreadableError
from crawler_project.web.page import Page
from crawler_project.web.text import visible_text

_NEVER_CONTENT = """script, style, template, noscript, svg, canvas, iframe, object, dialog, nav,
    search, button, select, input, textarea, [role=navigation], [role=search], [role=banner],
    [role=contentinfo], [role=complementary], [role=dialog], [role=alertdialog], [role=menubar],
    a.headerlink, a.hash-link, a.header-anchor, .mw-editsection, td.linenos, span.linenos"""
_TOO_DEEP = " > ".join(["*"] * 400)
_LANDMARKS = "header, footer, aside"
_NAMED_CONTENT = """#content, #main, #main-content, #maincontent, .main-content, .post-content,
    .entry-content, .article-body, [itemprop=articleBody]"""
_CONTAINERS = "div, section, ul, ol, table, form, aside"
_BOILERPLATE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|navheader|navfooter|menu|breadcrumbs?|sidebar|footer"
    r"|masthead|cookies?|consent|newsletter|share|sharing|social|related|advert\w*|ads?|promo"
    r"|popup|modal|pagination|comments)(?:$|[\s_-])",
    re.IGNORECASE,
)
_NOTE = re.compile(r"note|admonition|callout|topic|warning|tip", re.IGNORECASE)
_HIGHLIGHTED = re.compile(r"(?:^|\s)(?:highlight|language|lang)-(?:source-)?([\w+#-]+)")


def main_markdown(page: Page) -> str:
    """The page without its menus, banners and footers. Raises ``UnreadableError``."""
    # The converter silently drops what lies too deep, and weighing such boxes takes minutes.
    if page.tree.css_first(_TOO_DEEP):
        return visible_text(page)
    body = page.tree.clone().body
    if body is None:
        return ""
    _remove(body, body.css(_NEVER_CONTENT))
    main = _marked_content(body)
    _remove(main or body, _boilerplate(main or body, marked=main is not None))
    main = main or body
    _tidy(main)
    markup = main.inner_html or ""
    if main.css_first("h1") is None and len(titles := body.css("h1")) == 1:
        markup = f"{titles[0].html}{markup}"
    options = ConversionOptions(
        base_url=page.base_url,
        bullets="-",
        compact_tables=True,
        extract_metadata=False,
        hidden_content="reachable",
        inline_data_media="alt_text_only",
        preprocessing=PreprocessingOptions(enabled=False),
    )
    try:
        return (convert(markup, options).content or "").strip()
    except Exception as error:  # Its errors share no base class with those of its Rust core.
        raise UnreadableError(f"no Markdown can be made ({type(error).__name__})") from None


def _marked_content(body: LexborNode) -> LexborNode | None:
    """The element that the page calls its content. Several articles are a listing."""
    mains = body.css("main, [role=main]")
    if mains and _size(main := max(mains, key=_size)):
        return main
    for selector in ("article:not(article *)", _NAMED_CONTENT):
        found = body.css(selector)
        if found and 2 * _size(largest := max(found, key=_size)) > _size(body):
            return largest
    return None


def _boilerplate(root: LexborNode, *, marked: bool) -> list[LexborNode]:
    """Menus, banners and the like. An element with most of the text is never one of them.

    ``marked`` says that the page itself marks ``root`` as its content.
    """
    half = _size(root) / 2
    suspects = [node for node in root.css(_LANDMARKS) if _is_site_landmark(node, marked)]
    for node in root.css(_CONTAINERS):
        attributes = node.attrs
        # A section's id is made from its heading, which may well be "Cookies".
        is_section = node.tag == "section" or "section" in attributes.sget("class").split()
        names = f"{attributes.sget('class')} {'' if is_section else attributes.sget('id')}"
        if _BOILERPLATE_NAME.search(names) or (not marked and _is_menu(node)):
            suspects.append(node)
    return [node for node in suspects if _size(node) <= half and not _holds_content(node)]


def _is_site_landmark(node: LexborNode, marked: bool) -> bool:
    """Whether a header, footer or aside belongs to the site and not to the text."""
    if node.tag == "aside":
        return not _NOTE.search(f"{node.attrs.sget('class')} {node.attrs.sget('role')}")
    parent = node.parent
    return not marked and (parent is None or parent.tag not in ("article", "section", "blockquote"))


def _is_menu(node: LexborNode) -> bool:
    """A box of links. A list among paragraphs, or under a heading, is part of the text."""
    links = node.css("a[href]")
    if len(links) < 3 or sum(map(_size, links)) < 0.8 * _size(node):
        return False
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before is None or before.tag not in ("p", "li", "a", "h1", "h2", "h3", "h4")


def _holds_content(node: LexborNode) -> bool:
    """A site's name in an ``h1`` is a link to its home page. A page's title is not."""
    title = node.css_first("h1")
    return node.css_first("pre") is not None or bool(title and title.css_first("a") is None)


def _tidy(main: LexborNode) -> None:
    for link in main.css("a[title]"):
        del link.attrs["title"]
    # Highlighters name the language on a box around the code, where the converter does not look.
    for code in main.css("pre"):
        inner = code.parent
        for box in filter(None, (inner, inner and inner.parent)):
            named = _HIGHLIGHTED.search(box.attrs.sget("class"))
            if named and named[1] not in ("default", "none"):
                code.attrs["class"] = f"language-{named[1]}"


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _remove(root: LexborNode, nodes: list[LexborNode]) -> None:
    for node in nodes:
        if node.mem_id != root.mem_id:
            node.decompose(recursive=False)
