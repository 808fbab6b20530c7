"""Serve the demo site on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from crawler_project.demo.pages import HTML, PAGES, sitemap
from crawler_project.errors import TiercrawlError


class _DemoRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        origin = f"http://127.0.0.1:{self.connection.getsockname()[1]}"
        pages = PAGES | {"/sitemap.xml": sitemap(origin)}
        kind, text = pages.get(self.path, (HTML, "<h1>Not found</h1>"))
        body = text.encode()
        self.send_response(200 if self.path in pages else 404)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The crawler reports the requests."""


class _DemoServer(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serving(port: int = 0) -> Iterator[str]:
    """Serve the site from a thread, and give its origin. Port 0 is any free one."""
    try:
        server = _DemoServer(("127.0.0.1", port), _DemoRequestHandler)
    except OSError as error:
        problem = f"cannot serve on port {port}: {error.strerror}; choose another with --port"
        raise TiercrawlError(problem) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
