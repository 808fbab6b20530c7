"""URLs as a browser resolves them, and the key under which two spellings are one page.

Apart from ``resolve`` and ``parse_seed``, everything here takes a URL that one of those returned.
"""

import fnmatch
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING
from urllib.parse import quote_from_bytes

from ada_url import join_url, normalize_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

DEFAULT_STRIP_PARAMS = (
    # Campaign and click tracking.
    *("utm_*", "gclid", "gclsrc", "gad_source", "dclid", "gbraid", "wbraid", "srsltid", "_ga"),
    *("_gl", "fbclid", "igshid", "msclkid", "yclid", "twclid", "ttclid", "mc_cid", "mc_eid"),
    *("_hsenc", "_hsmi", "mkt_tok", "pk_campaign", "pk_kwd", "mtm_*"),
    # Sessions. A short `sid` is as often the number of a story or a shop.
    *("jsessionid", "phpsessid", "aspsessionid*", "sessionid", "sessid", "cfid", "cftoken"),
    *("oscsid", "zenid", "sid=" + "[0-9a-f]" * 32),
)

_AUTHORITY = re.compile(r"([^:/?#]+://)(?:[^/?#]*@)?([^/?#]*)")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_NOT_PLAIN = re.compile(r"[^\w./:~-]", re.ASCII).search
_ESCAPE_OR_UNSAFE = re.compile(r"%[0-9a-fA-F]{2}|[^\w.~!$&'()*+,;=:@/?-]", re.ASCII)
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII).match
_PATH_PARAM = re.compile(r";([^;/=]+=[^;/]*)")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """Where a link on a page in ``encoding`` leads, or ``None`` if not to an http(s) URL.

    The fragment is dropped unless it is a route of a single-page application.
    """
    if not href.isascii() and not encoding.startswith("utf"):
        href = _encode_query(href, encoding)
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    if not url.startswith(("https://", "http://")):
        return None
    address, _, fragment = url.partition("#")
    return url if is_route(fragment) else address


def is_route(fragment: str) -> bool:
    """A bare ``#/`` or ``#!`` is not one: it is the application's home, or a placeholder."""
    return fragment.startswith(("/", "!")) and fragment not in ("/", "!", "!/")


def has_scheme(text: str) -> bool:
    """``localhost:8000`` has none."""
    return _SCHEME.match(text) is not None


def parse_seed(text: str) -> str:
    """The absolute URL that a person means by ``text``. Raises ``ValueError`` with the cause."""
    text = text.strip()
    if not text:
        raise ValueError("the URL is empty")
    if scheme := _SCHEME.match(text):
        if scheme[1].lower() not in ("http", "https"):
            raise ValueError(f'only http and https URLs can be crawled, not "{scheme[0]}"')
    else:
        text = text.removeprefix("//")
        host = re.split(r"[/?#\\]", text, maxsplit=1)[0]
        if "@" in host:
            raise ValueError("this looks like an e-mail address; if it is a URL, add https://")
        # The URL standard would read "42" and "3.14" as IP addresses.
        if re.fullmatch(r"https?|\.*|\d+(?:\.\d+){0,2}\.?(?::\d+)?", host, re.IGNORECASE):
            raise ValueError("the URL has no host name")
        text = f"https://{text}"
    try:
        url = normalize_url(text)
    except ValueError:
        raise ValueError("the URL's host name or port is not valid") from None
    address, _, fragment = url.partition("#")
    return url if is_route(fragment) else address


class UrlCanonicaliser:
    """Gives the spellings of one page the same key, which is itself a URL.

    ``strip_params`` are globs for names of parameters, in the query or after a ``;`` in the path,
    and ignore case. A glob with ``=`` in it must match the value too.
    """

    def __init__(
        self, strip_params: Sequence[str] = DEFAULT_STRIP_PARAMS, merge_trailing_slash: bool = False
    ) -> None:
        self._stripped_name = _any_glob([glob for glob in strip_params if "=" not in glob]).match
        self._stripped_pair = _any_glob([glob for glob in strip_params if "=" in glob]).match
        self._merge_trailing_slash = merge_trailing_slash

    def __call__(self, url: str) -> str:
        if not _NOT_PLAIN(url) and not (self._merge_trailing_slash and url.endswith("/")):
            return url
        origin, rest = split_origin(url)
        rest, _, fragment = rest.partition("#")
        path, _, query = _ESCAPE_OR_UNSAFE.sub(_normalise_escape, rest).partition("?")
        if ";" in path:
            path = _PATH_PARAM.sub(lambda param: param[0] if self._keeps(param[1]) else "", path)
        if self._merge_trailing_slash:
            path = path.rstrip("/")
        key = origin + (path or "/")
        if pairs := [pair for pair in query.replace("%20", "+").split("&") if self._keeps(pair)]:
            # By name alone: the order of one name's values can matter to the server.
            pairs.sort(key=lambda pair: pair.partition("=")[0])
            key += "?" + "&".join(pairs)
        return f"{key}#{fragment}" if is_route(fragment) else key

    def _keeps(self, pair: str) -> bool:
        name = pair.partition("=")[0]
        return bool(pair) and not (self._stripped_name(name) or self._stripped_pair(pair))


def host_of(url: str) -> str:
    """The host name, with the port unless that is the scheme's own."""
    match = _AUTHORITY.match(url)
    return match[2] if match else ""


def origin_of(url: str) -> str:
    return split_origin(url)[0]


def split_origin(url: str) -> tuple[str, str]:
    """The origin, and everything from the path on."""
    match = _AUTHORITY.match(url)
    return (match[1] + match[2], url[match.end() :]) if match else ("", url)


def without_credentials(url: str) -> str:
    return "".join(split_origin(url)) if "@" in url else url


@lru_cache(maxsize=4096)
def registered_domain(hostname: str) -> str:
    """``shop.example.co.uk`` gives ``example.co.uk``. An address or a lone name gives itself."""
    # Loading the list takes a tenth of a second, which addresses and lone names can spare.
    if "." not in hostname or hostname.replace(".", "").isdigit():
        return hostname
    parts = _public_suffixes()(hostname)
    if parts.suffix:
        return parts.top_domain_under_public_suffix or hostname
    if parts.ipv4 or parts.ipv6:
        return hostname
    # The list's own default rule: an unlisted last label, such as .internal, is a suffix.
    return ".".join(hostname.rstrip(".").split(".")[-2:])


def has_public_suffix(hostname: str) -> bool:
    return bool(_public_suffixes()(hostname).suffix)


def is_public_suffix(domain: str) -> bool:
    return not _public_suffixes()(domain).domain


def page_id(key: str) -> int:
    """A key's signed 64-bit hash, which fits a database's integer column."""
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True)


@cache
def _public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # Private suffixes count, or one user's pages on github.io would be everyone's.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def _any_glob(globs: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)", re.IGNORECASE)


def _normalise_escape(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) == 1:
        return quote_from_bytes(found.encode(errors="replace"))
    character = chr(int(found[1:], 16))
    return character if _UNRESERVED(character) else found.upper()


def _encode_query(href: str, encoding: str) -> str:
    """Browsers send a path in UTF-8 but a query in the page's encoding. Ada knows only UTF-8."""

    def escape(character: str) -> str:
        try:
            return quote_from_bytes(character.encode(encoding))
        except UnicodeError:
            return f"%26%23{ord(character)}%3B"

    def escape_run(run: re.Match[str]) -> str:
        try:
            # Whole if it can be, since ISO-2022-JP shifts in and out once for a run.
            return quote_from_bytes(run[0].encode(encoding))
        except UnicodeError:
            return "".join(map(escape, run[0]))

    address, hash_mark, fragment = href.partition("#")
    path, question_mark, query = address.partition("?")
    return path + question_mark + _NON_ASCII.sub(escape_run, query) + hash_mark + fragment


def asset_id(page: int) -> int:
    """The id for checking a URL as an asset, given its ``page_id``.

    The two differ because one page may link to what another loads, and checking a URL must not
    count as crawling it.
    """
    return page_id(f"asset {page}")
