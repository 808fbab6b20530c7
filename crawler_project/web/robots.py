"""robots.txt by RFC 9309. Protego matches the rules, and this module chooses their group."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from protego import Protego

MAX_BYTES = 500 * 1024
"""How much of a file is read: the least that section 2.5 allows."""

_TOKEN = re.compile(r"[\w-]*", re.ASCII)
_COMPATIBLE = re.compile(r"\bcompatible;\s*(?!MSIE)([\w-]+)", re.ASCII | re.IGNORECASE)
_BOM = re.compile(rb"\A\xef(?:\xbb\xbf?)?")
_WIDE = {
    "utf-32-le": re.compile(rb"\xff\xfe\0\0|(?:[^\0]\0\0\0){2}"),
    "utf-32-be": re.compile(rb"\0\0\xfe\xff|(?:\0\0\0[^\0]){2}"),
    "utf-16-le": re.compile(rb"\xff\xfe|(?:[^\0]\0){2}"),
    "utf-16-be": re.compile(rb"\xfe\xff|(?:\0[^\0]){2}"),
}
"""How a file in each of these encodings starts, with a byte order mark or without."""
_NON_ASCII = re.compile(rb"[\x80-\xff]")
_NO_BREAK_SPACE = b"\xc2\xa0"
_LINE = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<sitemap>site-?maps?)"
    r"|(?P<rule>allow|diss?all?ow|diasllow|disallaw|crawl[- ]delay))"
    r"(?:\s*:|\s)(?P<value>[^#]*)",
    re.IGNORECASE,
)


@lru_cache(64)
def product_token(agent: str) -> str:
    """The name that robots.txt knows a ``User-Agent`` by, in lower case."""
    token = _leading_token(agent.strip())
    named = _COMPATIBLE.search(agent) if token == "mozilla" else None
    return named[1].lower() if named else token


@dataclass(frozen=True, slots=True)
class RobotsRules:
    """What one robots.txt says to one agent. The groups for other agents are not kept."""

    _rules: tuple[Protego, ...] = ()
    delay: float | None = None
    sitemaps: list[str] = field(default_factory=list)
    """As written, so possibly relative to the file's own URL."""

    @classmethod
    def parse(cls, body: bytes, agent: str) -> Self:
        """Read any bytes at all. ``agent`` is the whole ``User-Agent``."""
        token = product_token(agent)
        groups: dict[str, list[str]] = {}
        sitemaps = []
        addressed: set[str] = set()
        in_rules = False
        for line in filter(None, map(_LINE.match, _lines(body))):
            value = line["value"].strip()
            if line["sitemap"]:
                sitemaps.append(value)
            elif line["rule"]:
                in_rules = True
                for name in addressed:
                    groups[name].append(f"{line['rule']}: {value}")
            else:
                if in_rules:
                    addressed, in_rules = set(), False
                name = "*" if value.split()[:1] == ["*"] else _leading_token(value)
                if name and name in ("*", token):
                    addressed.add(name)
                    groups.setdefault(name, [])
        ours = groups.get(token, groups.get("*", []))
        rules = Protego.parse("\n".join(["user-agent: *", *ours]))
        restricts = any(rule[:2].lower() == "di" and not rule.endswith(": ") for rule in ours)
        sitemaps = list(dict.fromkeys(filter(None, sitemaps)))
        return cls((rules,) if restricts else (), rules.crawl_delay("*"), sitemaps)

    @classmethod
    def for_all(cls, body: bytes, agents: Iterable[str]) -> Self:
        """What is allowed to every one of the agents, since any of them may make a request."""
        each = [cls.parse(body, token) for token in set(map(product_token, agents))]
        rules = tuple(rules for robots in each for rules in robots._rules)
        return cls(rules, max(robots.delay or 0 for robots in each) or None, each[0].sitemaps)

    def allows(self, url: str) -> bool:
        return not self._rules or all(rules.can_fetch(url, "*") for rules in self._rules)


ALLOW_ALL = RobotsRules()


def _leading_token(text: str) -> str:
    match = _TOKEN.match(text)
    return match[0].lower() if match else ""


def _lines(body: bytes) -> list[str]:
    if wide := next((name for name, start in _WIDE.items() if start.match(body)), None):
        body = body[: 4 * MAX_BYTES + 8].decode(wide, "replace").encode()
    lines = _BOM.sub(b"", body[:MAX_BYTES]).splitlines()
    if body[MAX_BYTES : MAX_BYTES + 1] not in b"\r\n" and body[MAX_BYTES - 1] not in b"\r\n":
        # Half a rule would forbid more than the whole one.
        del lines[-1]
    # Rules pasted from a web page have no-break spaces after their colons.
    lines = [line.replace(b":" + _NO_BREAK_SPACE, b": ") for line in lines]
    # Rules are compared as octets, so escaping them is right in every encoding.
    return [_NON_ASCII.sub(lambda byte: b"%%%02X" % ord(byte[0]), line).decode() for line in lines]
