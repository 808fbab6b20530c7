"""Which addresses a job may connect to, so that a page cannot lead it inside the network."""

import asyncio
import contextlib
import logging
import os
import socket
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from scrapy.crawler import Crawler

from crawler_project.errors import PageError
from crawler_project.job.run import JobRun, shared
from crawler_project.network.environment import ProxyEnvironment
from crawler_project.reasons import Reason

logger = logging.getLogger(__name__)

Resolver = Callable[[str, int], Awaitable[Sequence[str]]]
"""Gives the addresses of a host name and port, or raises ``OSError``."""

BindAddress = tuple[str, int]

CACHE_SECONDS = 60
CACHE_HOSTS = 10_000
MAX_LOOKUPS = 256

_PRIVATE = [
    ip_network(block)
    for block in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")
]
_NAT64 = ip_network("64:ff9b::/96")
_FAKE_IP = ip_network("198.18.0.0/15")
_FAKE_IP_ADVICE = (
    f"Some VPNs and proxy apps give every name an address in {_FAKE_IP}. "
    f"If yours does, set http.allow_networks={_FAKE_IP}"
)


def zone_of(address: str) -> str | None:
    """The non-public network that an address is in, or ``None`` for a public address.

    That is ``loopback``, ``private``, or else the address itself: a seed at one link-local
    address is no reason to open the others, where cloud machines keep their credentials.
    """
    ip = _unwrapped(ip_address(address))
    if ip.is_loopback:
        return "loopback"
    if any(ip in block for block in _PRIVATE):
        return "private"
    site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    if site_local or ip.is_multicast or ip.is_reserved or not ip.is_global:
        return str(ip)
    return None


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(ip, IPv4Address):
        return ip
    if ip in _NAT64:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour or ip


class AddressGuard:
    """Resolves host names, and refuses non-public addresses unless the job's seeds are there.

    With ``public_only`` it refuses them even then. ``allow_networks`` count as public.
    """

    def __init__(
        self,
        allow_private: bool = False,
        resolver: Resolver | None = None,
        *,
        public_only: bool = False,
        allow_networks: Sequence[IPv4Network | IPv6Network] = (),
        source: BindAddress | None = None,
        environment: ProxyEnvironment | None = None,
    ) -> None:
        self.environment = ProxyEnvironment({}) if environment is None else environment
        """The proxy variables that the job's connections obey."""
        self.source = source
        """The local address that the job's connections are made from."""
        self.opened: Callable[[str], None] = lambda zone: None
        """Is told of each network that a seed turns out to be in."""
        self._allow_private = allow_private
        self._public_only = public_only
        self._allow_networks = allow_networks
        self._has_named_vpn = False
        self._resolver = resolver or _SystemResolver()
        self._seeds = _NameSet()
        self._open_zones: set[str | None] = {None}
        self._lookups: OrderedDict[str, tuple[float, asyncio.Task[Sequence[str]]]] = OrderedDict()

    def trust(self, hostname: str) -> None:
        """Mark the host of a seed. It may be anywhere, and opens the network that it is in."""
        name = _bare(hostname)
        self._seeds.add(name)
        if is_address(name):
            self.open_zones([self._zone_of(name)])

    def open_zones(self, zones: Iterable[str | None]) -> None:
        for zone in zones:
            if zone and zone not in self._open_zones and not self._public_only:
                self._open_zones.add(zone)
                self.opened(zone)

    async def resolve(self, hostname: str, port: int) -> list[str]:
        """The addresses to connect to. Raises ``PageError``: ``PRIVATE_ADDRESS`` or ``DNS``.

        Connect to these and not to the name, which may resolve elsewhere a second time.
        """
        name = _bare(hostname)
        addresses = [name] if is_address(name) else await self._addresses(name, port)
        if self._allow_private:
            return list(addresses)
        if name in self._seeds:
            self.open_zones(map(self._zone_of, addresses))
        if allowed := [one for one in addresses if self._zone_of(one) in self._open_zones]:
            return allowed
        if not is_address(name) and any(_unwrapped(ip_address(a)) in _FAKE_IP for a in addresses):
            detail = f"{name} has an address that is not public. {_FAKE_IP_ADVICE}"
            if not self._has_named_vpn:
                self._has_named_vpn = True
                logger.warning("The address guard refuses a host: %s", detail)
            raise PageError(Reason.PRIVATE_ADDRESS, detail)
        if self._public_only:  # Whoever chose the URL is not to learn the address.
            raise PageError(Reason.PRIVATE_ADDRESS, f"{name} is not public (http.public_only)")
        raise PageError(
            Reason.PRIVATE_ADDRESS,
            f"{name} is at {addresses[0]}, which is not public, and no seed of the job is there",
        )

    async def screen(self, hostname: str, port: int) -> None:
        """Check a host that a proxy will connect to.

        The proxy may know names that we do not. Only ``public_only`` refuses those.
        """
        if self._allow_private:
            return
        try:
            await self.resolve(hostname, port)
        except PageError as error:
            if error.reason is not Reason.DNS or self._public_only:
                raise

    async def is_resolvable(self, hostname: str) -> bool:
        """Whether the resolver knows the name now, whatever is cached."""
        try:
            return bool(await self._resolver(hostname, 0))
        except OSError:
            return False

    def _zone_of(self, address: str) -> str | None:
        zone = zone_of(address)
        if zone and any(_unwrapped(ip_address(address)) in one for one in self._allow_networks):
            return None
        return zone

    async def _addresses(self, name: str, port: int) -> Sequence[str]:
        now = time.monotonic()
        expires, lookup = self._lookups.get(name, (0, None))
        if lookup is None or expires < now:
            lookup = asyncio.create_task(self._look_up(name, port))
            # Everyone who waited for the answer may have been cancelled by then.
            lookup.add_done_callback(lambda done: done.cancelled() or done.exception())
            self._lookups[name] = (now + CACHE_SECONDS, lookup)
            self._lookups.move_to_end(name)
            if len(self._lookups) > CACHE_HOSTS:
                self._lookups.popitem(last=False)
        return await asyncio.shield(lookup)

    async def _look_up(self, name: str, port: int) -> Sequence[str]:
        try:
            if addresses := await self._resolver(name, port):
                return addresses
            raise OSError("no address")
        except (OSError, UnicodeError) as error:
            # Failures are not kept: a retry must notice that the network is back.
            self._lookups.pop(name, None)
            raise PageError(Reason.DNS, f"{name}: {error}") from error


def _bare(hostname: str) -> str:
    return hostname.strip("[]").lower()


def is_address(name: str) -> bool:
    if ":" not in name and not name[-1:].isdigit():
        return False
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


class _NameSet:
    """Eight bytes for each name, where a set of strings takes over a hundred."""

    def __init__(self) -> None:
        self._buckets: defaultdict[int, bytearray] = defaultdict(bytearray)

    def add(self, name: str) -> None:
        bucket, digest = self._place(name)
        if digest not in bucket:
            bucket.extend(digest)

    def __contains__(self, name: str) -> bool:
        bucket, digest = self._place(name)
        return digest in bucket

    def _place(self, name: str) -> tuple[bytearray, bytes]:
        code = hash(name)
        return self._buckets[code % 8191], code.to_bytes(8, signed=True)


class _SystemResolver:
    """A daemon thread for each lookup: an executor's threads would hold up the process's exit."""

    def __init__(self) -> None:
        self._threads = asyncio.Semaphore(MAX_LOOKUPS)

    async def __call__(self, name: str, port: int) -> list[str]:
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[list[str] | Exception] = loop.create_future()

        def deliver(found: list[str] | Exception) -> None:
            if not answer.done():
                answer.set_result(found)

        def look_up() -> None:
            found: list[str] | Exception
            try:
                entries = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM)
                found = list(dict.fromkeys(str(entry[4][0]) for entry in entries))
            except Exception as error:
                found = error
            with contextlib.suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(deliver, found)

        async with self._threads:
            threading.Thread(target=look_up, name="resolver", daemon=True).start()
            result = await answer
        if isinstance(result, Exception):
            raise result
        return result


def guard_of(crawler: Crawler) -> AddressGuard:
    """The run's one guard, which the HTTP tier and both browsers connect through."""
    return shared(crawler, _new_guard)


def _new_guard(crawler: Crawler) -> AddressGuard:
    job, settings = JobRun.of(crawler), crawler.settings
    http = job.options.http
    # Another project's spider leaves the variables to Scrapy.
    is_ours = settings.getbool("HTTPPROXY_ENABLED") and not (job.is_addon or job.options.proxy.list)
    return AddressGuard(
        http.allow_private,
        public_only=http.public_only,
        allow_networks=[ip_network(network) for network in http.allow_networks],
        source=bind_address(settings["DOWNLOAD_BIND_ADDRESS"]),
        environment=ProxyEnvironment(os.environ if is_ours else {}),
    )


def bind_address(value: str | tuple[str, int] | None) -> BindAddress | None:
    """Reads ``DOWNLOAD_BIND_ADDRESS``, or the meta key ``bindaddress``."""
    if not value:
        return None
    return (value, 0) if isinstance(value, str) else (value[0], value[1])
