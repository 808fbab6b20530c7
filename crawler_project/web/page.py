"""One fetched or rendered document, decoded and parsed at most once."""

import codecs
import hashlib
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_encoding, http_content_type_encoding, read_bom, to_unicode

from crawler_project.errors import NestingError
from crawler_project.web import media_types
from crawler_project.web.directives import MetaRefresh, header_rules, parse_refresh, parse_rules
from crawler_project.web.nesting import check_nesting, parse_html
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.segments import has_pending_segment, mark_stand_in, place_segments
from crawler_project.web.shadow import inline_shadow_roots
from crawler_project.web.urls import resolve

T = TypeVar("T")

MAX_REDIRECT_DELAY = 5
"""Seconds within which a refresh is a redirect. After a longer wait the page is there to read."""

_REFRESH = 'meta[http-equiv="refresh" i][content]'
# A browser skips a noscript, but lexbor would read the rest of the page into such a frame.
_OPEN_FRAME = re.compile(rb"<iframe[^<>]*>(?=\s*</noscript>)")
_INDEXED_TAGS = ("a", "area", "base", "frame", "iframe", "link", "meta", "script")
_SPECIAL_TAG = re.compile(rb"<(template|noscript|(?i:script|i?frame))")
_MAY_REFRESH = re.compile(rb"-(?i:equiv\s*=\W*refresh)")

_CANONICAL_HEADER = re.compile(r'<([^<>]*)>[^<]*\brel\s*=\s*"?canonical', re.IGNORECASE)
_SMALL_ATTRIBUTES = frozenset(
    {"readings", "content_type", "encoding", "nesting_error", "_special_tags", "sha256", "title"}
    | {"base_url", "relations", "refresh", "refresh_target"}
)


class LinkRelations(NamedTuple):
    """The canonical URL and the translations that a page declares."""

    canonical: str | None
    alternates: dict[str, str]
    """By ``hreflang``."""


@dataclass(eq=False)
class Page:
    """A response or a rendered document, which is decoded and parsed on first use.

    ``headers`` has lower-case names, and a repeated header's values joined by ", ". A rendered page
    has ``rendered`` set and a UTF-8 ``body``, whatever its markup declares.
    """

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    rendered: bool = False
    source_encoding: str | None = None
    """What a rendered page was written in."""
    readings: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)
    """What rules have made of the page, by the keys of ``once_per_page`` and ``read_once``."""

    def read_once(self, key: Hashable, read: Callable[[], T]) -> T:
        """``once_per_page`` for a reading whose arguments would make no key."""
        if key not in self.readings:
            self.readings[key] = read()
        result: T = self.readings[key]
        return result

    def export_readings(self) -> dict[str, Any]:
        """All that has been read of the page, without the tree and the copies of the body."""
        return {name: value for name, value in vars(self).items() if name in _SMALL_ATTRIBUTES}

    def import_readings(self, exported: Mapping[str, Any]) -> None:
        """Take over what was read of a copy of this page, which spares parsing it here."""
        vars(self).update(exported)

    @cached_property
    def content_type(self) -> str:
        """The media type without parameters, from the bytes if the header says nothing useful."""
        return media_types.media_type(self.headers.get("content-type", ""), self.body)

    @property
    def is_html(self) -> bool:
        return self.content_type in ("text/html", "application/xhtml+xml")

    @property
    def is_json(self) -> bool:
        return media_types.is_json(self.content_type)

    @property
    def is_text(self) -> bool:
        """Whether the body is characters of any kind: HTML, JSON, XML, plain text and so on."""
        return media_types.is_text(self.content_type)

    @cached_property
    def encoding(self) -> str:
        """The Python name of the encoding that a browser would use, such as ``cp1252``."""
        if self.rendered or not self.is_text:
            return "utf-8"
        header = self.headers.get("content-type")
        if self.is_html or self.content_type.endswith("xml"):
            return html_encoding(header, self.body, url=self.url)
        # In JSON or plain text a <meta charset> is only quoted, and declares nothing.
        declared = read_bom(self.body)[0] or http_content_type_encoding(header)
        return declared or html_encoding(None, self.body.replace(b"<", b" "), url=self.url)

    @property
    def link_encoding(self) -> str:
        """The encoding of the queries in the page's links."""
        return self.source_encoding or self.encoding

    @cached_property
    def text(self) -> str:
        """The body's characters, markup included."""
        return to_unicode(self.body, self.encoding).removeprefix("\ufeff")

    @cached_property
    def nesting_error(self) -> NestingError | None:
        """Why the body cannot be parsed as HTML, if it cannot."""
        try:
            check_nesting(self._markup())
        except NestingError as error:
            return error.with_traceback(None)
        return None

    def check_nesting(self) -> None:
        """Raise ``NestingError`` for an HTML page that can have no ``tree``."""
        if self.is_html and self.nesting_error:
            raise NestingError(self.nesting_error.detail)

    def _markup(self) -> bytes:
        if b"noscript" in self._special_tags:
            return _OPEN_FRAME.sub(rb"\g<0></iframe>", self.utf8)
        return self.utf8

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """Shared by every reader of the page, so never change it.

        Shadow roots are inlined, and streamed segments are in place. Raises ``NestingError``.
        """
        if self.nesting_error:
            raise NestingError(self.nesting_error.detail)
        tree = parse_html(self._markup())
        # lexbor cannot clone a tree whose doctype has a system identifier alone.
        node = tree.root and tree.root.prev
        while node is not None:
            previous, node = node, node.prev
            previous.decompose(recursive=False)
        if b"template" in self._special_tags:
            inline_shadow_roots(tree)
            place_segments(tree)
        if not self.rendered and b"noscript" in self._special_tags:
            mark_stand_in(tree)
        return tree

    @cached_property
    def _special_tags(self) -> set[bytes]:
        """Found in one pass over the bytes, which is quicker than asking the tree."""
        return set(map(bytes.lower, _SPECIAL_TAG.findall(self.utf8)))

    @property
    def lacks_segment(self) -> bool:
        """Whether a part that the server was to stream never came."""
        return b"template" in self._special_tags and has_pending_segment(self.tree)

    @property
    def may_have_scripts(self) -> bool:
        """False only if there is no ``<script>``. It takes no parse."""
        return b"script" in self._special_tags

    @property
    def may_have_frames(self) -> bool:
        """False only if there is no ``<frame>`` or ``<iframe>``. It takes no parse."""
        return not self._special_tags.isdisjoint((b"frame", b"iframe"))

    def mentions(self, pattern: re.Pattern[bytes]) -> bool:
        """False only if the body lacks ``pattern``, which lets the caller avoid parsing it.

        A tree takes half a megabyte however small the page. If one exists already, the body is not
        searched and the answer is true.
        """
        return "tree" in vars(self) or pattern.search(self.utf8) is not None

    def drop_tree(self) -> None:
        """Free the parse, which is made again if it is needed after all."""
        for name in ("tree", "elements", "hrefs"):
            vars(self).pop(name, None)

    @cached_property
    def elements(self) -> Mapping[str | None, list[LexborNode]]:
        """The links, frames, scripts, ``base`` and ``meta`` elements by tag, found in one pass."""
        found: dict[str | None, list[LexborNode]] = {tag: [] for tag in _INDEXED_TAGS}
        for node in self.tree.css(", ".join(_INDEXED_TAGS)) if self.is_html else ():
            found[node.tag].append(node)
        return found

    @cached_property
    def hrefs(self) -> list[str | None]:
        """As written, for each of the ``a`` elements and then each ``area``."""
        nodes = self.elements["a"] + self.elements["area"]
        return [node.attrs.get("href") or node.attrs.get("xlink:href") for node in nodes]

    @cached_property
    def sha256(self) -> str:
        """Of the body, in hexadecimal."""
        return hashlib.sha256(self.body).hexdigest()

    @cached_property
    def title(self) -> str | None:
        node = self.tree.css_first("title:not(svg *, math *)") if self.is_html else None
        return " ".join(node.text().split()) if node else None

    @cached_property
    def base_url(self) -> str:
        """What the page's relative links are resolved against."""
        node = next((base for base in self.elements["base"] if "href" in base.attrs), None)
        return (node and resolve(self.url, node.attrs.sget("href"), self.link_encoding)) or self.url

    @cached_property
    def relations(self) -> LinkRelations:
        canonical, alternates = None, {}
        # Servers that stream write these into the body. Those in the head come first, and win.
        for node in (link for link in self.elements["link"] if "href" in link.attrs):
            rel = node.attrs.sget("rel").lower().split()
            language = "alternate" in rel and node.attrs.sget("hreflang").strip()
            if language or ("canonical" in rel and not canonical):
                url = resolve(self.base_url, node.attrs.sget("href"), self.link_encoding)
                if url and language:
                    alternates[language] = url
                elif url:
                    canonical = url
        if not canonical and (link := _CANONICAL_HEADER.search(self.headers.get("link", ""))):
            canonical = resolve(self.url, link[1])
        return LinkRelations(canonical, alternates)

    @once_per_page
    def directives(self, agent_token: str) -> frozenset[str]:
        """What the robots meta tags and ``X-Robots-Tag`` ask of this agent, in lower case."""
        token = agent_token.lower()
        rules = set(header_rules(self.headers.get("x-robots-tag", ""), token))
        if self.is_html:
            for node in self.elements["meta"]:
                attributes = node.attrs
                if attributes.sget("name").strip().lower() in ("robots", token):
                    rules.update(parse_rules(attributes.sget("content")))
        return frozenset(rules)

    @cached_property
    def refresh(self) -> str | None:
        """The other URL that the page sends its reader to at once."""
        target = self.refresh_target
        return target.url if target and target.delay <= MAX_REDIRECT_DELAY else None

    @cached_property
    def refresh_target(self) -> MetaRefresh | None:
        """The other URL that the page refreshes to, however late."""
        for base, value in self._refresh_values():
            if refresh := parse_refresh(value):
                url = resolve(base, refresh.url, self.link_encoding) if refresh.url else None
                elsewhere = url and url != resolve(self.url, self.url)
                return MetaRefresh(refresh.delay, url) if url and elsewhere else None
        return None

    def _refresh_values(self) -> Iterator[tuple[str, str]]:
        if "refresh" in self.headers:
            yield self.url, self.headers["refresh"]
        if not self.is_html or not self.mentions(_MAY_REFRESH) or self.nesting_error:
            return
        if "refresh" in (meta.attrs.sget("http-equiv").lower() for meta in self.elements["meta"]):
            # Only a parse with scripting on tells what is inside <noscript>: in the other kind an
            # <img> closes that element early, and lets the tags after it out.
            for node in parse_html(self.utf8, scripting=True).css(_REFRESH):
                yield self.base_url, node.attrs.sget("content")

    @cached_property
    def utf8(self) -> bytes:
        """The body in UTF-8, which for most pages costs no copy."""
        if self.encoding == "utf-8":
            return self.body.removeprefix(codecs.BOM_UTF8)
        return self.text.encode()
