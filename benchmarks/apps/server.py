"""Serves a built app on loopback."""

import shlex
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread

from benchmarks.apps.app import App
from benchmarks.apps.builds import build
from benchmarks.mixed.errors import BenchmarkError

_HOST = "127.0.0.1"
_START_SECONDS = 180
# Some bundles ask for their maker's logo or fonts, which no page needs.
_OWN_ORIGIN_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


@contextmanager
def serve(app: App) -> Iterator[str]:
    """Builds the app if need be, and gives its origin."""
    folder = build(app)
    server = _own_server(app.server, folder) if app.server else _file_server(folder / app.root)
    with server as port:
        yield f"http://{_HOST}:{port}"


class StaticHandler(SimpleHTTPRequestHandler):
    """Files, and ``404.html`` for any other path, as static hosts serve them."""

    protocol_version = "HTTP/1.1"

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def end_headers(self) -> None:
        self.send_header("Content-Security-Policy", _OWN_ORIGIN_ONLY)
        super().end_headers()

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        own = Path(self.directory, f"{code}.html")
        if own.exists():
            self.error_message_format = own.read_text().replace("%", "%%")
        super().send_error(code, message, explain)

    def log_message(self, format: str, *args: object) -> None:
        pass


class StaticServer(ThreadingHTTPServer):
    """Has a backlog that is long enough for a page with dozens of scripts."""

    request_queue_size = 128


@contextmanager
def _file_server(root: Path) -> Iterator[int]:
    with StaticServer((_HOST, 0), partial(StaticHandler, directory=root)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def _own_server(command: str, folder: Path) -> Iterator[int]:
    with socket.create_server((_HOST, 0)) as unused:
        port = unused.getsockname()[1]
    arguments = shlex.split(command.format(port=port))
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(arguments, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise BenchmarkError(f"`{command}` did not start:\n{log.read()[-2000:]}")
                time.sleep(0.2)
            yield port
        finally:
            process.kill()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
