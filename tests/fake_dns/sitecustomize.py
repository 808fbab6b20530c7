"""A crawler's process takes its host names from a file, so that no test asks a real resolver.

127.8.0.0/16 passes for the public internet, which keeps tests of the address guard on loopback.
"""

import ipaddress
import json
import os
import socket
from pathlib import Path

_getaddrinfo = socket.getaddrinfo
_PUBLIC = ipaddress.ip_network("127.8.0.0/16")


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    names = json.loads(Path(os.environ["FAKE_DNS_NAMES"]).read_text())
    return _getaddrinfo(names.get(host, host), port, family, type, proto, socket.AI_NUMERICHOST)


def _for_public(name, answer):
    usual = getattr(ipaddress.IPv4Address, name)
    replacement = property(lambda ip: answer if ip in _PUBLIC else usual.fget(ip))
    setattr(ipaddress.IPv4Address, name, replacement)


socket.getaddrinfo = getaddrinfo
# Scrapy's own resolver asks this way.
socket.gethostbyname = lambda host: getaddrinfo(host, 0, socket.AF_INET)[0][4][0]
_for_public("is_loopback", False)
_for_public("is_global", True)
