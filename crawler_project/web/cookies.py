"""``cookies.txt`` as browser extensions and curl save it, which ``MozillaCookieJar`` refuses."""

import re
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any

from crawler_project.errors import UsageError
from crawler_project.web.text_files import read_text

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
        cookies.append(_cookie(fields, http_only))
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
