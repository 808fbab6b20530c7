"""Real proxy servers on loopback. Use each as a context manager, or call ``stop``."""

import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from tests.needs import need
from tests.ports import free_port, is_listening


class ProxyServer:
    """Connects from ``source``, so that a site can tell who came through it.

    ``hit.handler.client_address[0]`` is that address, and 127.0.0.1 for a direct request.
    """

    program: str
    scheme: str

    def __init__(self, username=None, password=None, *, source="127.0.0.2", port=None):
        self._executable = need(shutil.which(self.program), self.program)
        need(_can_bind(source), f"the loopback address {source}")
        self.username, self.password, self.source = username, password, source
        self.port = port or free_port()
        self.start()

    @property
    def url(self):
        return self.url_with(self.username, self.password)

    def url_with(self, username, password):
        login = f"{quote(username, safe='')}:{quote(password, safe='')}@" if username else ""
        return f"{self.scheme}://{login}127.0.0.1:{self.port}"

    def carried(self, hit):
        return hit.handler.client_address[0] == self.source

    def start(self):
        """Also brings a stopped proxy back on its port."""
        with tempfile.TemporaryDirectory() as folder:
            self._process = subprocess.Popen(
                [self._executable, *self._arguments(Path(folder))],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            deadline = time.monotonic() + 20
            while not is_listening(self.port):
                if self._process.poll() is not None or time.monotonic() > deadline:
                    self.stop()
                    raise RuntimeError(f"{self.program} did not start")
                time.sleep(0.01)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def _arguments(self, folder):
        raise NotImplementedError


class Tinyproxy(ProxyServer):
    """Its configuration takes only letters, digits and ``-._`` in a password."""

    program, scheme = "tinyproxy", "http"

    def _arguments(self, folder):
        lines = [f"Port {self.port}", "Listen 127.0.0.1", f"Bind {self.source}", "Timeout 60"]
        if self.username:
            lines.append(f"BasicAuth {self.username} {self.password}")
        config = folder / "tinyproxy.conf"
        config.write_text("\n".join([*lines, "MaxClients 200", ""]))
        return ["-d", "-c", config]


class Microsocks(ProxyServer):
    program, scheme = "microsocks", "socks5"

    def _arguments(self, folder):
        login = ["-u", self.username, "-P", self.password] if self.username else []
        return ["-i", "127.0.0.1", "-p", str(self.port), "-b", self.source, *login]


def _can_bind(address):
    try:
        socket.create_server((address, 0)).close()
    except OSError:
        return False
    return True
