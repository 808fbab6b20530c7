"""Start ``python -m MODULE`` by forking an interpreter that has already imported the crawler.

Imports are most of a short command's time. The fork is an ordinary child of the test's process,
with its own arguments, environment, folder, pipes, signals and exit status. Linux only.
"""

import atexit
import ctypes
import functools
import gc
import importlib
import json
import os
import pkgutil
import runpy
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

_PR_SET_CHILD_SUBREAPER = 36
_MESSAGE_SIZE = 2**20
_PACKAGES = (
    "crawler_project",
    "scrapy.commands",
    "scrapy.downloadermiddlewares",
    "scrapy.extensions",
)
# These go first: the handler's import takes longer with every module that is already loaded.
_MODULES = ("scrapy.core.downloader.handlers.http11", "scrapy.cmdline", "uvloop")
_lock = threading.Lock()


class ForkedProcess(subprocess.Popen):
    """A ``Popen`` of ``python -m``, with all three streams redirected.

    The server is started with ``import_env``. Processes with different values of ``hash_group``
    come from different servers, and so hash strings differently.
    """

    def __init__(self, command, *, import_env, hash_group, **options):
        self._server_key = (frozenset(import_env.items()), hash_group)
        super().__init__(command, **options)

    def _execute_child(self, command, _program, _preexec, _close, _keep, cwd, env, *rest):
        pipes = rest[3:9]
        stdin, _, _, stdout, _, stderr = pipes
        request = json.dumps([command[2:], os.fspath(cwd), env]).encode()
        with _lock:
            server, channel = _server(*self._server_key)
            with _adopting_orphans():
                socket.send_fds(channel, [request], [stdin, stdout, stderr])
                reply = channel.recv(32)
        assert reply, server.stderr.read()
        self.pid, self._child_created = int(reply), True
        self._close_pipe_fds(*pipes)


@functools.cache
def _server(env, _hash_group):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        # Python sets up sys.stdout and the others for what they are now, so these are pipes too.
        server = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            env=dict(env),
            pass_fds=[theirs.fileno()],
            text=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        )
    atexit.register(lambda: (server.kill(), server.communicate()))
    assert ours.recv(32), server.stderr.read()
    return server, ours


@contextmanager
def _adopting_orphans():
    prctl = ctypes.CDLL(None).prctl
    assert prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _preload():
    gc.disable()
    for name in _MODULES:
        importlib.import_module(name)
    for name in _PACKAGES:
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
    # Pydantic would build its validators on their first use, in every fork.
    importlib.import_module("crawler_project.job.options.model").JobOptions.model_rebuild()
    assert "twisted.internet.reactor" not in sys.modules, "an import installed a reactor"
    gc.freeze()
    gc.enable()


def _serve(channel):
    """Return a request and its streams in each fork. The server itself ends with its client."""
    channel.send(b"ready")
    while True:
        request, streams, _, _ = socket.recv_fds(channel, _MESSAGE_SIZE, 3)
        if not request:
            os._exit(0)
        # The fork's own parent exits at once, so that the client adopts it and can wait for it.
        reader, writer = os.pipe()
        if not (parent := os.fork()):
            if pid := os.fork():
                os.write(writer, b"%d" % pid)
                os._exit(0)
            os.close(reader)
            os.close(writer)
            return json.loads(request), streams
        os.waitpid(parent, 0)
        channel.send(os.read(reader, 32))
        for descriptor in (reader, writer, *streams):
            os.close(descriptor)


def _main():
    _preload()
    with socket.socket(fileno=int(sys.argv[1])) as channel:
        (sys.argv, cwd, env), streams = _serve(channel)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environ.update(env)
    os.chdir(cwd)
    sys.path.insert(0, os.getcwd())  # noqa: PTH109
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _main()
