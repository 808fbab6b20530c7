"""Decides which URLs belong to a crawl: its scope, its filters, and what it never wants."""

import re
from collections.abc import Iterable
from typing import Literal
from urllib.parse import unquote

from crawler_project.web.urls import UrlCanonicaliser, host_of, registered_domain, split_origin

_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]{1,4}$", re.IGNORECASE)
# A whole path segment or parameter, so that /blog/how-to-log-out and /catalog-outlet are pages.
_LOGOUT = re.compile(
    r"(?:[/?&=]|special(?::|%3a))(?:(?:do|user|account|customer|auth|session)[-_.]?)?"
    r"(?:(?:log|sign)[-_]?(?:out|off)|abmelden|ausloggen|deconnexion|cerrar[-_]sesion|uitloggen)"
    r"(?:\.\w+)?(?:$|[/?&=;#])",
    re.IGNORECASE,
)
_MEDIA = re.compile(
    r"(?:video|audio|image|font|model)/|application/(?:x-|vnd\.)?(?:"
    r"zip|zip-compressed|g?tar|gzip|bzip2?|xz|lzma|zstd|7z-compressed|rar|rar-compressed"
    r"|compress|compressed|java-archive|ms-cab-compressed"
    r"|iso9660-image|cd-image|apple-diskimage|raw-disk-image|qemu-disk|efi\.(?:iso|img)"
    r"|msdownload|msdos-program|msi|executable|microsoft\.portable-executable|wasm"
    r"|debian\.binary-package|debian-package|rpm|redhat-package-manager|android\.package-archive"
    r"|ogg|mp4|mxf|shockwave-flash|font-\w+|ms-fontobject"
    r")\s*(?:;|$)",
    re.IGNORECASE,
)
_canonicalise = UrlCanonicaliser(strip_params=("jsessionid",))


class CrawlScope:
    """The URLs that a crawl may follow, given its seeds.

    ``host`` is a seed's host, with and without ``www``, by either scheme, on the same port.
    ``path`` is what lies under a seed's folder there, and ``domain`` is every host under its
    registered domain.
    """

    def __init__(self, kind: Literal["host", "path", "domain", "any"]) -> None:
        self.kind = kind
        self._folders: dict[str, set[str]] = {}

    def add(self, seed_url: str) -> None:
        if self.kind != "any":
            folders = self._folders.setdefault(self._site(seed_url), set())
            if self.kind == "path":
                folders.add(_folder(_path(seed_url)))

    def __contains__(self, url: str) -> bool:
        if self.kind == "any":
            return True
        folders = self._folders.get(self._site(url))
        if folders is None or self.kind != "path":
            return folders is not None
        path = _path(url) + "/"
        return any(path[: slash.end()] in folders for slash in re.finditer("/", path))

    def covers_host(self, host: str) -> bool:
        return self.kind == "any" or self._site(f"https://{host}") in self._folders

    def _site(self, url: str) -> str:
        host = host_of(url)
        if self.kind != "domain":
            return host.removeprefix("www.")
        if host.startswith("["):
            return host
        name, colon, port = host.partition(":")
        return registered_domain(name) + colon + port


class UrlFilter:
    """Matches URLs against substrings, or regular expressions written after ``re:``.

    A filter with no patterns is false, and matches nothing.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def matches(self, url: str) -> bool:
        """Try ``url`` as it is and unescaped, since people write ``/café`` in a filter."""
        forms = (url, unquote(url)) if "%" in url else (url,)
        return any(pattern.search(form) for form in forms for pattern in self._patterns)


def is_logout(url: str) -> bool:
    """Whether fetching ``url`` is likely to end a signed-in session."""
    return _LOGOUT.search(split_origin(url)[1]) is not None


def is_media(content_type: str) -> bool:
    """Whether this is the type of a picture, recording, font, archive, program or disk image."""
    return _MEDIA.match(content_type.lstrip()) is not None


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern[3:] if pattern.startswith("re:") else re.escape(pattern))
    except re.error as error:
        raise ValueError(f'"{pattern}" is not a valid regular expression: {error}') from None


def _path(url: str) -> str:
    return split_origin(_canonicalise(url.partition("#")[0].partition("?")[0]))[1]


def _folder(path: str) -> str:
    """``/docs``, ``/docs/`` and ``/docs/index.html`` all stand for ``/docs/``."""
    if path.endswith("/") or _FILE_NAME.search(path):
        return path[: path.rindex("/") + 1]
    return path + "/"
