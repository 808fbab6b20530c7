"""A server on loopback that keeps each request's bytes, and answers with any bytes at all."""

import re
import socket
import struct
import threading
from contextlib import nullcontext, suppress
from functools import partial
from socketserver import StreamRequestHandler, ThreadingTCPServer

CLOSE, RESET, STALL, DROP_NEXT = (object() for _ in range(4))


def reply(*headers, status=b"200 OK", body=b"lamp", connection=b"close"):
    length = b"Content-Length: %d" % len(body)
    return b"\r\n".join(
        [b"HTTP/1.1 " + status, *headers, b"Connection: " + connection, length, b"", body]
    )


class RawSite(ThreadingTCPServer):
    """``routes`` maps the end of a request's target to bytes, or to a list of bytes and ends."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, routes, tls=None):
        super().__init__(("127.0.0.1", 0), _RawHandler)
        self.routes, self.tls = routes, tls
        self.requests = []
        """Each as the client's address and the bytes."""
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def targets(self):
        return [message.split()[1].decode() for _, message in self.requests]

    def finish_request(self, request, client_address):
        wrap = partial(self.tls.wrap_socket, server_side=True) if self.tls else nullcontext
        with suppress(OSError), wrap(request) as sock:
            super().finish_request(sock, client_address)

    def close(self):
        self.shutdown()
        self.server_close()


class _RawHandler(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        while message := b"".join(iter(lambda: self.rfile.readline().removeprefix(b"\r\n"), b"")):
            length = re.search(rb"\nContent-Length: (\d+)", message)
            message += b"\r\n" + self.rfile.read(int(length[1]) if length else 0)
            self.server.requests.append((self.client_address[0], message))
            target, routes = message.split()[1].decode(), self.server.routes
            answer = next((routes[end] for end in routes if target.endswith(end)), reply())
            for step in answer if isinstance(answer, list) else [answer]:
                if step is RESET:
                    linger = struct.pack("ii", 1, 0)
                    self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
                elif step is STALL:
                    self.rfile.read()
                elif step is DROP_NEXT:
                    self.rfile.readline()
                if not isinstance(step, bytes):
                    return
                self.wfile.write(step)
