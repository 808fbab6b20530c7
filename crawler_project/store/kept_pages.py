"""A page as the store keeps it, from which its records can be made again."""

import json
import sys
from typing import Any

from crawler_project.extract.document import is_pdf
from crawler_project.store.values import KeptPage
from crawler_project.web.page import Page

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DESCRIBING = ("content-type", "content-language")


def keep(page: Page, envelope: dict[str, Any]) -> KeptPage:
    """Of the headers, only those that say how to read the body: others may hold a session."""
    headers = {name: page.headers[name] for name in _DESCRIBING if name in page.headers}
    body = page.body
    if not page.is_text and not is_pdf(page):
        headers["content-type"], body = page.content_type, b""
    kept = {"record": envelope, "headers": headers, "rendered": page.rendered}
    return KeptPage(json.dumps(kept), zstd.compress(body, 1))


def restore(kept: KeptPage) -> tuple[Page, dict[str, Any]]:
    """The page and the envelope that ``keep`` was given."""
    stored = json.loads(kept.envelope)
    envelope, body = stored["record"], zstd.decompress(kept.body)
    url, status = envelope["final_url"], envelope["status_code"]
    return Page(url, status, stored["headers"], body, stored["rendered"]), envelope
