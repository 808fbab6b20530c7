"""The URL in one cell or line, without what a person or a program put around it."""

import re

from crawler_project.web.urls import has_scheme, host_of, parse_seed, split_origin

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_BULLET = re.compile(r"\A(?:[-*•]|\d+[.)])\s+")
_COMMENT = re.compile(r"\s#(?:[\s\w]|$)")
_WRAPPED = re.compile(
    r"""["“](.+)["”] | ['‘](.+?)['’]? | <(.+)> | `(.+)` | \[[^\]]*\]\((.+)\)
    | =HYPERLINK\("([^"]+)".*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_BARE = re.compile(r"https?://[\w.:-]+(?:/[!-~]*)?(?<![,;])", re.ASCII).fullmatch
_HOST = re.compile(
    r"(?:https?://(?:[^\s/@]*@)?(?:[\w.%-]+|\[[\da-f:.]+\])"
    r"|(?://)?(?:(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?|\d{1,3}(?:\.\d{1,3}){3}|localhost"
    r"|\[[\da-f:.]+\]|[a-z][\w-]*(?=:\d)))(?::\d+)?(?:[/?#\\]|$)",
    re.IGNORECASE,
).match


def unwrap(cell: str) -> str:
    """``cell`` without bullets, quotes, brackets, or a comment at its end."""
    if _BARE(cell):
        return cell
    text = _BULLET.sub("", cell.translate(_INVISIBLE).strip())
    text = _COMMENT.split(text, maxsplit=1)[0].rstrip(",; \t")
    match = _WRAPPED.fullmatch(text)
    return match[match.lastindex or 0].strip() if match else text


def looks_like_url(cell: str) -> bool:
    return _HOST(unwrap(cell)) is not None


def read_url(cell: str) -> tuple[str, bool]:
    """The URL, and whether its scheme is a guess. Raises ``ValueError`` with the cause."""
    text = unwrap(cell)
    guessed = not has_scheme(text)
    # Stricter than for a seed: in a list, a lone word is a note and not a host.
    if guessed and text and not _HOST(text):
        raise ValueError("this is not a URL")
    url = parse_seed(text)
    if re.search(r"[,;\"'()]", host_of(url)):
        raise ValueError("the URL's host name is not valid")
    return url, guessed


def alternatives(url: str) -> list[str]:
    """What to try, in order, when ``url`` was guessed to be https and could not be reached."""
    host, rest = host_of(url), split_origin(url)[1]
    hosts = [host]
    if re.fullmatch(r"(?!www\.).+\.[a-z][\w-]*(?::\d+)?", host):
        hosts.append(f"www.{host}")
    return [f"{scheme}://{name}{rest}" for scheme in ("https", "http") for name in hosts][1:]
