"""Lets a shell script fork its commands as ``Shell`` does. Run as a program, this is the client."""

import json
import os
import socket
import sys

_STREAMS = ("stdin", "stdout", "stderr")


def serve(listener, start):
    """Have ``start(words, **options)`` run each client's command, until the listener shuts down."""
    from threading import Thread

    def run(client):
        with client:
            request, streams, _, _ = socket.recv_fds(client, 2**20, len(_STREAMS))
            words, options = json.loads(request)
            process = start(words, **options, **dict(zip(_STREAMS, streams, strict=True)))
            for stream in streams:
                os.close(stream)
            client.send(b"%d" % process.wait())

    while True:
        try:
            Thread(target=run, args=[listener.accept()[0]], daemon=True).start()
        except OSError:
            return


if __name__ == "__main__":
    _, name, *words = sys.argv
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.connect(f"\0{name}")
        options = {"cwd": os.getcwd(), "env": dict(os.environ)}  # noqa: PTH109
        socket.send_fds(server, [json.dumps([words, options]).encode()], range(len(_STREAMS)))
        sys.exit(int(server.recv(32)))
