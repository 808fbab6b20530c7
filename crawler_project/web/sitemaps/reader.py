"""Sitemaps, their indexes, text lists and feeds, told apart by their bytes and never by name."""

import codecs
import html
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from itertools import chain

from w3lib.encoding import html_body_declared_encoding, read_bom

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.content_coding import decoded
from crawler_project.web.sitemaps.xml import SitemapElement, entry_elements
from crawler_project.web.urls import host_of, resolve

USUAL_PATHS = (
    "/sitemap.xml",
    "/sitemap_index.xml",
    "/sitemap-index.xml",
    "/wp-sitemap.xml",
    "/sitemap.xml.gz",
    "/sitemap.txt",
)

_CHUNK = 64 * 1024
_GZIP = b"\x1f\x8b"
_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<((?:\w+:)?(urlset|sitemapindex|rss|feed|RDF))[\s/>]", re.S)
_HTML = re.compile(r"<(?:!doctype\s+html|html)\b", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:\w+|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_URL_LINE = re.compile(r"\s*(https?://.*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SitemapEntry:
    """A page that a sitemap or a feed lists, or another sitemap that an index lists."""

    url: str
    is_sitemap: bool = False
    lastmod: str | None = None
    """As written, except that a feed's RFC 822 date becomes ISO 8601."""
    changefreq: str | None = None
    priority: float | None = None
    alternates: dict[str, str] = field(default_factory=dict)
    """URLs by ``hreflang``."""


def read_sitemap(body: bytes, url: str, *, max_bytes: int) -> Iterator[SitemapEntry]:
    """The entries of the sitemap fetched from ``url`` that have an http(s) URL.

    Raises ``PageError`` if this is no sitemap, is cut short, or inflates past ``max_bytes``.
    The entries that came before the fault have been yielded by then, and are sound.
    """
    chunks = _decoded(_inflated(body, max_bytes))
    head = next(chunks)
    root = next((match for match in _ROOT.finditer(head) if match[1]), None)
    # A server's notices may come before the root element, but a whole page around it may not.
    if root and head.count("</html>", 0, root.start()) >= bool(_HTML.search(head, 0, root.start())):
        elements = entry_elements(chain([head[root.start() :]], chunks), root[2])
        yield from filter(None, (_entry(element, url) for element in elements))
    elif _HTML.search(head) or head.lstrip().startswith("<"):
        kind = "an HTML page" if _HTML.search(head) else "markup of another kind"
        raise PageError(Reason.BAD_SITEMAP, f"this is {kind}, not a sitemap or a feed")
    else:
        yield from _text_entries(chain([head], chunks), url)


def _inflated(body: bytes, max_bytes: int) -> Iterator[bytes]:
    codings = ["gzip"] if body.startswith(_GZIP) else []
    try:
        # Servers compress a .gz file once more, and do not always say so.
        if next(decoded(io.BytesIO(body), codings, 0), b"").startswith(_GZIP):
            codings.append("gzip")
        yield from filter(None, decoded(io.BytesIO(body), codings, max_bytes))
    except PageError as error:
        if error.reason is Reason.TOO_LARGE:
            raise PageError(error.reason, f"the sitemap is over {max_bytes:,} bytes") from None
        raise PageError(Reason.BAD_SITEMAP, error.detail, transient=True) from None


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    """Always yields a first chunk, and one long enough to show the format."""
    head = b""
    while len(head) < _CHUNK // 2 and (chunk := next(chunks, b"")):
        head += chunk
    declaration = head[max(head.find(b"<?xml"), 0) :]
    encoding = read_bom(head)[0] or html_body_declared_encoding(declaration) or "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    yield decoder.decode(head).lstrip("\ufeff")
    yield from map(decoder.decode, chunks)


def _text_entries(chunks: Iterable[str], base: str) -> Iterator[SitemapEntry]:
    pending, found = "", False
    for chunk in chain(chunks, ["\n"]):
        *lines, pending = re.split(r"[\r\n]+", pending + chunk)
        if len(pending) > _CHUNK:
            raise PageError(Reason.BAD_SITEMAP, "a line is too long to be a URL")
        for line in filter(None, map(_URL_LINE.match, lines)):
            if url := resolve(base, line[1]):
                found = True
                yield SitemapEntry(url)
    if not found:
        raise PageError(Reason.BAD_SITEMAP, "it is neither XML nor a list of URLs")


def _entry(element: SitemapElement, base: str) -> SitemapEntry | None:
    values: dict[str, str] = {}
    alternates = {}
    # The entry's own <loc> beats an extension's, such as <image:loc>.
    for child in sorted(element.children, key=lambda child: child.namespace != element.namespace):
        attributes = child.attributes
        if child.name != "link" or (href := attributes.get("href")) is None:
            if text := _unescaped(child.text):
                values.setdefault(child.name, text)
        elif attributes.get("rel", "alternate") == "alternate":
            values.setdefault("link", href := _unescaped(href))
            if (language := attributes.get("hreflang")) and (alternate := _locate(base, href)):
                alternates[language] = alternate
    kind = element.name
    if kind in ("url", "sitemap"):
        written = values.get("loc") or _unescaped(element.text)
    else:
        written = values.get("link") or (values["guid"] if "://" in values.get("guid", "") else "")
    if not (url := _locate(base, written)):
        return None
    lastmod, changefreq = _lastmod(values), values.get("changefreq", "").lower() or None
    return SitemapEntry(url, kind == "sitemap", lastmod, changefreq, _priority(values), alternates)


def _unescaped(text: str) -> str:
    if "&" not in text:
        return text.strip()
    return _REFERENCE.sub(_character, text).strip()


def _character(reference: re.Match[str]) -> str:
    # `unescape` alone would also find "&copy" at the start of "&copyright;".
    character = html.unescape(reference[0])
    return character if len(character) == 1 else reference[0]


def _locate(base: str, written: str) -> str | None:
    if written.startswith(("www.", host_of(base) + "/")):
        written = "//" + written
    return resolve(base, written) if written else None


def _lastmod(values: dict[str, str]) -> str | None:
    for name in ("lastmod", "updated", "modified", "pubDate", "published", "date"):
        if written := values.get(name):
            if name == "pubDate":
                with suppress(ValueError, OverflowError):
                    return parsedate_to_datetime(written).isoformat()
            return written
    return None


def _priority(values: dict[str, str]) -> float | None:
    try:
        priority = float(values["priority"].replace(",", "."))
    except (KeyError, ValueError):
        return None
    return priority if 0 <= priority <= 1 else None
