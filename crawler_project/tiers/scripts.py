"""The code that a page would run, and what stays the same about it from page to page."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page

_EXECUTABLE = re.compile(r"\s*(?:$|module|.*(?:java|ecma|j)script|text/babel)", re.I)
_ONLOAD = re.compile(rb"=(?:(?<=(?i:onload)=)|(?<=\s=))")
_BUILD_HASH = re.compile(
    r"(?<![A-Za-z\d])(?:[a-f\d]{6,}|(?=(?:[A-Za-z]*\d+){2}|[A-Za-z]*\d+[A-Za-z])[A-Za-z\d]{8,})"
    r"(?![A-Za-z\d])|(?<=[-.])(?=[\w-]{1,7}[A-Z])[\w-]{8}(?=\.m?js$)"
)
_STRING_OR_COMMENT = re.compile(
    r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`[^`]*+`?|//.*|/\*(?s:.*?)(?:\*/|\Z)"""
)
# Keys belong to the data, and minifiers name one short variable for each value in it.
_NAME = re.compile(r"(?<![\w$])[A-Za-z_$][A-Za-z_$]{2,}+(?![\w$]|\s*:)")
_LITERALS = frozenset({"true", "false", "null", "undefined", "void", "NaN", "new", "Date"})
_ENDPOINT = re.compile(
    r"""(?:(?:fetch|import|get|getJSON|post|load|ajax|axios|EventSource|WebSocket|Worker)\(
    |open\(\s*["']\w+["']\s*,|(?:src|url|URL|endpoint|api)\s*=|url:)\s*["'`]([^"'`?\#\s]+)""",
    re.X,
)
_PER_PAGE_SEGMENT = re.compile(r".*\d")
# Past this length an inline script is a bundle or a page's data, and its start identifies it.
_READ_CHARS = 16_384


class PageScript(NamedTuple):
    """A script file's address, or an inline script's code. The other is empty."""

    src: str
    code: str


def has_scripts(page: Page) -> bool:
    """Whether loading the page runs code. Data blocks such as JSON-LD do not."""
    return bool(scripts_of(page))


@once_per_page
def scripts_of(page: Page) -> tuple[PageScript, ...]:
    """The executable ``<script>`` elements and ``onload`` handlers."""
    if not (page.is_html and (page.may_have_scripts or page.mentions(_ONLOAD))):
        return ()
    scripts = []
    for node in page.elements["script"]:
        attributes = node.attributes
        if _EXECUTABLE.match(attributes.get("type") or ""):
            src = (attributes.get("src") or "").strip()
            scripts.append(PageScript(src, "" if src else node.text().strip()))
    if b"onload" in page.body:
        handlers = page.tree.css("[onload]")
    else:
        handlers = [body] if (body := page.tree.body) else []
    scripts += [PageScript("", node.attributes.get("onload") or "") for node in handlers]
    return tuple(script for script in scripts if script.src or script.code)


def signatures(page: Page) -> set[str]:
    """One string for each script, free of build hashes and of the page's own data."""
    folder = page.url.partition("#")[0].partition("?")[0]
    if folder.count("/") > 2:
        folder = folder[: folder.rindex("/") + 1]
    return {
        _file_signature(folder, src) if src else _code_signature(code[:_READ_CHARS])
        for src, code in scripts_of(page)
    }


@lru_cache(maxsize=4096)
def _file_signature(folder: str, src: str) -> str:
    src = src.partition("#")[0].partition("?")[0]
    try:
        return _BUILD_HASH.sub("*", urljoin(folder, src))
    except ValueError:
        return src


@lru_cache(maxsize=512)
def _code_signature(code: str) -> str:
    if len(code) == _READ_CHARS:
        code += "0"  # so that a name cut in two is not taken for a name
    names = set(_NAME.findall(_STRING_OR_COMMENT.sub("0", code))) - _LITERALS
    return " ".join(sorted(names | {_route(url) for url in _ENDPOINT.findall(code)}))


def _route(url: str) -> str:
    """``/api/v2/lamps/arc`` becomes ``/api/lamps``: what follows names one page's item."""
    segments = [part for part in url.split("/") if part and not _PER_PAGE_SEGMENT.match(part)]
    return "/" + "/".join(segments[: 4 if "//" in url else 2])
