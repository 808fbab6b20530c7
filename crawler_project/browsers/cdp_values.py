"""Documents, headers and cookies, to and from the form that the DevTools protocol has them in."""

import codecs
import re
from base64 import b64encode
from collections.abc import Mapping

from crawler_project.browsers.cdp import Message
from crawler_project.browsers.rendering import BrowserCookie
from crawler_project.web.page import Page

# No script can read a closed shadow root that the parser attached, and so neither could ours.
_CLOSED_ROOT = re.compile(rb"""(<template[^<>]*shadowroot[mM]ode=["']?)closed""")
_TRANSFER_HEADERS = {"connection", "content-encoding", "content-length", "transfer-encoding"}
# Cookies come with the request, and an attachment that is HTML is still wanted as a page.
_NOT_FORWARDED = {*_TRANSFER_HEADERS, "alt-svc", "content-disposition", "set-cookie"}

# Python's other names for the web's encodings are also labels that browsers know.
_CHARSET_LABELS = {
    "big5hkscs": "big5",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jp": "euc-jp",
    "euc_kr": "euc-kr",
    "iso2022_jp": "iso-2022-jp",
    "iso8859-16": "iso-8859-16",
    "mac-cyrillic": "x-mac-cyrillic",
    "mac-roman": "macintosh",
    "utf-16-be": "utf-16be",
    "utf-16-le": "utf-16le",
}


def fulfilment(document: Page) -> Message:
    """The arguments of ``Fetch.fulfillRequest``.

    The body keeps its encoding, which its scripts inherit, and the charset is spelt out so
    that no browser guesses another than the HTTP tier did.
    """
    codec = codecs.lookup(document.encoding).name
    headers = {
        name: value for name, value in document.headers.items() if name not in _NOT_FORWARDED
    }
    media_type = document.content_type or "text/html"
    headers["content-type"] = f"{media_type}; charset={_CHARSET_LABELS.get(codec, codec)}"
    return {
        "responseCode": document.status,
        # Chromium refuses a status that it has no phrase for.
        "responsePhrase": "OK",
        "responseHeaders": header_entries(headers),
        "body": b64encode(_CLOSED_ROOT.sub(rb"\1open", document.body)).decode(),
    }


def header_entries(headers: Mapping[str, str]) -> list[Message]:
    return [
        {"name": name, "value": " ".join(value.encode(errors="replace").decode().split())}
        for name, value in headers.items()
    ]


def page_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """A reply's headers, for a page whose body the browser has already decoded."""
    return {
        name.lower(): value.replace("\n", ", ")
        for name, value in headers.items()
        if name.lower() not in _TRANSFER_HEADERS
    }


def cookie_param(cookie: BrowserCookie) -> Message:
    param: Message = {
        "name": cookie.name,
        "value": cookie.value,
        "path": cookie.path,
        "secure": cookie.secure,
        "httpOnly": cookie.http_only,
    }
    if cookie.domain.startswith("."):
        param["domain"] = cookie.domain
    else:
        # Only a cookie that is set by URL stays off the subdomains.
        param["url"] = f"{'https' if cookie.secure else 'http'}://{cookie.domain}/"
    if cookie.expires is not None:
        param["expires"] = cookie.expires
    return param


def read_cookie(found: Message) -> BrowserCookie:
    return BrowserCookie(
        name=found["name"],
        value=found["value"],
        domain=found["domain"],
        path=found["path"],
        expires=found["expires"] if (found.get("expires") or 0) > 0 else None,
        secure=found["secure"],
        http_only=found["httpOnly"],
    )
