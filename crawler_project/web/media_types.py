"""What kind of thing a body is, by its header or, failing that, by its first bytes."""

import re

from w3lib.encoding import read_bom, to_unicode

_TYPE = re.compile(r'(?:^|,)\s*"?([\w.+*-]+/[\w.+*-]+)')
_GENERIC = frozenset(
    {"*/*", "application/octet-stream", "application/unknown", "binary/octet-stream"}
    | {"application/download", "application/force-download", "unknown/unknown"}
)
_TEXTUAL = re.compile(
    r"text/|.*[/+](?:x-)?(?:xml|json|jsonl|ndjson|yaml|toml|csv|sql|javascript|ecmascript)$"
)
_DOCUMENT = re.compile(
    r"text/(?:html|plain|markdown|x-markdown|x-rst|rtf|csv)$"
    r"|application/(?:xhtml\+xml|(?:x-)?pdf|postscript|rtf|epub\+zip|msword)$"
    r"|application/vnd\.(?:ms-(?:word|excel|powerpoint)|openxmlformats-|oasis\.opendocument)"
)
_SIGNATURES = {
    "application/pdf": rb"%PDF-",
    "application/gzip": rb"\x1f\x8b\x08",
    "application/zip": rb"PK\x03\x04",
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "video/mp4": rb"\x00...ftyp",
    "video/webm": rb"\x1aE\xdf\xa3",
    "audio/mpeg": rb"ID3[\x02-\x04]",
}
_BINARY = re.compile(r"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_OPENINGS = {
    "text/html": (
        r"(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html)[\s>]|<!--"
        r"|<(?:head|body|title|meta|link|script|style|iframe|h[1-6]|div|font|table|a|br?|p)[\s>/]"
    ),
    "application/xml": r"<\?xml|<(?:urlset|sitemapindex|rss|feed)[\s>]",
    "application/json": r'\{\s*["}]|\[\s*(?:[\[\]{"]|-?[\d.]+\s*(?:,|\]\s*$))',
}


def media_type(header: str, body: bytes) -> str:
    """The type that a ``Content-Type`` header names (its last, if repeated), else a sniffed one."""
    named = [found for found in _TYPE.findall(header.lower()) if found not in _GENERIC]
    return named[-1] if named else _sniff(body[:1024])


def is_json(content_type: str) -> bool:
    return content_type.endswith(("/json", "+json", "/x-json"))


def is_text(content_type: str) -> bool:
    return _TEXTUAL.match(content_type) is not None


def is_document(content_type: str) -> bool:
    """Whether people read it, as they do a page or a PDF, and not a picture, archive or script."""
    return _DOCUMENT.match(content_type) is not None


def is_binary(head: bytes) -> bool:
    return _BINARY.search(head.decode("latin-1")) is not None


def _sniff(head: bytes) -> str:
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    text = to_unicode(head, read_bom(head)[0] or "utf-8").lstrip("\ufeff \t\r\n\f")
    for name, opening in _OPENINGS.items():
        if re.match(opening, text, re.IGNORECASE):
            return name
    return "application/octet-stream" if _BINARY.search(text) else "text/plain"
