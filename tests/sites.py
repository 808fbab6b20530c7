"""Small sites on loopback, which remember what they were asked."""

import contextlib
import sys
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"
    delay: float = 0


@dataclass
class ReceivedRequest:
    path: str
    method: str
    headers: Message
    body: bytes
    at: float
    handler: BaseHTTPRequestHandler


def html(title, body="", links=(), head=""):
    anchors = "".join(f'<a href="{link}">{link}</a> ' for link in links)
    return f"<!doctype html><title>{title}</title>{head}<body><h1>{title}</h1>{body}{anchors}"


def redirect(to, status=302, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


class Site(ThreadingHTTPServer):
    """``routes`` maps a path with its query, or ``*``, to text, a ``Reply``, or a function.

    A function gets the ``ReceivedRequest``. It returns ``None`` if it wrote to its ``handler``.
    """

    request_queue_size = 256

    def __init__(self, routes, host="127.0.0.1", port=0, tls=None):
        super().__init__((host, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = routes
        self.hits = []
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    @property
    def paths(self):
        """The paths asked for, in order, without robots.txt."""
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = ReceivedRequest(self.path, self.command, self.headers, body, time.monotonic(), self)
        self.server.hits.append(hit)
        routes = self.server.routes
        fallback = Reply("not found", 404)
        if self.path != "/robots.txt":
            fallback = routes.get("*", fallback)
        reply = routes.get(self.path, fallback)
        if callable(reply):
            reply = reply(hit)
        if reply is None:
            self.close_connection = True
        else:
            with contextlib.suppress(ConnectionError):
                self._send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_PUT = do_HEAD = do_GET

    def _send(self, reply):
        time.sleep(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        if reply.type:
            self.send_header("Content-Type", reply.type)
        for name, values in reply.headers.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format, *args):
        pass
