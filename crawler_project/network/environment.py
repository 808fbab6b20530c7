"""The proxy that the environment names for a URL, by curl's rules."""

import re
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

# curl ignores HTTP_PROXY, but Scrapy reads it, and a job that relies on it must not go direct.
_VARIABLES = {
    "http": ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
    "https": ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
}
_PARTS = re.compile(r"(?:(\w+)://)?(?:(.*)@)?([^/?#]*).*", re.DOTALL)


class ProxyVariable(NamedTuple):
    """An environment variable, and its value as a URL with a scheme and a port."""

    name: str
    url: str


class ProxyEnvironment:
    """Reads ``http_proxy``, ``https_proxy``, ``all_proxy`` and ``no_proxy``."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        if "REQUEST_METHOD" in variables:  # Under CGI, a request's Proxy header sets it.
            variables = {**variables, "HTTP_PROXY": ""}
        self._proxies: dict[str, ProxyVariable] = {}
        for scheme, names in _VARIABLES.items():
            if name := next(filter(variables.get, names), None):
                self._proxies[scheme] = ProxyVariable(name, _whole_url(variables[name]))
        exempt = variables.get("no_proxy") or variables.get("NO_PROXY") or ""
        if exempt.strip() == "*":
            self._proxies.clear()
        entries = exempt.lower().replace(",", " ").split()
        self._domains = tuple(f".{entry.strip('.')}" for entry in entries)
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in entries:
            with suppress(ValueError):
                self._networks.append(ip_network(entry, strict=False))

    def __bool__(self) -> bool:
        return bool(self._proxies)

    def proxy_for(self, scheme: str, hostname: str) -> ProxyVariable | None:
        """``None`` means a direct connection."""
        proxy = self._proxies.get(scheme)
        return None if proxy is None or self._is_exempt(hostname) else proxy

    def _is_exempt(self, hostname: str) -> bool:
        """Networks match only a host that is written as an address, and domains only a name."""
        try:
            address = ip_address(hostname.strip("[]"))
        except ValueError:
            return f".{hostname.lower().rstrip('.')}".endswith(self._domains)
        return any(address in network for network in self._networks)


def _whole_url(value: str) -> str:
    parts = _PARTS.fullmatch(value.strip())
    assert parts
    scheme, login, address = (parts[1] or "http").lower(), parts[2], parts[3].removesuffix(":")
    if ":" not in address.rpartition("]")[2]:
        address += ":443" if scheme == "https" else ":1080"
    if login:
        user, _, password = (
            quote(unquote_to_bytes(part.encode(errors="surrogateescape")), safe="")
            for part in login.partition(":")
        )
        address = f"{user}:{password}@{address}"
    return f"{'socks4' if scheme == 'socks' else scheme}://{address}"
