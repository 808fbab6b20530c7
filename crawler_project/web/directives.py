"""What a page asks of its reader through headers and meta tags: robots rules and refreshes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

REDIRECT_STATUSES = (301, 302, 303, 307, 308)

_RULES = {"noindex": ("noindex",), "nofollow": ("nofollow",), "none": ("noindex", "nofollow")}
# These are written `name: value`, as an agent's prefix is, and the value may be the word "none".
_RULE_WITH_VALUE = re.compile(r"(?:max-[\w-]+|unavailable_after)\s*:\s*[^\s,;]*")
_AGENT_PREFIX = re.compile(r"\s*([a-z][\w-]*)\s*:")
_REFRESH = re.compile(r"\s*(?=[\d.])(\d*)[\d.]*(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?)", re.I)


class MetaRefresh(NamedTuple):
    """A ``Refresh`` header or meta tag: the seconds to wait, and the URL to go to then."""

    delay: float
    url: str


def parse_rules(content: str) -> Iterator[str]:
    """``noindex`` and ``nofollow``, as far as a robots meta tag's content asks for them."""
    for word in re.split(r"[\s,;]+", _RULE_WITH_VALUE.sub("", content.lower())):
        yield from _RULES.get(word, ())


def header_rules(header: str, agent_token: str) -> Iterator[str]:
    """The same for ``X-Robots-Tag``, where ``name:`` addresses what follows to one agent."""
    if not header:
        return
    ours = True
    for part in _RULE_WITH_VALUE.sub("", header.lower()).split(","):
        if prefix := _AGENT_PREFIX.match(part):
            ours = prefix[1] in (agent_token, "robots")
            part = part[prefix.end() :]
        if ours:
            yield from parse_rules(part)


def parse_refresh(value: str) -> MetaRefresh | None:
    """A ``Refresh`` value by the HTML standard. The URL is as written, and empty for a reload."""
    match = _REFRESH.match(value)
    if not match:
        return None
    url = value[match.end() :]
    if url.startswith(("'", '"')):
        url = url[1:].partition(url[0])[0]
    return MetaRefresh(float(match[1] or 0), url.strip())
