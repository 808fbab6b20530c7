"""``cookies.txt`` as browser extensions and curl save it, which ``MozillaCookieJar`` refuses."""

import logging
import re
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any

from crawler_project.errors import UsageError
from crawler_project.web.text_files import read_text

logger = logging.getLogger(__name__)

_HTTP_ONLY = "#HttpOnly_"
_FIX = "export the cookies again in the Netscape cookies.txt format"
# Tabs are tried first, because only with them can a name be empty or a path hold a space.
_LAYOUTS = [
    re.compile(
        rf"(?P<domain>\S+){gap}(?P<subdomains>TRUE|FALSE){gap}(?P<path>{field}){gap}"
        rf"(?P<secure>TRUE|FALSE){gap}(?P<expires>-?\d{{0,20}})(?:\.\d*)?{gap}"
        rf"(?P<name>{field})(?:{gap}(?P<value>.*))?",
        re.IGNORECASE,
    )
    for gap, field in ((r"\t", r"[^\t]*"), (r"[ \t]++", r"\S+"))
]
_REFUSED = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
_MAX_BYTES = 4096
# A jar holds text, so a byte that is not UTF-8 is kept as a character of the last private plane.
_TO_PRIVATE = {0xDC00 + byte: 0x10FF00 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE = {private: escape for escape, private in _TO_PRIVATE.items()}


def is_acceptable(name: str, value: str | None, *attributes: str) -> bool:
    """Whether a browser would keep the cookie. Servers refuse a request that has another kind."""
    pair = name + (value or "")
    return len(pair) <= _MAX_BYTES and not _REFUSED.search(pair + "".join(attributes))


def escape_bytes(header: bytes) -> bytes:
    """Valid UTF-8, from which ``restore_bytes`` gives the header back."""
    return header.decode(errors="surrogateescape").translate(_TO_PRIVATE).encode()


def restore_bytes(header: bytes) -> bytes:
    return header.decode().translate(_FROM_PRIVATE).encode(errors="surrogateescape")


def read_cookies_txt(path: Path) -> list[Cookie]:
    """The file's cookies, expired ones too. No error quotes the file: it holds secrets."""
    text = read_text(path, "the cookies", 16, _FIX)
    if text.lstrip().startswith(("[", "{")):
        raise UsageError(f"{path}: this is JSON; {_FIX}")
    cookies = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip()
        http_only = line.startswith(_HTTP_ONLY)
        line = line.removeprefix(_HTTP_ONLY)
        if not line or line.startswith("#"):
            continue
        fields = _LAYOUTS[0].fullmatch(line) or _LAYOUTS[1].fullmatch(line)
        if not fields:
            raise UsageError(
                f"{path}:{number}: expected a domain, TRUE or FALSE, a path, TRUE or FALSE, "
                f"an expiry time, a name and a value; {_FIX}"
            )
        cookie = _cookie(fields, http_only)
        if is_acceptable(cookie.name, cookie.value, cookie.domain, cookie.path):
            cookies.append(cookie)
        else:
            logger.warning("%s:%d: left out, for its size or a control character", path, number)
    if not cookies:
        raise UsageError(f"{path}: there are no cookies in this file; sign in, and {_FIX}")
    return cookies


def _cookie(fields: re.Match[str], http_only: bool) -> Cookie:
    domain = fields["domain"].lower()
    if fields["subdomains"].upper() == "TRUE" or domain.startswith("."):
        domain = "." + domain.lstrip(".")
    # Exporters mark a session cookie with 0, with -1 or with nothing.
    expires = max(int(fields["expires"].rstrip("-") or 0), 0)
    value, path = (fields["value"] or "").strip(), fields["path"] or "/"
    secure = fields["secure"].upper() == "TRUE"
    return jar_cookie(fields["name"], value, domain, path, expires, secure, http_only)


def jar_cookie(
    name: str, value: str, domain: str, path: str, expires: Any, secure: bool, http_only: bool
) -> Cookie:
    """A ``domain`` with a leading dot covers subdomains. ``expires`` is a timestamp, or false."""
    subdomains = domain.startswith(".")
    return Cookie(
        version=0,
        name=name,
        value=value,
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=subdomains,
        domain_initial_dot=subdomains,
        path=path,
        path_specified=True,
        secure=secure,
        expires=int(expires) if expires else None,
        discard=not expires,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if http_only else {},
    )
