"""The user's proxies: which one a request takes, and which are out of use for now."""

import asyncio
import itertools
import logging
import random
import re
import time
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from scrapy import Request
from scrapy.utils.url import add_http_if_no_scheme

from crawler_project.errors import PageError, UsageError
from crawler_project.network.dial import ProbeResult, UpstreamProxy
from crawler_project.web.text_files import read_text

logger = logging.getLogger(__name__)

MAX_REST = 60
_VENDOR_FORM = re.compile(r"(\w+://)?([\w.-]+:\d+):([^:]+):(.*)")
_USUAL_FORM = re.compile(
    r"(\w+://)?(?:([^:]*)(?::(.*))?@)?((?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d+)?)/?"
)
_EXPECTED = "expected http://user:password@host:port, socks5://… or host:port:user:password"


def read_proxies(path: Path) -> list[str]:
    """The URLs in a file of proxies. No error quotes the file: it holds passwords."""
    text = read_text(path, "the proxies", 256, "list fewer")
    urls = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (line := re.sub(r"(^|\s)#.*", "", line).strip().strip("\"'\x1a")):
            continue
        try:
            urls.append(parse_proxy(line))
        except ValueError as error:
            raise UsageError(f"{path}:{number}: {error}") from None
    if not urls:
        raise UsageError(f"{path}: there are no proxies in this file")
    return list(dict.fromkeys(urls))


def parse_proxy(line: str) -> str:
    """Credentials may be escaped or not, since people paste them as their vendor shows them."""
    if vendor := _VENDOR_FORM.fullmatch(line):
        scheme, address, user, password = vendor.groups()
    elif usual := _USUAL_FORM.fullmatch(line):
        scheme, user, password, address = (unquote(part or "") for part in usual.groups())
    else:
        raise ValueError(_EXPECTED)
    if not (user + password).isascii():
        raise ValueError("a proxy's user name and password must be ASCII")
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    if not scheme and ":" not in address.rpartition("]")[2]:
        # A lone word is more likely a heading than a proxy.
        if not login and not re.search(r"\w\.\w|]", address):
            raise ValueError(_EXPECTED)
        address += ":1080"
    # Vendors write socks5://, and expect to be given names.
    scheme = (scheme or "http://").lower().replace("socks5:", "socks5h:")
    url = f"{scheme}{login}{address}"
    try:
        UpstreamProxy.from_url(url)
    except PageError:
        raise ValueError(_EXPECTED) from None
    return url


@dataclass(slots=True)
class _ProxyHealth:
    failures: int = 0
    refuses: bool = False
    check: asyncio.Task[None] | None = None
    """Runs for as long as the proxy is out of use."""


class ProxyPool:
    """Rotates among the user's proxies, and leaves out those that are failing."""

    def __init__(
        self,
        path: Path | None,
        rotation: Literal["per_request", "per_domain", "sticky", "random"],
        source: str | None = None,
    ) -> None:
        self.source = source or ("proxy.list" if path else "the proxies argument")
        """Where the user named them."""
        self.has_worked = False
        self.last_failure = ""
        self.down_since: float | None = None
        """When the last proxy failed, unless one has carried a request since."""
        self._path = path
        self._rotation = rotation
        self._version = self._file_version()
        self._health = {url: _ProxyHealth() for url in read_proxies(path)} if path else {}
        self._added: list[str] = []
        self._turns = itertools.count()
        self._sticky: str | None = None

    def __len__(self) -> int:
        return len(self._health)

    @property
    def all_refuse(self) -> bool:
        """Whether each proxy has turned down its credentials, or cannot be used at all."""
        return all(health.refuses for health in self._health.values())

    def add(self, urls: Sequence[str]) -> None:
        """These stay, whatever becomes of the file."""
        self._added += urls
        for url in urls:
            self._health.setdefault(url, _ProxyHealth())

    def pick(self, host: str) -> str | None:
        """The proxy for a request to ``host``, or ``None`` while all are out of use."""
        healthy = [url for url, health in self._health.items() if health.check is None]
        if not healthy:
            self.down_since = self.down_since or time.monotonic()
            return None
        if self._rotation == "per_request":
            return healthy[next(self._turns) % len(healthy)]
        if self._rotation == "per_domain":
            # Rendezvous hashing: a host keeps its proxy when others come and go.
            return max(healthy, key=lambda url: blake2b(f"{host} {url}".encode()).digest())
        if self._rotation == "random":
            return random.choice(healthy)
        if self._sticky not in healthy:
            self._sticky = healthy[0]
        return self._sticky

    def worked(self, url: str) -> None:
        self.down_since, self.has_worked = None, True
        if health := self._health.get(url):
            health.failures, health.refuses = 0, False

    def failed(self, url: str, cause: str, *, refused: bool = False) -> None:
        health = self._health.get(url)
        if health and health.check is None:
            self.last_failure, health.refuses = cause, refused
            if not health.failures and not self.all_refuse:
                logger.warning("Resting a proxy from %s: %s", self.source, cause)
            upstream = UpstreamProxy.from_url(url, tls=True)
            health.check = asyncio.create_task(_recover(upstream, health))

    def reread(self) -> None:
        """Take up the list again if its file has changed. A broken file changes nothing."""
        if self._path and (version := self._file_version()) != self._version:
            self._version = version
            try:
                urls = dict.fromkeys([*read_proxies(self._path), *self._added])
            except UsageError as error:
                logger.warning("Keeping the proxies that are in use: %s", error)
                return
            before = self._health
            self._health = {url: before.pop(url, _ProxyHealth()) for url in urls}
            _cancel_checks(before)

    def close(self) -> None:
        _cancel_checks(self._health)

    def _file_version(self) -> tuple[int, int] | None:
        if self._path is None:
            return None
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size


async def _recover(upstream: UpstreamProxy, health: _ProxyHealth) -> None:
    while True:
        await asyncio.sleep(min(MAX_REST, 2 ** min(health.failures, 10)))
        health.failures += 1
        # Some working proxies hang up on a probe, so then a request has to tell.
        if await upstream.probe() in (ProbeResult.ANSWERS, ProbeResult.HANGS_UP):
            health.check = None
            return


def _cancel_checks(proxies: dict[str, _ProxyHealth]) -> None:
    for health in proxies.values():
        if health.check:
            health.check.cancel()


def for_scrapy(url: str) -> str:
    """The URL from which Scrapy, which encodes credentials as Latin-1, sends the escaped bytes."""
    return re.sub("%[89A-F].", lambda byte: quote(unquote(byte[0], "latin-1")), url)


def proxy_of(request: Request) -> str | None:
    """The request's proxy with its credentials, which Scrapy has moved into a header."""
    proxy: str | None = request.meta.get("proxy")
    header = request.headers.get("Proxy-Authorization")
    proxy = proxy and add_http_if_no_scheme(proxy)
    if not proxy or not header:
        return proxy
    user, _, password = b64decode(header.split()[-1]).partition(b":")
    scheme, mark, address = proxy.rpartition("://")
    return f"{scheme}{mark}{quote(user, safe='')}:{quote(password, safe='')}@{address}"
