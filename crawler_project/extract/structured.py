"""What a page says of itself to machines: JSON-LD, microdata, OpenGraph, cards and meta tags."""

import warnings
from functools import cache
from typing import Any

from crawler_project.errors import UnreadableError
from crawler_project.extract.document import ParsedDocument, json_ld_items
from crawler_project.extract.problems import FieldProblem
from crawler_project.extract.queries import check_depth
from crawler_project.web.page import Page

_MAX_ITEM_DEPTH = 100
_OPENGRAPH = ("og", "article", "book", "profile", "product", "music", "video", "fb")


def structured_data(doc: ParsedDocument, problems: list[FieldProblem]) -> dict[str, Any] | None:
    """``None`` unless the page is HTML. What cannot be read is added to ``problems``."""
    if not doc.page.is_html:
        return None
    json_ld = []
    for block in doc.json_ld:
        if isinstance(block, str):
            problems.append(FieldProblem("structured.json_ld", "extract", "not valid JSON", block))
        try:
            json_ld += json_ld_items(check_depth(block))
        except UnreadableError as error:
            problems.append(FieldProblem("structured.json_ld", "extract", str(error)))
    return {"json_ld": json_ld, "microdata": _microdata(doc, problems)} | _meta_tags(doc.page)


def _microdata(document: ParsedDocument, problems: list[FieldProblem]) -> list[Any]:
    if document.page.tree.css_first("[itemscope]") is None:
        return []
    # extruct searches each item once for every item around it.
    if document.selector.xpath(f"//*[@itemscope][ancestor::*[@itemscope][{_MAX_ITEM_DEPTH}]]"):
        problems.append(FieldProblem("structured.microdata", "extract", "items nested too deeply"))
        return []
    try:
        items = _extractor().extract_items(document.selector.root, document.page.base_url)
        return list(map(check_depth, items))
    except (ValueError, RecursionError):
        reason = "a malformed URL, or items nested too deeply"
        problems.append(FieldProblem("structured.microdata", "extract", reason))
        return []


@cache
def _extractor() -> Any:
    """extruct takes a second to import, so it reads only what lexbor's tree cannot simply give."""
    with warnings.catch_warnings(record=True):  # Its dependencies warn of extras that go unused.
        from extruct.w3cmicrodata import MicrodataExtractor
    return MicrodataExtractor()


def _meta_tags(page: Page) -> dict[str, dict[str, Any]]:
    """A name that is repeated with other values, as ``og:image`` is, gets a list."""
    kinds: dict[str, dict[str, list[str]]] = {"opengraph": {}, "twitter": {}, "meta": {}}
    for node in page.tree.css("meta[content]"):
        attributes = node.attrs
        names = (attributes.sget(key).strip().lower() for key in ("property", "name"))
        for name in filter(None, names):
            prefix = name.partition(":")[0] if ":" in name else ""
            kind = "opengraph" if prefix in _OPENGRAPH else "meta"
            tags = kinds["twitter" if prefix == "twitter" else kind]
            texts = tags.setdefault(name, [])
            if (text := attributes.sget("content").strip()) not in texts[-1:]:
                texts.append(text)
    return {
        kind: {name: [first, *more] if more else first for name, (first, *more) in tags.items()}
        for kind, tags in kinds.items()
    }
