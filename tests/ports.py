"""Loopback ports for servers that a test starts, and for those that it wants dead."""

import contextlib
import itertools
import random
import socket

# Under the range that the system gives out for port 0, so that nothing takes one by chance.
_PORTS = range(12_000, 32_000)
_candidates = itertools.cycle(random.SystemRandom().sample(_PORTS, len(_PORTS)))


def free_port():
    while True:
        with (
            contextlib.suppress(OSError),
            socket.create_server(("127.0.0.1", next(_candidates))) as probe,
        ):
            return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
